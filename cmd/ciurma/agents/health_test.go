//go:build agents

package agents_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit/model"
)

func (c *crew) awaitTrouble(kind team.TroubleKind, want bool) {
	c.t.Helper()
	c.Await("alice's trouble "+string(kind)+" to come or go", func() bool {
		return slices.ContainsFunc(c.member("alice").Troubles, func(t team.Trouble) bool { return t.Kind == kind }) == want
	})
}

func TestEachAgentShowsItsHealth(t *testing.T) {
	t.Parallel()
	for _, v := range vendors {
		t.Run(v.name, func(t *testing.T) {
			c := newCrew(t, v.install)
			c.WriteFile(filepath.Join(c.Home, ".claude/ciurma.json"), `{"stallAfter": "2s", "notifyCommand": "echo $CIURMA_NOTICE >>notified"}`)
			hang, answer := model.NewGate(), model.NewGate()
			failures := slices.Repeat([]model.Step{model.Team("task_get", model.Args{"id": "9"})}, 5)
			c.model.On("alice", "sail", append(failures, hang, model.Ramble(answer), model.Say("Land."))...)
			c.start()
			c.Must("spawn", "alice", "--agent", v.name, "--model", v.model, "--prompt", "sail")

			c.awaitTrouble(team.CallFailing, true)
			c.awaitTrouble(team.Stalled, true) // though its spinner turns
			hang.Open()
			c.awaitTrouble(team.Stalled, false)
			require.Equal(t, team.Working, c.member("alice").State, "the answer is still streaming")
			answer.Open()

			limit := c.await("alice", team.Idle).Context.Limit
			require.Positive(t, limit)
			c.model.On("alice", "load the hold", model.Input(int(limit)*86/100), model.Say("Laden."))
			c.Must("send", "alice", "load the hold")
			c.awaitTrouble(team.ContextFull, true)
			assert.InDelta(t, int(limit)*86/100+model.CacheReadTokens, c.await("alice", team.Idle).Context.Used, model.CacheWriteTokens)
			const full = "alice may need help: context 86% full"
			c.Await("the person, whose shell leads, to be told", func() bool {
				notified, _ := os.ReadFile(filepath.Join(c.Dir, "notified"))
				return strings.Contains(string(notified), full)
			})
			c.say("alice", "/compact")
			c.awaitTrouble(team.ContextFull, false)
			assert.Equal(t, 1, strings.Count(c.Must("log"), full))
		})
	}
}
