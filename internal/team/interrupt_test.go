package team_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/hooks"
	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

var interrupting = team.Letter{Text: "Stop.", Marks: team.Marks{Interrupts: true}}

func TestOnlyTheLeadAndTheUserInterrupt(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana", "bo")
	_, err := c.As("bo").Send(t.Context(), []string{"ana"}, interrupting)
	assertRefused(t, err, "only the lead or the user may interrupt: send it as a plain message")
	assert.Empty(t, c.Unread("ana"))

	c.Write("teams/shop/inboxes/ana.json", `[
		{"from": "bo", "text": "a peer", "timestamp": "t", "ciurma": {"interrupts": true}},
		{"from": "eve", "text": "a stranger", "timestamp": "t", "ciurma": {"interrupts": true}},
		{"from": "system", "text": "a notice", "timestamp": "t", "ciurma": {"interrupts": true}}]`)
	for _, sender := range []team.Actor{c.As(team.Lead), c.User()} {
		_, err = sender.Send(t.Context(), []string{"ana"}, interrupting)
		require.NoError(t, err)
	}
	mail, err := c.Mail("ana")
	require.NoError(t, err)
	interrupts := map[string]bool{}
	for _, m := range mail {
		interrupts[m.From] = m.Marks.Interrupts
	}
	assert.Equal(t, map[string]bool{"bo": false, "eve": false, "system": false, team.Lead: true, team.User: true}, interrupts)
}

func TestAReceiptQuotesNothingThatAMessageCouldNotCarry(t *testing.T) {
	t.Parallel()
	for why, guard := range teamtest.Guards() {
		c := teamtest.New(t, "ana", "bo")
		require.NoError(t, c.SaveActivity("ana", team.Activity{State: team.Blocked, Reason: "permission: echo secret"}))
		guard(c)
		outlook := func(sender team.Actor) string {
			receipts, err := sender.Send(t.Context(), []string{"ana"}, team.Letter{Text: "Hello."})
			require.NoError(t, err)
			return receipts[0].Outlook
		}
		assert.Equal(t, "ana is blocked", outlook(c.As(team.Lead)), why)
		assert.Equal(t, "ana is blocked: permission: echo secret", outlook(c.As("bo")), why)
		assert.Equal(t, "ana is blocked: permission: echo secret", outlook(c.User()), why)
	}
}

func TestTheReceiptSaysWhetherATurnEnds(t *testing.T) {
	t.Parallel()
	working := team.Activity{State: team.Working, Interruptible: true}
	for name, test := range map[string]struct {
		kind     team.Kind
		activity team.Activity
		paused   bool
		want     string
	}{
		"working": {kind: team.Model, activity: working, want: "ana is interrupted by its next tool boundary, and then gets this"},
		"idle":    {kind: team.Model, activity: team.Activity{State: team.Idle, Interruptible: true}, want: "ana is idle"},
		"paused":  {kind: team.Model, activity: working, paused: true, want: "the team is paused; it is delivered after 'ciurma continue'"},
		"worker":  {kind: team.Worker, activity: working, want: "ana is busy; it has no turn to interrupt ('ciurma interrupt ana' is its Ctrl-C)"},
		"command": {
			kind: team.Command, activity: working,
			want: "ana is busy; it gets this when it reads its inbox; it has no turn to interrupt ('ciurma interrupt ana' is its Ctrl-C)",
		},
		"at a dialog": {
			kind: team.Model, activity: team.Activity{State: team.Blocked, Reason: "permission", Interruptible: true},
			want: "ana is blocked: permission; its turn ends once that is answered",
		},
		"in bypass mode": {
			kind: team.Model, activity: team.Activity{State: team.Working, Mode: team.ModeBypass, Interruptible: true},
			want: "ana is in bypass mode, and works on until the user allows this",
		},
		"under an older runner": {
			kind: team.Model, activity: team.Activity{State: team.Working},
			want: "ana is busy; it gets this between tool calls; it is not interrupted, since an older ciurma runs it: stop the team and resume it",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := teamtest.New(t)
			c.AddMember("ana", test.kind)
			require.NoError(t, c.SaveActivity("ana", test.activity))
			if test.paused {
				require.NoError(t, c.User().Pause(t.Context(), "lunch"))
			}
			receipts, err := c.As(team.Lead).Send(t.Context(), []string{"ana"}, interrupting)
			require.NoError(t, err)
			assert.Equal(t, test.want, receipts[0].Outlook)
		})
	}
}

func TestTheHookSeesTheWordsOfAMemberWhoseFolderHasGone(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana")
	require.NoError(t, c.UpdateMeta(t.Context(), func(m *team.Meta) error {
		m.Hooks = hooks.Set{hooks.MessageSend: {{Command: "exit 2"}}}
		return nil
	}))
	ana, err := c.Member("ana")
	require.NoError(t, err)
	ana.Dir = t.TempDir() + "/gone"

	assert.ErrorContains(t, c.As(team.Lead).MayOverhear(t.Context(), ana, "secret"), "MessageSend")
}
