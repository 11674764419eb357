package opencode

import "ciurma/internal/worktree"

// projectFiles is what OpenCode reads from a project, some of Claude Code's files among them.
// It installs the packages of .opencode by itself.
var projectFiles = worktree.Config{
	Names: []string{".opencode", "opencode.json", "opencode.jsonc", "tui.json", "AGENTS.md", "CLAUDE.md", ".agents", ".claude"},
	Guards: []string{
		"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc",
		".opencode/agent", ".opencode/agents", ".opencode/plugin", ".opencode/plugins", ".opencode/tool", ".opencode/tools",
	},
	Skip:     []string{".opencode/node_modules", ".opencode/bun.lock", ".opencode/package-lock.json", ".claude/worktrees"},
	Ignoring: ".opencode",
}

// userFiles is what it reads wherever it runs.
var userFiles = []string{"$OPENCODE_CONFIG", "$OPENCODE_CONFIG_DIR", "$XDG_CONFIG_HOME/opencode", "$HOME/.config/opencode", managedDir()}
