package opencode

import (
	"slices"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A mailTracker follows the mail in OpenCode's store. A message is stored as it is
// posted, and read when the model's next step in its conversation begins.
type mailTracker struct {
	since   int64           // when this run began, in Unix milliseconds
	known   map[string]bool // the ids of the user's messages
	unread  []unread        // in order
	stored  map[string]bool // by agent.Ref: the mail that OpenCode has, read or not
	pending []pendingMail   // in order
}

// An unread is a user's message that no step has followed yet.
type unread struct {
	id, conversation string
	refs             []string // of the mail in it
	parked           bool     // a turn has failed since, so it waits for the next try and wakes nobody
}

// A pendingMail has been delivered to the session, and not yet reported persisted.
type pendingMail struct {
	team.Mail
	ref string
}

func newMailTracker() mailTracker {
	return mailTracker{since: time.Now().UnixMilli(), known: map[string]bool{}, stored: map[string]bool{}}
}

// isNew tells a message that was just written from one that was amended or copied.
func (t *mailTracker) isNew(m message) bool { return !t.known[m.ID] && m.Time.Created >= t.since }

func (t *mailTracker) addMessage(m message) {
	if !t.known[m.ID] {
		t.known[m.ID] = true
		t.unread = append(t.unread, unread{id: m.ID, conversation: m.SessionID})
	}
}

func (t *mailTracker) find(id string) int {
	return slices.IndexFunc(t.unread, func(u unread) bool { return u.id == id })
}

// addPart notes the mail in a part of an unread message.
func (t *mailTracker) addPart(p part) {
	i := t.find(p.MessageID)
	if i < 0 {
		return
	}
	for _, ref := range agent.Refs(p.Text) {
		t.stored[ref] = true
		t.unread[i].refs = append(t.unread[i].refs, ref)
	}
}

// track makes mail pending. It leaves out what a model has read already, and returns those ids.
func (t *mailTracker) track(mail []team.Mail) (read []string) {
	for _, m := range mail {
		ref := agent.Ref(m)
		isUnread := slices.ContainsFunc(t.unread, func(u unread) bool { return slices.Contains(u.refs, ref) })
		if t.stored[ref] && !isUnread {
			read = append(read, m.ID)
		} else {
			t.pending = append(t.pending, pendingMail{m, ref})
		}
	}
	return read
}

// forget stops tracking the mail with these ids.
func (t *mailTracker) forget(ids []string) {
	t.pending = slices.DeleteFunc(t.pending, func(m pendingMail) bool { return slices.Contains(ids, m.ID) })
}

// pendingIn returns the mail in a message that is still pending.
func (t *mailTracker) pendingIn(u unread) (mail []team.Mail) {
	for _, m := range t.pending {
		if slices.Contains(u.refs, m.ref) {
			mail = append(mail, m.Mail)
		}
	}
	return mail
}

// onStep returns the ids of the mail that a step of the model is the first to see, and forgets them.
func (t *mailTracker) onStep(step message) (ids []string) {
	parent := t.find(step.ParentID)
	var rest []unread
	for i, u := range t.unread {
		if i <= parent && u.conversation == step.SessionID {
			ids = append(ids, team.IDs(t.pendingIn(u))...)
		} else {
			rest = append(rest, u)
		}
	}
	t.unread = rest
	t.forget(ids)
	return ids
}

// park leaves the unread mail for the next try of a turn that has failed. It
// returns and forgets the ids of the notices to try again: they have done their
// job, and no further one is sent while one is in the inbox.
func (t *mailTracker) park() (retries []string) {
	for i, u := range t.unread {
		t.unread[i].parked = true
		for _, m := range t.pendingIn(u) {
			if m.Marks.Retries {
				retries = append(retries, m.ID)
			}
		}
	}
	t.forget(retries)
	return retries
}

// hasUnread reports whether a conversation has pending mail that should begin a turn.
func (t *mailTracker) hasUnread(conversation string) bool {
	return slices.ContainsFunc(t.unread, func(u unread) bool {
		return u.conversation == conversation && !u.parked && t.pendingIn(u) != nil
	})
}

// stranded reports whether any pending mail is unread in a conversation that matches.
func (t *mailTracker) stranded(match func(conversation string) bool) bool {
	return slices.ContainsFunc(t.unread, func(u unread) bool { return match(u.conversation) && t.pendingIn(u) != nil })
}

// dropUnread gives up on what is unread in abandoned conversations. Its mail is unsent again.
func (t *mailTracker) dropUnread(isAbandoned func(conversation string) bool) {
	t.unread = slices.DeleteFunc(t.unread, func(u unread) bool {
		if !isAbandoned(u.conversation) {
			return false
		}
		for _, ref := range u.refs {
			delete(t.stored, ref)
		}
		return true
	})
}

// unsent returns the pending mail that OpenCode does not have.
func (t *mailTracker) unsent() (mail []team.Mail) {
	for _, m := range t.pending {
		if !t.stored[m.ref] {
			mail = append(mail, m.Mail)
		}
	}
	return mail
}
