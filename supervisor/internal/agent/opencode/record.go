package opencode

import (
	"slices"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A record follows the mail in OpenCode's store. A message is stored as it is
// posted, and read when the model's next step in its conversation begins.
type record struct {
	since  int64           // when this run began, in Unix milliseconds
	seen   map[string]bool // the ids of the user's messages
	unread []unread        // in order
	stored map[string]bool // by agent.Ref: the mail that is read or in unread
	owed   []owedMail      // in order
}

// An unread is a user's message that no step has followed yet.
type unread struct {
	id, conversation string
	refs             []string // of the mail in it
	parked           bool     // a turn has failed since, so it waits for the next try and wakes nobody
}

// An owedMail has been delivered to the session, and not yet reported persisted.
type owedMail struct {
	team.Mail
	ref string
}

func newRecord() record {
	return record{since: time.Now().UnixMilli(), seen: map[string]bool{}, stored: map[string]bool{}}
}

// isNew tells a message that was just written from one that was amended or copied.
func (r *record) isNew(m message) bool { return !r.seen[m.ID] && m.Time.Created >= r.since }

func (r *record) add(m message) {
	if !r.seen[m.ID] {
		r.seen[m.ID] = true
		r.unread = append(r.unread, unread{id: m.ID, conversation: m.SessionID})
	}
}

func (r *record) find(id string) int {
	return slices.IndexFunc(r.unread, func(u unread) bool { return u.id == id })
}

// read notes the mail in a part of an unread message.
func (r *record) read(p part) {
	i := r.find(p.MessageID)
	if i < 0 {
		return
	}
	for _, ref := range agent.Refs(p.Text) {
		r.stored[ref] = true
		r.unread[i].refs = append(r.unread[i].refs, ref)
	}
}

// owe takes on mail, but for what a model has read already, whose ids it returns.
func (r *record) owe(mail []team.Mail) (read []string) {
	for _, m := range mail {
		ref := agent.Ref(m)
		isUnread := slices.ContainsFunc(r.unread, func(u unread) bool { return slices.Contains(u.refs, ref) })
		if r.stored[ref] && !isUnread {
			read = append(read, m.ID)
		} else {
			r.owed = append(r.owed, owedMail{m, ref})
		}
	}
	return read
}

// forget stops owing the mail with these ids.
func (r *record) forget(ids []string) {
	r.owed = slices.DeleteFunc(r.owed, func(m owedMail) bool { return slices.Contains(ids, m.ID) })
}

// owedIn returns the mail in a message that is still owed.
func (r *record) owedIn(u unread) (mail []team.Mail) {
	for _, m := range r.owed {
		if slices.Contains(u.refs, m.ref) {
			mail = append(mail, m.Mail)
		}
	}
	return mail
}

// answer returns the ids of the mail that a step of the model is the first to see, and forgets them.
func (r *record) answer(step message) (ids []string) {
	parent := r.find(step.ParentID)
	var rest []unread
	for i, u := range r.unread {
		if i <= parent && u.conversation == step.SessionID {
			ids = append(ids, team.IDs(r.owedIn(u))...)
		} else {
			rest = append(rest, u)
		}
	}
	r.unread = rest
	r.forget(ids)
	return ids
}

// park leaves the unread mail for the next try of a turn that has failed. It
// returns and forgets the ids of the notices to try again: they have done their
// job, and no further one is sent while one is in the inbox.
func (r *record) park() (retries []string) {
	for i, u := range r.unread {
		r.unread[i].parked = true
		for _, m := range r.owedIn(u) {
			if m.Marks.Retries {
				retries = append(retries, m.ID)
			}
		}
	}
	r.forget(retries)
	return retries
}

// behind reports whether a conversation has owed mail that should begin a turn.
func (r *record) behind(conversation string) bool {
	return slices.ContainsFunc(r.unread, func(u unread) bool {
		return u.conversation == conversation && !u.parked && r.owedIn(u) != nil
	})
}

// stranded reports whether any owed mail is unread in an abandoned conversation.
func (r *record) stranded(isAbandoned func(conversation string) bool) bool {
	return slices.ContainsFunc(r.unread, func(u unread) bool { return isAbandoned(u.conversation) && r.owedIn(u) != nil })
}

// dropUnread gives up on what is unread in abandoned conversations. Its mail is unsent again.
func (r *record) dropUnread(isAbandoned func(conversation string) bool) {
	r.unread = slices.DeleteFunc(r.unread, func(u unread) bool {
		if !isAbandoned(u.conversation) {
			return false
		}
		for _, ref := range u.refs {
			delete(r.stored, ref)
		}
		return true
	})
}

// unsent returns the owed mail that OpenCode does not have.
func (r *record) unsent() (mail []team.Mail) {
	for _, m := range r.owed {
		if !r.stored[m.ref] {
			mail = append(mail, m.Mail)
		}
	}
	return mail
}
