//go:build agents

package agents_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit/model"
)

// writeAskRule has the vendor ask for "touch flag", by a rule of the user's in its own format.
func (c *trial) writeAskRule() {
	switch c.vendor.name {
	case "claude": // a hook, which ciurma cannot read as it does a rule
		c.WriteFile(filepath.Join(c.Home, ".claude/settings.json"), `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command":
			"! grep -q 'touch flag' || echo '{\"hookSpecificOutput\": {\"hookEventName\": \"PreToolUse\", \"permissionDecision\": \"ask\"}}'"}]}]}}`)
	case "codex":
		c.WriteFile(filepath.Join(c.Home, ".codex/rules/default.rules"), `prefix_rule(pattern=["touch", "flag"], decision="prompt")`)
	case "opencode":
		c.WriteFile(filepath.Join(c.Dir, "opencode.json"), `{"permission": {"bash": {"*": "ask", "touch flag": "ask"}}}`)
	}
}

func (c *trial) isAnsweredByARule(t *testing.T) {
	id := c.asks(t, "oar")
	assert.Contains(t, c.Must("approvals"), "ciurma allow 'Bash(touch oar)'")
	assert.Contains(t, c.Must("allow", "Bash(touch *)"), id)
	c.await("alice", team.Idle)
	assert.FileExists(t, filepath.Join(c.Dir, "oar"))

	c.model.On("alice", "rig the boat",
		c.vendor.guarded("touch 'fore stay' 2>&1 && touch jib"),
		c.vendor.guarded(`touch back\ stay`), // Claude Code has no rule of its own to suggest for it
		c.vendor.guarded("touch flag"))
	c.Must("send", "alice", "rig the boat")
	request := c.awaitApprovals(1)[0]
	require.Contains(t, string(request.Input), "touch flag")
	assert.FileExists(t, filepath.Join(c.Dir, "fore stay"))
	c.awaitOutput(request.ID+" of alice still waits", "log")

	c.Must("deny", request.ID)
	c.Must("allow", "--remove", "Bash(touch *)")
	c.await("alice", team.Idle)
}

// followTheLead has the user put an idle Claude Code lead in acceptEdits and out of it, while two teammates edit.
func (c *crew) followTheLead(codex, openCode string) {
	edit := func(file string) {
		c.model.On(codex, "write "+file, model.Shell("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: "+codex+file+"\n+a\n*** End Patch\nEOF"))
		c.model.On(openCode, "write "+file, model.Tool("write", model.Args{"filePath": filepath.Join(c.Dir, openCode+file), "content": "a"}))
		c.Must("send", codex, "write "+file)
		c.Must("send", openCode, "write "+file)
		c.awaitApprovals(2)
	}
	awaitWritten := func(file string) {
		for _, name := range []string{codex, openCode} {
			c.awaitFile(name + file)
			c.await(name, team.Idle)
		}
	}
	lead := c.await(team.Lead, team.Idle).Pane
	edit("1")
	c.Tmux("send-keys", "-t", lead, "BTab")
	awaitWritten("1")

	c.Tmux("send-keys", "-t", lead, "BTab")
	c.AwaitScreen(lead, "plan mode on")
	edit("2")
	c.Must("allow", "Edit")
	awaitWritten("2")
}
