package board

import (
	"context"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor"
)

// withOffer returns a board whose first request has a rule, and the rules that it gives the team.
func withOffer(t *testing.T, rule string) (*rig, *[]string) {
	r, given := newRig(t), new([]string)
	r.allow = func(_ context.Context, _ team.Actor, rules ...string) (supervisor.Allowed, error) {
		*given = append(*given, rules...)
		return supervisor.Allowed{}, nil
	}
	first := permission("r1", "ada", "npm test")
	first.Rules = []string{rule}
	r.send(waiting(first, permission("r2", "bob", "ls > x")))
	return r, given
}

func TestTheOfferedRuleIsGivenWithASecondKey(t *testing.T) {
	for _, opening := range [][]string{nil, {"enter"}} {
		r, given := withOffer(t, "Bash(npm test *)")
		r.pressKeys(opening...)
		assert.Contains(t, r.text(), "a allow Bash(npm test *) for the team")
		r.pressKeys("a")
		assert.Contains(t, r.text(), "Allow Bash(npm test *) until the team ends?")
		assert.Empty(t, *given)
		r.pressKeys("enter")
		assert.Equal(t, []string{"Bash(npm test *)"}, *given)

		r.send(waiting(r.queue.requests[1]))
		assert.Contains(t, r.text(), "$ ls > x")
		assert.NotContains(t, r.text(), "a allow")
	}
}

func TestNoRuleIsGivenUnseen(t *testing.T) {
	for name, mishap := range map[string]func(*rig){
		"before it was read":    func(r *rig) { r.typeEvery(100*time.Millisecond, "a", "enter") },
		"the end of a word":     func(r *rig) { r.wait(time.Second); r.typeEvery(100*time.Millisecond, "h", "a", "enter") },
		"an unbracketed paste":  func(r *rig) { r.wait(time.Second); r.typeAtOnce("a", "enter") },
		"none is offered":       func(r *rig) { r.pressKeys("down", "down", "a") },
		"replaced while asking": func(r *rig) { r.pressKeys("a"); r.send(waiting(r.queue.requests[1])); r.pressKeys("enter") },
		"too long to show":      func(r *rig) { r.send(tea.WindowSizeMsg{Width: 40, Height: 24}); r.pressKeys("a") },
	} {
		r, given := withOffer(t, "Bash(echo"+strings.Repeat(" word", 12)+")")
		mishap(r)
		assert.Regexp(t, "was ignored|Too late", r.text(), name)
		assert.Empty(t, *given, name)
	}
}
