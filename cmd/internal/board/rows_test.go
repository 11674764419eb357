package board

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
)

func TestIdleTeammatesBeyondThreeFold(t *testing.T) {
	r := newRig(t, members(5, team.Idle)...)
	assert.Contains(t, r.text(), "idle-3")
	assert.NotContains(t, r.text(), "idle-4")
	assert.Contains(t, r.text(), "2 idle agents")

	r.pressKeys("up", "enter")
	assert.Contains(t, r.text(), "▶ idle-4")
	assert.Contains(t, r.text(), "idle-5")
	assert.NotContains(t, r.text(), "idle agents")

	r.pressKeys("esc")
	assert.Contains(t, r.text(), "2 idle agents")
	assert.NotContains(t, r.text(), "▶")
}

func TestIdleRowsHideOnceEveryoneHasBeenIdleForLong(t *testing.T) {
	crew := members(3, team.Idle)
	r := newRig(t, crew...)
	r.wait(29 * time.Second)
	assert.Contains(t, r.text(), "idle-1")
	r.wait(time.Second)
	assert.NotContains(t, r.text(), "idle-1")
	assert.Contains(t, r.text(), "3 idle agents")
	assert.Contains(t, r.text(), team.Lead)

	for _, state := range []team.State{team.Working, team.Idle} {
		r.wait(time.Second)
		crew[1].State, crew[1].Since = state, r.clock
		r.send(running(crew...))
		assert.Contains(t, r.text(), "idle-2", "its row returns with its turn")
		assert.Contains(t, r.text(), "2 idle agents", "and no other does")
	}
}

func TestIdleRowsStayWhileAnyoneWorks(t *testing.T) {
	r := newRig(t, member("ada", team.Idle), member("bob", team.Working))
	r.wait(time.Hour)
	assert.Contains(t, r.text(), "ada")

	s := running(member("ada", team.Idle))
	s.Members[0] = member(team.Lead, team.Working)
	r.send(s)
	assert.Contains(t, r.text(), "ada", "a lead agent counts")
}

func TestWhoeverNeedsARowKeepsIt(t *testing.T) {
	r := newRig(t, append(members(6, team.Idle), member("ada", team.Failed), member("bob", team.Crashed))...)
	r.viewed = "idle-6"
	r.pressKeys("down", "down")
	r.wait(time.Minute)
	for _, text := range []string{"▶ idle-1", "idle-6", "ada", "bob", "4 idle agents"} {
		assert.Contains(t, r.text(), text)
	}
}

func TestTheSelectionStaysWithItsMember(t *testing.T) {
	ada, bob := member("ada", team.Working), member("bob", team.Working)
	r := newRig(t, ada, bob)
	r.pressKeys("up")
	r.send(waiting(permission("r1", "ada", "ls")))
	r.send(running(bob, ada))
	assert.Contains(t, r.text(), "▶ bob")

	r.send(running(ada))
	assert.NotContains(t, r.text(), "▶")
}
