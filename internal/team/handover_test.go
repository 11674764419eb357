package team_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
)

func TestAnActivityFollowsAHandOverForwardAndBack(t *testing.T) {
	t.Parallel()
	first := team.Member{Agent: "claude"}
	to := func(id, agent string) team.Member {
		return first.HandedOver(team.Setup{Handover: id, Agent: agent, Origin: &team.Origin{Agent: "claude"}})
	}
	old := team.Activity{
		Conversation: team.Conversation{ID: "c1"}, Model: "opus", Mode: team.ModeAuto, InTurn: true, Failures: 2, Turn: 4,
		Usage: map[string]team.Tokens{"a": {Input: 7}}, Context: team.ContextUse{Used: 9, Limit: 10}, Troubles: team.Troubles{{Kind: team.ContextFull}},
	}
	assert.Equal(t, old, old.Following(first))
	assert.Equal(t, team.ModeAuto, old.Following(to("h0", "claude")).Mode)

	fresh := old.Following(to("h1", "codex"))
	assert.Equal(t, team.Activity{
		Handover: "h1", Agent: "codex", Before: fresh.Before, Turn: 4, Usage: old.Usage, Earlier: []team.Conversation{{ID: "c1", Agent: "claude"}},
	}, fresh)
	fresh.SwitchTo(team.Conversation{ID: "x1"})
	fresh.Usage = map[string]team.Tokens{"a": {Input: 7}, "b": {Input: 1}}
	assert.Equal(t, fresh, fresh.Following(to("h1", "codex")), "a restart goes on with the new conversation")

	want := old
	want.Agent, want.Usage, want.Earlier = "claude", fresh.Usage, []team.Conversation{{ID: "x1", Agent: "codex"}}
	assert.Equal(t, want, fresh.Following(first))
	second := fresh.Following(to("h2", "opencode"))
	assert.Equal(t, want, second.Following(first), "also after a second try, with no run of the old agent between")
}
