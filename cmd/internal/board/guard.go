package board

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"ciurma/internal/plain"
)

const (
	// readingTime is how long a request is on screen before a key can be meant for it.
	readingTime = 500 * time.Millisecond

	// typingGap is the gap under which two letters belong together. It is longer
	// than a keyboard waits before it repeats a held key.
	typingGap = 700 * time.Millisecond

	// settleTime is how long an answer waits to see that its key began no word, paste or repeat.
	settleTime = 150 * time.Millisecond
)

// A guard tells a key that was meant for a request from one that was not.
// Such a key stands alone, and comes when the request has been seen.
type guard struct {
	sight sight

	lastKey, lastTyped time.Time // any key or paste; one that types text
	held               *heldKey
	straying           bool // the letters that are being typed were not meant for the board
	justAnswered       bool // the last key answered a request
}

// A sight is the request that the keys are for, and how much of it has been seen.
type sight struct {
	request // zero if there is none
	since   time.Time
	unread  int  // rows that it takes to answer, and that have not been on the screen
	warned  bool // the user has been told of those
}

// A heldKey is one that acts after settleTime.
type heldKey struct {
	name string
	act  func() tea.Cmd
}

// look notes what the screen shows of a request.
func (m *model) look() {
	var r request
	var unread int
	switch p := m.page; {
	case p != nil && p.request != nil && m.queue.contains(p.request.ID):
		_, needed := m.rowsOf(*p.request, p.width)
		r, unread = *p.request, max(needed-p.top-p.height, 0)
	case p == nil && m.onQueue():
		r, unread = m.queue.requests[m.requestInView()], m.viewQueue().unread
	}
	if r.layout != m.sight.layout {
		m.sight = sight{request: r, since: m.now(), unread: unread}
	}
	if m.sight.unread > 0 {
		m.sight.unread = unread
	}
}

// guardLeft is how much longer the keys that answer are ignored. Until then the footer does not offer them either.
func (m *model) guardLeft() time.Duration {
	now := m.now()
	alone := pasteGap - now.Sub(m.lastKey)
	switch {
	case m.prompt != nil && m.prompt.guarded:
		return alone
	case m.prompt == nil && m.sight.layout != nil:
		return max(alone, readingTime-now.Sub(m.sight.since), typingGap-now.Sub(m.lastTyped))
	}
	return 0
}

// onKey passes a key on to press, unless it is part of something that was not meant for the board.
func (m *model) onKey(msg tea.KeyPressMsg) tea.Cmd {
	key, typed, now := msg.String(), msg.Text != "", m.now()
	defer m.noteInput(typed)
	var earlier tea.Cmd
	if m.held != nil && (typed || key == m.held.name || now.Sub(m.lastKey) < pasteGap) {
		m.ignore(m.held.name, "other keys came with it")
		return nil
	} else if m.held != nil {
		earlier = m.release()
	}
	m.straying = m.straying && now.Sub(m.lastTyped) < typingGap
	justAnswered := m.justAnswered
	m.justAnswered = false
	switch {
	case key == "enter" && justAnswered:
		m.notice = notice{text: "Enter was ignored: one key is the whole answer."}
	case m.straying && (typed || key == "enter"):
		m.ignore(key, amidKeys)
	default:
		return tea.Batch(earlier, m.press(msg))
	}
	return earlier
}

func (m *model) onPaste(text string) {
	defer m.noteInput(true)
	if m.held != nil {
		m.ignore(m.held.name, "a paste came with it")
	} else if m.prompt == nil || !m.prompt.takesText {
		m.ignore("The paste", "it is never taken for keys")
	}
	m.paste(text)
}

func (m *model) noteInput(typed bool) {
	m.lastKey = m.now()
	if typed {
		m.lastTyped = m.lastKey
	}
}

const amidKeys = "it came amid other keys. Press it again in a moment"

// ignore says why a key does nothing. Nor will the rest of what is being typed with it.
func (m *model) ignore(key, why string) {
	m.notice, m.held = notice{text: plain.Line(key) + " was ignored: " + why + ".", failed: true}, nil
	m.straying = m.prompt == nil
}

// tooSoon ignores a key that cannot have been meant for the request in sight.
func (m *model) tooSoon(key string) bool {
	switch {
	case m.now().Sub(m.sight.since) < readingTime:
		m.ignore(key, "this request had only just appeared")
	case m.guardLeft() > 0:
		m.ignore(key, amidKeys)
	default:
		return false
	}
	return true
}

// hold has a key act once it has proved to stand alone.
func (m *model) hold(key string, act func() tea.Cmd) tea.Cmd {
	m.held = &heldKey{key, act}
	return m.redrawIn(settleTime)
}

// settle releases a held key that nothing has followed.
func (m *model) settle() tea.Cmd {
	switch wait := settleTime - m.now().Sub(m.lastKey); {
	case m.held == nil:
		return nil
	case wait > 0:
		return m.redrawIn(wait)
	}
	return m.release()
}

func (m *model) release() tea.Cmd {
	act := m.held.act
	m.held = nil
	return act()
}
