package agentflags

const (
	privateServer = "ciurma keeps its server private: leave it out"
	needsScreen   = "it needs OpenCode's ordinary screen: leave it out"
)

// OpenCode is OpenCode's table.
var OpenCode = Table{Agent: "opencode", Resume: "--continue or --session", Flags: []Flag{
	// A teammate's model and mode follow what the lead has at the spawn.
	{Names: "--model -m", Takes: One},
	{Names: "--auto --yolo --dangerously-skip-permissions --dangerouslySkipPermissions", Bypass: true}, // its help has only the first

	{Names: "--pure", Inherited: true, Guard: true},
	{Names: "--log-level", Takes: One, Inherited: true},
	{Names: "--print-logs", Inherited: true},

	// The lead's alone: who it is, and its conversation.
	{Names: "--agent", Takes: One},
	{Names: "--continue -c", Opens: true},
	{Names: "--session -s --resume", Takes: One, Opens: true},
	{Names: "--prompt", Takes: One, Opens: true},

	{Names: "--port", Takes: One, Refused: privateServer},
	{Names: "--hostname", Takes: One, Refused: privateServer},
	{Names: "--mdns", Refused: privateServer},
	{Names: "--mdns-domain", Takes: One, Refused: privateServer},
	{Names: "--cors", Takes: List, Refused: privateServer},
	{Names: "--mini", Refused: needsScreen},
	{Names: "--no-replay", Refused: needsScreen},
	{Names: "--replay-limit", Takes: One, Refused: needsScreen},
	{Names: "--fork", Refused: "ciurma opens its session: give --continue or --session, and use /fork in its pane"},
	{Names: "--help -h", Refused: exitsAtOnce},
	{Names: "--version -v", Refused: exitsAtOnce},
}}
