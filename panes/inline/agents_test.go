//go:build agents

package inline_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit/model"
)

func TestARealClaudeIsViewedAndSteered(t *testing.T) {
	m := model.New(t)
	m.On("alice", "set sail", model.Say("Anchors aweigh."))
	m.On("alice", "look out", model.Say("Land in sight."))
	r := newRig(t, func(r *rig) {
		r.InstallClaude(m)
		r.Tmux("resize-window", "-t", r.pane, "-x", "100", "-y", "40")
		r.awaitFormat("#{pane_height}", "40")
	})
	lead := r.open("lead")
	lead.say("> draft")
	alice, err := r.Open(t.Context(), shell("alice",
		`cd "$1" && exec claude --permission-mode manual --append-system-prompt "$2" -- "set sail"`,
		r.Dir, "You are alice, a teammate in the team crew."))
	require.NoError(t, err)
	m.Await("alice", "set sail")

	require.NoError(t, r.Focus(t.Context(), alice))
	r.see("Anchors aweigh.")
	r.press("look out")
	r.see("look out")
	r.Lend(func() {})
	r.see("look out")
	r.press("\r")
	r.see("Land in sight.")
	t.Log(r.Screen(r.pane))

	r.focus(lead)
	r.see("> draft")
	require.Equal(t, "before ciurma\n> draft", r.history())
}
