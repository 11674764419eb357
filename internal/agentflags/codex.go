package agentflags

const (
	ownServer   = "ciurma gives it a server of its own: leave it out"
	notOnServer = "codex app-server has no such flag: give those settings with -c key=value"

	codexCommands = `agents app app-server apply archive cloud completion debug delete doctor e exec exec-server features fork
		help login logout mcp migrate-nfs-db migrate-rollouts plugin queue remote-control resume review sandbox unarchive update`
)

// Codex is Codex's table.
var Codex = Table{Agent: "codex", Prompt: true, Commands: codexCommands, Resume: "--resume ID", Bypass: "danger-full-access", Flags: []Flag{
	// A teammate's model and mode follow what the lead has at the spawn.
	{Names: "--model -m", Takes: One},
	{Names: "--approve-for-me"},
	{Names: "--dangerously-bypass-approvals-and-sandbox --yolo", Bypass: true},

	// These two narrow that mode. Full access would widen it.
	{Names: "--sandbox -s", Takes: One, Inherited: true, Guard: true, Except: "danger-full-access"},
	{Names: "--ask-for-approval -a", Takes: One, Inherited: true},

	{Names: "--config -c", Takes: Each, Value: Setting, Inherited: true, Guard: true},
	{Names: "--disable", Takes: Each, Inherited: true, Guard: true},
	{Names: "--enable", Takes: Each, Inherited: true},
	{Names: "--add-dir", Takes: Each, Value: Workspace, Inherited: true},
	{Names: "--dangerously-bypass-hook-trust", Inherited: true, Bypass: true},
	{Names: "--no-alt-screen", Inherited: true},
	{Names: "--search", Inherited: true},
	{Names: "--strict-config", Inherited: true},

	// The lead's alone.
	{Names: "--image -i", Takes: List, Value: Path, Opens: true},
	{Names: "--resume", Takes: One, Opens: true}, // stands for the subcommand

	{Names: "--remote", Takes: One, Refused: ownServer},
	{Names: "--remote-auth-token-env", Takes: One, Refused: ownServer},
	{Names: "--no-daemon", Refused: ownServer},
	{Names: "--cloud", Refused: runsAway},
	{Names: "--env", Takes: One, Refused: runsAway},
	{Names: "--cd -C", Takes: One, Refused: "ciurma chooses its folder: start ciurma there, or use 'ciurma spawn NAME --dir PATH'"},
	{Names: "--worktree", Refused: "ciurma chooses its folder: use 'ciurma spawn NAME --worktree'"},
	{Names: "--profile -p", Takes: One, Refused: notOnServer},
	{Names: "--oss", Refused: notOnServer},
	{Names: "--local-provider", Takes: One, Refused: notOnServer},
	{Names: "--help -h", Refused: exitsAtOnce},
	{Names: "--version -V", Refused: exitsAtOnce},
}}
