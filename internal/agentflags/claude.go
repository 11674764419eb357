package agentflags

const (
	needsPrint = "it works only with --print, and a member is an interactive session: leave it out"
	cutsOff    = "it switches off the hooks and the tools that join it to the team: leave it out, or try --restricted or --strict-mcp-config"

	doesNothing = "does nothing in an interactive session"
	capsNothing = "caps nothing in an interactive session: use 'ciurma start --max-tokens'"

	claudeCommands = `accept-program agents attach auth auto-mode doctor gateway import install kill logs mcp plugin plugins
		purge remote-control respawn rm setup-token stop ultrareview update upgrade`
)

// Claude is Claude Code's table.
var Claude = Table{Agent: "claude", Prompt: true, Commands: claudeCommands, Resume: "--continue or --resume", Bypass: "bypassPermissions", Flags: []Flag{
	// A teammate's model, effort and mode follow what the lead has at the spawn.
	{Names: "--model", Takes: One},
	{Names: "--effort", Takes: One},
	{Names: "--permission-mode", Takes: One},
	{Names: "--dangerously-skip-permissions", Bypass: true},

	// What the agent may do.
	{Names: "--tools", Takes: List, Inherited: true},
	{Names: "--allowedTools --allowed-tools", Takes: List, Inherited: true},
	{Names: "--disallowedTools --disallowed-tools", Takes: List, Inherited: true},
	{Names: "--add-dir", Takes: List, Value: Workspace, Inherited: true},
	{Names: "--restricted", Inherited: true, Guard: true},
	{Names: "--strict-mcp-config", Inherited: true, Guard: true},
	{Names: "--disable-slash-commands", Inherited: true, Guard: true},

	// What it loads.
	{Names: "--settings", Takes: One, Value: Config, Inherited: true},
	{Names: "--setting-sources", Takes: One, Inherited: true},
	{Names: "--mcp-config", Takes: List, Value: Config, Inherited: true},
	{Names: "--plugin-dir", Takes: Each, Value: Path, Inherited: true},
	{Names: "--plugin-url", Takes: Each, Inherited: true},
	{Names: "--agents", Takes: One, Value: Config, Inherited: true},
	{Names: "--append-system-prompt", Takes: Each, Inherited: true},
	{Names: "--append-system-prompt-file", Takes: One, Value: Path, Inherited: true},
	{Names: "--chrome", Inherited: true},
	{Names: "--no-chrome", Inherited: true},

	// How it talks to the model and to the user.
	{Names: "--advisor", Takes: One, Inherited: true},
	{Names: "--autocompact", Takes: One, Inherited: true},
	{Names: "--betas", Takes: List, Inherited: true},
	{Names: "--exclude-dynamic-system-prompt-sections", Inherited: true},
	{Names: "--fallback-model", Takes: One, Inherited: true},
	{Names: "--ax-screen-reader", Inherited: true},
	{Names: "--debug -d", Takes: Optional, Inherited: true},
	{Names: "--prompt-suggestions", Takes: Optional, Inherited: true},
	{Names: "--verbose", Inherited: true},

	// The lead's alone: who it is, its conversation, and its ties to the outside.
	{Names: "--agent", Takes: One},
	{Names: "--system-prompt", Takes: One},
	{Names: "--system-prompt-file", Takes: One, Value: Path},
	{Names: "--system-prompt-snapshot", Takes: One},
	{Names: "--allow-dangerously-skip-permissions", Bypass: true},
	{Names: "--continue -c", Opens: true},
	{Names: "--resume -r", Takes: Optional, Opens: true},
	{Names: "--from-pr", Takes: Optional, Opens: true},
	{Names: "--fork-session", Opens: true, Forks: true},
	{Names: "--session-id", Takes: One, Opens: true},
	{Names: "--name -n", Takes: One},
	{Names: "--worktree -w", Takes: Optional},
	{Names: "--brief"},
	{Names: "--channels", Takes: List},
	{Names: "--dangerously-load-development-channels", Takes: List},
	{Names: "--debug-file", Takes: One, Value: Path},
	{Names: "--file", Takes: List},
	{Names: "--ide"},
	{Names: "--init"},
	{Names: "--maintenance"},
	{Names: "--remote-control --rc", Takes: Optional},
	{Names: "--remote-control-session-name-prefix", Takes: One},

	// The lead's alone too, but they do less than they seem to.
	{Names: "--teleport", Takes: Optional, Opens: true, Remark: "fetches the session again at each restart or resume: to avoid that, run 'claude --teleport' first, and give --continue"},
	{Names: "--teammate-mode", Takes: One, Remark: "does nothing after --, since ciurma makes the panes: give it to 'ciurma start' itself"},
	{Names: "--max-budget-usd", Takes: One, Remark: capsNothing},
	{Names: "--max-turns", Takes: One, Remark: capsNothing},
	{Names: "--allow-account-switch", Remark: doesNothing},
	{Names: "--include-hook-events", Remark: doesNothing},
	{Names: "--input-format", Takes: One, Remark: doesNothing},
	{Names: "--json-schema", Takes: One, Remark: doesNothing},
	{Names: "--output-format", Takes: One, Remark: doesNothing},
	{Names: "--permission-prompt-tool", Takes: One, Remark: doesNothing},
	{Names: "--permission-prompts", Takes: One, Remark: doesNothing},

	{Names: "--bare", Refused: cutsOff},
	{Names: "--safe-mode", Refused: cutsOff},
	{Names: "--bg --background", Refused: "its session would not run in its pane: use 'ciurma start --detach'"},
	{Names: "--cloud --remote", Takes: Optional, Refused: runsAway},
	{Names: "--desktop", Refused: runsAway},
	{Names: "--environment", Takes: One, Refused: runsAway},
	{Names: "--tmux", Refused: "ciurma makes the panes: use 'ciurma start --teammate-mode tmux'"},
	{Names: "--print -p", Refused: "a member is an interactive session: give 'ciurma start' the prompt, with --detach if there is no terminal"},
	{Names: "--forward-subagent-text", Refused: needsPrint},
	{Names: "--include-partial-messages", Refused: needsPrint},
	{Names: "--no-session-persistence", Refused: needsPrint},
	{Names: "--replay-user-messages", Refused: needsPrint},
	{Names: "--init-only", Refused: "it runs the hooks and exits: run the CLI by itself for that"},
	{Names: "--help -h", Refused: exitsAtOnce},
	{Names: "--version -v", Refused: exitsAtOnce},
}}
