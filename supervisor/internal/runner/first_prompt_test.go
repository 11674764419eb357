package runner

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/bell"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func TestMailDoesNotOvertakeTheUsersPrompt(t *testing.T) {
	for name, next := range map[string]func(*rig){
		"its turn begins": func(g *rig) { g.Report(agent.State{State: team.Working}) },
		"it begins none": func(g *rig) {
			g.update(func(a *team.Activity) { a.Since = a.Since.Add(-promptHeadStart) })
			bell.Nudge(g.runner.mail)
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := newRigFor(t, team.Lead, team.ModeManual)
			g.update(func(a *team.Activity) { a.PromptDue = true })
			g.send("bob", "an early answer")
			require.Eventually(t, func() bool { return g.snapshot().MailDelay != "" || len(g.given) > 0 }, timeout, time.Millisecond)
			require.Empty(t, g.given)

			next(g)
			assert.Equal(t, "an early answer", g.take())
		})
	}
}

func TestOnlyTheFirstTurnAfterAPromptIsOnIt(t *testing.T) {
	g := newRigFor(t, team.Lead, team.ModeManual)
	g.update(func(a *team.Activity) { a.PromptDue = true })
	for _, onPrompt := range []bool{true, false} {
		g.Report(agent.State{State: team.Working})
		assert.Equal(t, onPrompt, g.snapshot().OnPrompt)
		g.Report(agent.TurnEnded{})
	}
}
