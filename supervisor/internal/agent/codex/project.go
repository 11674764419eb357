package codex

import "ciurma/internal/worktree"

// projectFiles is what Codex reads from a project.
var projectFiles = worktree.Config{
	Names:  []string{".codex", ".agents", "AGENTS.md", "AGENTS.override.md"},
	Guards: []string{".codex/config.toml", ".codex/hooks.json", ".codex/hooks", ".codex/rules"},
	Skip:   []string{".codex/worktrees"},
}

// userFiles is what it reads wherever it runs.
var userFiles = []string{"$CODEX_HOME", "$HOME/.codex", "/etc/codex"}
