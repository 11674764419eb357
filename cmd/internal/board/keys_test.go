package board

import (
	"errors"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
)

func TestStoppingAsksFirst(t *testing.T) {
	r := newRig(t, member("ada", team.Working))
	r.pressKeys("up", "x")
	assert.Contains(t, r.text(), "Stop ada?")
	r.pressKeys("x")
	assert.NotContains(t, r.text(), "Stop ada?")
	assert.Zero(t, r.notice)

	r.pressKeys("x", "enter")
	assert.True(t, r.notice.failed, "the request is made, of a team that is not there")
}

func TestAHandOverAsksForTheAgent(t *testing.T) {
	r := newRig(t, member("ada", team.Working))
	r.pressKeys("up", "R")
	assert.Contains(t, r.text(), "Hand ada over")
	r.pressKeys("esc")
	assert.Zero(t, r.notice)

	r.pressKeys("R", "enter")
	assert.True(t, r.notice.failed, "the request is made, of a team that is not there")
}

func TestTheOverlayKeyClosesTheBoardFromAnywhere(t *testing.T) {
	r := newRig(t)
	r.pressKeys("ctrl+]")
	assert.False(t, r.closed, "it is no overlay")

	r.overlayKey = "ctrl+]"
	r.pressKeys("down", "m", "q")
	assert.False(t, r.closed, "q is text here")
	r.pressKeys("ctrl+]")
	assert.True(t, r.closed)
}

func TestAnOverlayStaysIfTheFocusDidNotMove(t *testing.T) {
	r := newRig(t)
	r.overlayKey = "ctrl+]"
	r.pressKeys("down", "enter")
	assert.False(t, r.closed)
	assert.True(t, r.notice.failed)
}

func TestLeavingWaitsForAnActionAndShowsItsFailure(t *testing.T) {
	for _, failure := range []error{nil, errors.New("the inbox is full")} {
		r := newRig(t)
		sending := r.runAction("Sent.", func() error { return failure })
		r.pressKeys("q")
		assert.False(t, r.closed)
		r.send(sending())
		assert.Equal(t, failure == nil, r.closed)
	}
}

func TestGoingToAMemberSaysWhyTheOverlayStays(t *testing.T) {
	r := newRig(t)
	r.pending, r.landing = 1, &landing{page: newPage("", "")}
	r.send(actionResult{report: "ana has the focus.", quit: true})
	assert.False(t, r.closed)
	assert.Contains(t, r.text(), "again to stop it")
}

func TestAPasteIsTextInAMessage(t *testing.T) {
	r := newRig(t)
	r.pressKeys("down", "m")
	r.send(tea.PasteMsg{Content: "one\rtwo"})
	assert.Contains(t, r.text(), "> one↵two")
	assert.Equal(t, "one\ntwo", r.prompt.text)
}

func TestHelpFitsTheSmallestScreen(t *testing.T) {
	r := newRig(t)
	r.pressKeys("?")
	assert.Contains(t, r.text(), help[:8])
	assert.Contains(t, r.text(), "mark it completed")
	r.pressKeys("?")
	assert.Contains(t, r.text(), "Members")
}
