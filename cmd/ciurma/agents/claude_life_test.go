//go:build agents

package agents_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

func TestAClaudeTeammateComesBack(t *testing.T) {
	t.Parallel()
	c := claudeCrew(t, allowShell)
	m := c.model
	c.spawnClaude("alice", "--prompt", "remember the word tiramisu", "--", "--effort", "low")
	m.Await("alice", "tiramisu")
	c.await("alice", team.Idle)

	t.Run("after an API error, at a message from the person", func(t *testing.T) {
		end := m.Outage("alice", 400, "usage limit reached")
		c.Must("send", "alice", "try this")
		assert.Contains(t, c.await("alice", team.Failed).Reason, "usage limit reached")
		m.Await("alice", "Try again from where you were") // ciurma's own retry, which fails too
		c.await("alice", team.Failed)
		end()
		c.Must("send", "alice", "the limit is lifted", "--wait")
		c.await("alice", team.Idle)
		assert.Equal(t, 1, strings.Count(c.Must("inbox", "--as", team.Lead), "My turn failed"))
	})

	t.Run("from a stop, at a message from the person only", func(t *testing.T) {
		c.say("alice", "/exit")
		c.await("alice", team.Stopped)
		c.Must("spawn", "peer", "--agent", "command")
		refused := c.Run("send", "alice", "come back", "--as", "peer")
		assert.Equal(t, 3, refused.Code)
		assert.Contains(t, refused.Stderr, "only a message from the lead or the user")

		c.Must("send", "alice", "one more thing", "--wait")
		revived := m.Await("alice", "one more thing")
		assert.Contains(t, revived.All, "tiramisu")
		assert.Equal(t, "low", revived.Effort)
		c.await("alice", team.Idle)
	})

	t.Run("from /clear, briefed again", func(t *testing.T) {
		before := c.member("alice").Tokens
		c.say("alice", "/clear")
		c.Await("the screen to clear", func() bool { return !strings.Contains(c.Screen(c.member("alice").Pane), "one more thing") })
		c.Must("send", "alice", "who are you now", "--wait")
		fresh := m.Await("alice", "who are you now")
		assert.NotContains(t, fresh.All, "tiramisu")
		assert.Contains(t, fresh.All, "you are alice in the team crew. Other members: team-lead (command), peer (command)")
		c.Await("the tokens of both conversations", func() bool { return c.member("alice").Tokens.Output > before.Output })
	})

	t.Run("from a pause, with nothing lost", func(t *testing.T) {
		m.On("alice", "work until paused", waitInShell("paused"))
		c.Must("send", "alice", "work until paused")
		c.awaitFile("paused.begun")
		c.Must("pause")
		c.awaitReason("alice", stopsSoon)
		c.WriteFile("paused", "")
		assert.Equal(t, "the team is paused", c.await("alice", team.Idle).Reason)
		assert.Equal(t, 4, c.Run("send", "alice", "held for later", "--wait", "--timeout", "1s").Code)
		c.Must("continue")
		assert.Contains(t, m.Await("alice", "held for later").New, "Your last turn was cut off")
		c.await("alice", team.Idle)
	})
}

func TestAKilledTeamOfClaudesIsResumed(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	m := c.model
	c.WriteFile(c.Home+"/.claude/settings.json", allowShell)
	m.On(team.Lead, "the plan is osso buco", model.Team("task_create", model.Args{"subject": "cook"}),
		model.Team("spawn_teammate", model.Args{"name": "alice", "prompt": "braise it", "task": "1"}), model.Say("Cooking."))
	m.On("alice", "braise it", claim("1"), waitInShell("oven"))
	c.start("--agent", "claude", "--permission-mode", "manual", "the plan is osso buco")
	c.awaitFile("oven.begun")
	c.await(team.Lead, team.Idle)

	c.CutPower()
	assert.Contains(t, c.Must("status", "--team", "crew"), "team crew: crashed")
	c.Must("send", "--team", "crew", "alice", "sent while it was down")

	m.On("alice", "Your last turn was cut off", complete("1"), model.Say("It is braised."))
	assert.Equal(t, "crew", c.Must("resume", "--detach"))
	assert.Contains(t, m.Await("alice", "sent while it was down").All, "braise it")
	assert.Contains(t, m.Await(team.Lead, "It is braised.").All, "the plan is osso buco")
	c.Must("wait")
}

func TestATokenCapWarnsTheLeadAndThenPauses(t *testing.T) {
	t.Parallel()
	const perRequest = model.InputTokens + model.OutputTokens + model.CacheWriteTokens
	c := newCrew(t, (*testkit.World).InstallClaude)
	c.start("--agent", "command", "--max-tokens", strconv.Itoa(5*perRequest))
	c.spawnClaude("alice")
	turn := func(n int) {
		c.Must("send", "alice", "turn "+strconv.Itoa(n), "--wait")
		c.Await("the count", func() bool {
			used := c.member("alice").Tokens
			return used != nil && used.Spent() == int64(n*perRequest)
		})
	}
	assert.Nil(t, c.member("alice").Tokens, "unknown is not zero")
	for n := 1; n <= 4; n++ {
		turn(n)
	}
	c.awaitOutput("80%", "inbox", "--peek", "--as", team.Lead)
	turn(5)
	c.awaitOutput("team crew: paused", "status")
	require.Equal(t, 3, c.Run("continue").Code)
	c.Must("continue", "--max-tokens", "0")
	c.Must("send", "alice", "free again", "--wait")
}

func TestDoctorRehearsesWithClaude(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	report := c.Must("doctor", "--live", "--agent", "claude")
	assert.Regexp(t, `ok +claude +\d+\.\d+\.\d+`, report)
	assert.Contains(t, report, "a claude teammate opened (tmux), took a message and left nothing behind")
	c.model.Await("probe", "check of ciurma's delivery")
	c.AwaitNoLeftovers()
}
