package claude

import "ciurma/internal/worktree"

// projectFiles is what Claude Code reads from a project. In a worktree it finds the
// main checkout's trust, memory and local MCP servers by itself. It finds that
// checkout's settings.local.json too, and runs a hook that both files have once.
var projectFiles = worktree.Config{
	Names:  []string{".claude", ".mcp.json", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"},
	Guards: []string{".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".mcp.json"},
	Skip:   []string{".claude/worktrees", ".claude/scheduled_tasks.json", ".claude/scheduled_tasks.lock"},

	Above: []string{"CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules", ".mcp.json"},
	Rules: ".claude/rules",
}

// userFiles is what it reads wherever it runs.
var userFiles = []string{"$CLAUDE_CONFIG_DIR", "$HOME/.claude", "$HOME/.claude.json", "/etc/claude-code", "/Library/Application Support/ClaudeCode"}
