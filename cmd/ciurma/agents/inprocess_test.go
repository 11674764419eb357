//go:build agents

package agents_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

func TestClaudeIsViewedSteeredAndApprovedInProcess(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	c.model.On("ada", "say hello", model.Say("Hello from ada."))
	c.model.On("ada", "make the file", model.Shell("touch made-by-ada"), model.Say("The file is there."))
	terminal := c.Tmux("new-session", "-d", "-x", "100", "-y", "30", "-P", "-F", "#{pane_id}",
		"PS1='lead>' ciurma start --team crew --agent command --teammate-mode in-process")
	press := func(thenSee string, keys ...string) {
		t.Helper()
		c.Tmux(append([]string{"send-keys", "-t", terminal}, keys...)...)
		c.AwaitScreen(terminal, thenSee)
	}
	c.AwaitScreen(terminal, "lead>")
	press("echo draft", "-l", "echo draft")
	c.Must("spawn", "ada", "--agent", "claude", "--permission-mode", "default", "--prompt", "say hello")
	c.model.Await("ada", "say hello")
	c.await("ada", team.Idle)
	c.AwaitScreen(terminal, "ada idle: Hello from ada.") // in the panel

	press("Members", "C-]")
	press("viewing ada", "Up", "Enter")
	c.AwaitScreen(terminal, "Hello from ada.")
	press("make the file", "-l", "make the file")
	press("touch made-by-ada", "Enter")

	c.awaitApprovals(1)
	c.AwaitScreen(terminal, "ada waits for approval")
	press("ada asks to use Bash", "C-]")
	c.AwaitScreen(terminal, "y approve")
	assert.Contains(t, c.Screen(terminal), "$ touch made-by-ada")
	assert.NoFileExists(t, filepath.Join(c.Dir, "made-by-ada"))
	press("Approved.", "y")
	press("viewing ada", "C-]")
	c.AwaitScreen(terminal, "The file is there.")
	assert.FileExists(t, filepath.Join(c.Dir, "made-by-ada"))

	press("Members", "C-]")
	press("echo draft", "Down", "Enter")
	assert.Len(t, c.Panes(), 1)
}
