//go:build agents

package agents_test

import (
	"strings"
	"testing"

	"ciurma/internal/team"
)

func TestCtrlZInALeadIsAnsweredAndItsScreenComesBack(t *testing.T) {
	t.Parallel()
	for _, v := range vendors {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			const note = "a member is not suspended"
			c := newCrew(t, v.install)
			c.start("--agent", v.name, "--permission-mode", "manual")
			pane := c.await(team.Lead, team.Idle).Pane
			c.AwaitScreen(pane, c.Dir) // which each shows once it reads keys
			c.Tmux("send-keys", "-t", pane, "-l", "my draft")
			c.AwaitScreen(pane, "my draft")
			c.Tmux("send-keys", "-t", pane, "C-z")
			shows := func(withNote bool) func() bool {
				return func() bool {
					screen := c.Tmux("capture-pane", "-p", "-t", pane)
					return strings.Contains(screen, "my draft") && strings.Contains(screen, note) == withNote
				}
			}
			c.Await("the note above the draft", shows(true))
			c.Await("the note to go", shows(false))
		})
	}
}
