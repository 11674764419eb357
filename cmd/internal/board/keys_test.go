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
	r.hit("up", "x")
	assert.Contains(t, r.text(), "Stop ada?")
	r.hit("x")
	assert.NotContains(t, r.text(), "Stop ada?")
	assert.Zero(t, r.notice)

	r.hit("x", "enter")
	assert.True(t, r.notice.failed, "the request is made, of a team that is not there")
}

func TestTheOverlayKeyClosesTheBoardFromAnywhere(t *testing.T) {
	r := newRig(t)
	r.hit("ctrl+]")
	assert.False(t, r.closed, "it is no overlay")

	r.overlayKey = "ctrl+]"
	r.hit("down", "m", "q")
	assert.False(t, r.closed, "q is text here")
	r.hit("ctrl+]")
	assert.True(t, r.closed)
}

func TestAnOverlayStaysIfTheFocusDidNotMove(t *testing.T) {
	r := newRig(t)
	r.overlayKey = "ctrl+]"
	r.hit("down", "enter")
	assert.False(t, r.closed)
	assert.True(t, r.notice.failed)
}

func TestLeavingWaitsForAnActionAndShowsItsFailure(t *testing.T) {
	for _, failure := range []error{nil, errors.New("the inbox is full")} {
		r := newRig(t)
		sending := r.act("Sent.", func() error { return failure })
		r.hit("q")
		assert.False(t, r.closed)
		r.send(sending())
		assert.Equal(t, failure == nil, r.closed)
	}
}

func TestAPasteIsTextInAMessage(t *testing.T) {
	r := newRig(t)
	r.hit("down", "m")
	r.send(tea.PasteMsg{Content: "one\rtwo"})
	assert.Contains(t, r.text(), "> one↵two")
	assert.Equal(t, "one\ntwo", r.prompt.text)
}

func TestHelpFitsTheSmallestScreen(t *testing.T) {
	r := newRig(t)
	r.hit("?")
	assert.Contains(t, r.text(), help[:8])
	assert.Contains(t, r.text(), "mark it completed")
	r.hit("?")
	assert.Contains(t, r.text(), "Members")
}
