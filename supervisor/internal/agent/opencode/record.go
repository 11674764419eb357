package opencode

import (
	"slices"
	"time"

	"ciurma/supervisor/internal/agent"
)

// A record follows the mail in OpenCode's store, by agent.Ref. A message is
// stored as it is posted, and read when the model's next step begins.
type record struct {
	since  int64           // older messages are not this run's doing, in milliseconds
	seen   map[string]bool // the ids of the user's messages
	unread []unread        // in order
	stored map[string]bool
	owed   map[string]string // the ids of mail that the runner waits to hear of
}

// An unread is a user's message that no step has followed yet.
type unread struct {
	id   string
	refs []string
}

func newRecord() record {
	return record{since: time.Now().UnixMilli(), seen: map[string]bool{}, stored: map[string]bool{}, owed: map[string]string{}}
}

// isNew tells a message that was just written from one that was amended or copied.
func (r *record) isNew(m message) bool { return !r.seen[m.ID] && m.Time.Created >= r.since }

func (r *record) add(m message) {
	if !r.seen[m.ID] {
		r.seen[m.ID] = true
		r.unread = append(r.unread, unread{id: m.ID})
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

// answer returns the ids of the mail that a step of the model is the first to see.
func (r *record) answer(step message) []string { return r.take(r.find(step.ParentID) + 1) }

// turnOver returns the ids of all mail that is stored and unread, and stops waiting for it.
func (r *record) turnOver() []string { return r.take(len(r.unread)) }

func (r *record) take(n int) (ids []string) {
	for _, u := range r.unread[:n] {
		for _, ref := range u.refs {
			if id, owed := r.owed[ref]; owed {
				ids = append(ids, id)
				delete(r.owed, ref)
			}
		}
	}
	r.unread = r.unread[n:]
	return ids
}

// awaits reports whether the mail is stored and unread.
func (r *record) awaits(ref string) bool {
	return slices.ContainsFunc(r.unread, func(u unread) bool { return slices.Contains(u.refs, ref) })
}

// behind reports whether any mail that is owed is stored and unread.
func (r *record) behind() bool {
	for ref := range r.owed {
		if r.awaits(ref) {
			return true
		}
	}
	return false
}
