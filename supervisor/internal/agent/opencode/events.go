package opencode

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"ciurma/supervisor/internal/agent"
)

type statusEvent struct {
	SessionID string
	Status    status
}

type errorEvent struct {
	SessionID string
	Error     failure
}

func (s *session) handle(e event) error {
	switch e.Type {
	case "server.connected":
		return s.catchUp()
	case "session.created":
		return handleAs(s, e, func(p struct{ Info conversation }) { s.onConversationCreated(p.Info) })
	case "session.updated":
		return handleAs(s, e, func(p struct{ Info conversation }) { s.onConversation(p.Info) })
	case "session.deleted":
		return handleAs(s, e, func(p struct{ Info conversation }) { s.onDeleted(p.Info.ID) })
	case "session.status":
		return handleAs(s, e, func(p statusEvent) { s.onStatus(p.SessionID, p.Status) })
	case "session.error":
		return handleAs(s, e, func(p errorEvent) { s.onError(p.SessionID, p.Error) })
	case "message.updated":
		return handleAs(s, e, func(p struct{ Info message }) { s.onMessage(p.Info) })
	case "message.part.updated":
		return handleAs(s, e, func(p struct{ Part part }) {
			s.onPart(p.Part)
			s.keepRecapped(p.Part)
		})
	case "message.part.delta":
		s.host.Report(agent.Progressed{})
	case "permission.asked", "question.asked":
		return handleAs(s, e, s.onDialog)
	case "permission.replied", "question.replied", "question.rejected":
		return handleAs(s, e, func(p struct{ RequestID string }) {
			s.dialogs.Close(func(d *openDialog) bool { return d.ID == p.RequestID })
		})
	}
	return nil
}

// handleAs decodes an event, and handles it under the lock.
func handleAs[T any](s *session, e event, handle func(T)) error {
	var properties T
	if err := json.Unmarshal(e.Properties, &properties); err != nil {
		return err
	}
	s.mu.Update(func() {
		handle(properties)
		s.reportContext()
		s.reportState()
	})
	return nil
}

// catchUp learns what happened while nobody listened.
func (s *session) catchUp() error {
	s.mu.Lock()
	current := s.current
	s.mu.Unlock()
	var (
		statuses               map[string]status
		permissions, questions []dialog
		entries                []entry
	)
	err := errors.Join(s.api.get(s.ctx, "/session/status", &statuses), s.api.get(s.ctx, "/permission", &permissions), s.api.get(s.ctx, "/question", &questions))
	if err != nil {
		return err
	}
	if current != "" {
		err = s.api.get(s.ctx, conversationPath(current)+"/message", &entries)
	}
	deleted := errors.Is(err, errNotFound)
	if err != nil && !deleted {
		return err
	}
	s.mu.Update(func() {
		if deleted {
			s.onDeleted(current)
		}
		s.replay(entries)
		s.restore(statuses, append(permissions, questions...))
		s.listening = true
		s.reportContext()
		s.reportState()
	})
	return nil
}

func (s *session) replay(entries []entry) {
	for _, e := range entries {
		s.countTokens(e.Info)
		s.onCurrentMessage(e.Info)
		for _, p := range e.Parts {
			s.onPart(p)
		}
	}
}

func (s *session) restore(statuses map[string]status, dialogs []dialog) {
	for id, status := range statuses {
		s.onStatus(id, status)
	}
	for _, id := range slices.Collect(maps.Keys(s.busy)) {
		if _, listed := statuses[id]; !listed {
			s.onStatus(id, status{Type: "idle"})
		}
	}
	s.dialogs.Close(func(d *openDialog) bool {
		return !slices.ContainsFunc(dialogs, func(open dialog) bool { return open.ID == d.ID })
	})
	for _, d := range dialogs {
		s.onDialog(d)
	}
}

// onDeleted ends the conversation's part in the turn, since OpenCode may never report it idle.
func (s *session) onDeleted(id string) {
	_, inTurn := s.busy[id]
	delete(s.busy, id)
	s.deleted[id] = true
	s.dialogs.Close(func(d *openDialog) bool { return d.SessionID == id })
	if id == s.current {
		inTurn = true // if there is a turn, it may not have become busy yet
		s.switchTo("")
	}
	if inTurn && len(s.busy) == 0 && s.turn != nil && !s.review.Pending() {
		s.onIdle()
	}
}

// switchTo sends mail to another conversation from now on. With none, the next prompt begins one.
func (s *session) switchTo(id string) {
	s.current, s.needsRecap, s.measured = id, true, message{}
	s.reportConversation()
}

// onMessage follows the user: to the conversation that they write in, and
// to the agent and model that they write to.
func (s *session) onMessage(m message) {
	s.countTokens(m)
	if s.subagents[m.SessionID] || s.deleted[m.SessionID] {
		return
	}
	if m.Role == "user" && s.mail.isNew(m) {
		if m.SessionID != s.current {
			s.switchTo(m.SessionID)
			go s.attachRecap(m.SessionID, m.ID)
		}
		s.selected = selection{Agent: m.Agent, Model: m.Model.model, Variant: m.Model.Variant}
		s.reportSettings()
	}
	if m.SessionID == s.current {
		s.onCurrentMessage(m)
	} else if m.Role == "assistant" { // a turn runs on in a conversation that the user has left
		s.reportSeen(s.mail.onStep(m))
	}
}

func (s *session) onCurrentMessage(m message) {
	switch m.Role {
	case "user":
		s.mail.addMessage(m)
	case "assistant":
		s.measure(m)
		if s.turn != nil {
			s.turn.onStep(m)
		}
		s.reportSeen(s.mail.onStep(m))
	}
}

func (s *session) onPart(p part) {
	if p.Type == "text" {
		s.mail.addPart(p)
		if s.mail.find(p.MessageID) >= 0 && !p.Synthetic && agent.Refs(p.Text) == nil {
			s.host.Report(agent.Prompted{Text: p.Text})
		}
	}
	if s.turn != nil {
		s.reportCall(p, s.turn.onPart(p))
	}
}

func (s *session) reportSettings() {
	mode := modeOf(s.setup.profile(s.selected.Agent), s.grantedMode)
	s.host.Report(agent.SettingsChanged{Model: s.selected.Model.String(), Effort: s.selected.Variant, Mode: mode})
}
