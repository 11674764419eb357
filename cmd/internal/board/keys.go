package board

import (
	"math"
	"slices"

	tea "charm.land/bubbletea/v2"
)

const help = `Anywhere
  ↑ ↓  k j     select, or scroll; also PgUp, PgDn, Home, End and the mouse
  esc          go back, clear the selection, fold the idle members
  ctrl+t  t    show or hide the task list
  p  q         pause the team, or continue; leave the board
On a member
  enter        go to it; on "idle agents", show them
  m            send it a message
  i  r  R      interrupt its turn; restart it; hand it over
  x  X         ask it to stop; stop it without asking
  v            view its last calls and answer
  d  L         read its diff; land its branch (with nobody selected, all)
On a message or an event (tab selects the newest message)
  enter        read all of it
On a request
  y  n  r      approve; deny; deny with a reason
  a            give the team the rule that is offered
  g  d         go to its member; read the diff that it asks to land
  enter        read all of it; there, t approves it for the whole team
On a task
  enter        read all of it
  a  r  c      assign it; release it; mark it completed`

// press gives a key to whatever is in front.
func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	leaves := key == "q" || key == "ctrl+c"
	m.notice, m.quitting = notice{}, m.quitting && (leaves || key == m.overlayKey)
	switch {
	case key == m.overlayKey && m.diff != nil && m.prompt != nil && m.prompt.takesText:
		return m.keepCommentAndQuit()
	case key == m.overlayKey:
		return m.quit()
	case m.prompt != nil:
		return m.pressInPrompt(msg)
	case leaves:
		return m.quit()
	case m.diff != nil && m.page == nil && key != "y":
		return m.pressOnDiff(key)
	case key == "y" || key == "n":
		return m.pressOnRequest(key)
	case m.team == nil:
		return nil
	case m.page != nil:
		return m.pressOnPage(key)
	}
	return m.pressOnOverview(key)
}

func (m *model) pressOnOverview(key string) tea.Cmd {
	if m.refuseIfEnded(key) {
		return nil
	}
	if by := scrollDistance(key, m.height/2); by != 0 {
		m.move(by)
		return nil
	}
	switch key {
	case "esc":
		m.showTasks = m.showTasks && m.selected != row{}
		m.selected, m.unfolded = row{}, false
	case "ctrl+t", "t":
		m.showTasks = !m.showTasks
	case "tab":
		m.toggleHistory()
	case "?":
		m.page = newPage("Keys", help)
	case "p":
		m.askPauseOrContinue()
	case "L":
		m.landSelected()
	default:
		return m.pressOnRow(key)
	}
	return nil
}

func (m *model) pressOnRow(key string) tea.Cmd {
	switch kind := m.selected.kind; {
	case kind == memberRow:
		return m.pressOnMember(key, m.selected.id)
	case kind == taskRow:
		m.pressOnTask(key, m.team.task(m.selected.id))
	case key != "enter" && m.onQueue():
		return m.pressOnRequest(key)
	case key != "enter":
	case kind == eventRow:
		m.readEvent()
	case kind == foldRow:
		m.unfold()
	case len(m.queue.requests) > 0:
		m.review(m.queue.requests[m.requestInView()])
	}
	return nil
}

func (m *model) pressOnMember(key, name string) tea.Cmd {
	switch key {
	case "enter":
		return m.focus(name)
	case "i":
		return m.interrupt(name)
	case "m":
		m.askMessage(name)
	case "x":
		m.askStop(name, false)
	case "X":
		m.askStop(name, true)
	case "r":
		m.askRestart(name)
	case "R":
		m.askHandover(name)
	case "v":
		m.readRecent(name)
	case "d":
		return m.openDiff(name)
	}
	return nil
}

func (m *model) pressOnPage(key string) tea.Cmd {
	switch by := scrollDistance(key, m.page.height-1); {
	case by != 0:
		m.page.scroll(by)
	case key == "esc", key == "?" && m.page.request == nil:
		m.page = nil
	case key == "x" && m.watchingLanding():
		m.askStopLanding()
	case m.page.request != nil:
		return m.pressOnRequest(key)
	}
	return nil
}

// scrollDistance returns how many lines a key moves by, or 0 if it is no such key.
func scrollDistance(key string, page int) int {
	switch key {
	case "up", "k":
		return -1
	case "down", "j":
		return 1
	case "pgup":
		return -max(page, 2)
	case "pgdown", "space":
		return max(page, 2)
	case "home":
		return -math.MaxInt32
	case "end":
		return math.MaxInt32
	}
	return 0
}

// hints names the keys that are of use now, as pairs of a key and its meaning.
func (m *model) hints() []string {
	leave := []string{"q", "quit"}
	if m.overlayKey != "" {
		leave = []string{m.overlayKey, "back"}
	}
	switch {
	case m.page != nil && m.page.request != nil:
		return append(m.answerHints(), "esc", "back", "↑↓", "scroll")
	case m.watchingLanding():
		return []string{"↑↓", "scroll", "x", "stop it", "esc", "back, while it goes on"}
	case m.page != nil:
		return []string{"↑↓", "scroll", "esc", "back"}
	case m.diff != nil:
		return m.diffHints()
	case m.ended():
		return append(m.readOnlyHints(), leave...)
	case m.onWorktree():
		return append([]string{"enter", "go to", "d", "diff", "L", "land", "m", "message", "x", "stop", "?", "keys"}, leave...)
	case m.selected.kind == memberRow:
		return append([]string{"enter", "go to", "m", "message", "i", "interrupt", "x", "stop", "v", "view", "?", "keys"}, leave...)
	case m.selected.kind == taskRow:
		return []string{"enter", "read", "a", "assign", "r", "release", "c", "complete", "ctrl+t", "hide", "?", "keys"}
	case m.selected.kind == eventRow:
		return append([]string{"enter", "read", "↑↓", "select", "tab", "back", "?", "keys"}, leave...)
	case m.selected.kind == foldRow:
		return append([]string{"enter", "show them", "↑↓", "select", "?", "keys"}, leave...)
	case m.showTasks:
		return append([]string{"↑↓", "select a task", "ctrl+t", "hide", "?", "keys"}, leave...)
	case len(m.queue.requests) > 0:
		return slices.Concat(m.answerHints(), []string{"enter", "read", "↑↓", "select", "?", "keys"}, leave)
	}
	return append([]string{"↑↓", "select", "tab", "messages", "ctrl+t", "tasks", "p", m.pauseVerb(), "?", "keys"}, leave...)
}
