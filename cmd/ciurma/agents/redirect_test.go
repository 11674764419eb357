//go:build agents

package agents_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/testkit/model"
)

func (c *trial) isRedirected(t *testing.T) {
	gate := model.NewGate()
	c.model.On("alice", "hoist the flag", gate, send(team.Lead, "the flag is up"))
	c.model.On("alice", "strike it instead", model.Say("It is struck."))
	goOns := c.shown("alice", "Your last turn was cut off")
	c.Must("send", "alice", "hoist the flag")
	c.model.Await("alice", "hoist the flag")
	c.await("alice", team.Working)
	before := len(c.model.Requests("alice"))
	assert.Contains(t, c.Run("send", "alice", "strike it instead", "--interrupt").Stderr, "alice is interrupted")
	if c.vendor.finishesStep {
		c.awaitReason("alice", "its turn is being interrupted for a message")
		gate.Open()
	} else {
		c.unanswered++ // the agent has hung up
	}

	c.Await("her answer", func() bool {
		c.readNotices()
		return slices.ContainsFunc(c.notices, func(n team.Notice) bool { return n.Result == "It is struck." })
	})
	assert.False(t, slices.ContainsFunc(c.notices, func(n team.Notice) bool { return n.IdleReason == team.IdleInterrupted }))
	assert.Empty(t, c.await("alice", team.Idle).Reason)
	assert.Len(t, c.model.Requests("alice"), before+1)
	assert.Equal(t, goOns, c.shown("alice", "Your last turn was cut off"))
	assert.NotContains(t, c.Must("log"), "the flag is up")
}

// finishesItsCall comes after the count of tokens, since the request that follows the call may or may not get out.
func (c *trial) finishesItsCall(t *testing.T) {
	c.WriteFile("weigh.sh", "touch weighing; until [ -e weighed ]; do sleep 0.1; done; echo the anchor is up")
	next := model.NewGate() // so that the turn cannot end by itself
	c.model.On("alice", "weigh anchor", c.vendor.guarded("sh weigh.sh"), next)
	c.model.On("alice", "head north", model.Say("North it is."))
	c.Must("send", "alice", "weigh anchor")
	c.Must("approve", c.awaitApprovals(1)[0].ID)
	c.awaitFile("weighing")
	c.Must("send", "alice", "head north", "--interrupt")
	c.awaitReason("alice", "its turn is being interrupted for a message")
	c.WriteFile("weighed", "")

	assert.Contains(t, c.model.Await("alice", "head north").All, "the anchor is up")
	next.Open()
	c.awaitOutput("North it is.", "inbox", "--as", team.Lead, "--peek")
	c.await("alice", team.Idle)
}
