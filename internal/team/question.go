package team

// A question is a message from one model-driven teammate to another that is not
// itself a reply. If it begins a turn and gets none, the turn's final answer is passed on.

import (
	"context"
	"slices"
	"time"

	"ciurma/inbox"
	"ciurma/internal/diag"
	"ciurma/internal/statefile"
)

// A Question is the latest that a member has read from one peer, in the turn in progress.
type Question struct {
	From   string    `json:"from"`
	SeenAt time.Time `json:"seenAt"`
	Began  bool      `json:"began,omitempty"` // it began the turn, or an earlier one of that peer's did
}

// Asked notes a question, in place of any earlier one from its sender.
func (a *Activity) Asked(q Question) {
	a.Questions = slices.Clone(a.Questions)
	i := slices.IndexFunc(a.Questions, func(old Question) bool { return old.From == q.From })
	if i < 0 {
		a.Questions = append(a.Questions, q)
		return
	}
	old := &a.Questions[i]
	if old.Began = old.Began || q.Began; q.SeenAt.After(old.SeenAt) {
		old.SeenAt = q.SeenAt
	}
}

// asksOrReplies tells whether a message of the actor's is a question, a reply to one, or neither.
func (a Actor) asksOrReplies(s snapshot, to string, marks Marks) (asks, replies bool) {
	if s.self.Kind != Model || a.Name == Lead || to == Lead || to == a.Name || marks.Topic != "" || marks.Quiet {
		return false, false
	}
	activity, _ := a.Team.Activity(a.Name) // if it is damaged, nobody has asked
	replies = slices.ContainsFunc(activity.Questions, func(q Question) bool { return q.From == to })
	return !replies, replies
}

func (t Team) repliesFile(name string) string { return t.memberFile(name, "replies.json") }

// replies returns when the actor last replied to each peer. Its runner cannot
// tell by itself, since any of the member's processes may send.
func (a Actor) replies() map[string]time.Time {
	var at map[string]time.Time
	if statefile.ReadJSON(a.Team.repliesFile(a.Name), maxFile, &at) != nil || at == nil {
		return map[string]time.Time{}
	}
	return at
}

// noteReply is called with the team's lock held. If it fails, the peer gets the final answer as well.
func (a Actor) noteReply(to string) {
	at := a.replies()
	at[to] = time.Now()
	data, _ := statefile.Marshal(at) // names and times always encode
	diag.Ignore("note a reply", statefile.Publish(a.Team.repliesFile(a.Name), data))
}

// Unanswered returns the peers whose questions the actor has not replied to.
func (a Actor) Unanswered(questions []Question) (peers []string) {
	at := a.replies()
	for _, q := range questions {
		if at[q.From].Before(q.SeenAt) {
			peers = append(peers, q.From)
		}
	}
	return peers
}

// PassOn sends a peer the final answer of a turn that it began. That is no
// question, so nothing is passed back for it.
func (a Actor) PassOn(ctx context.Context, to, answer string) error {
	text := clip("My final answer, after your message: "+answer, inbox.MaxText)
	return a.SendNotice(ctx, to, Letter{Text: text, Marks: Marks{Topic: TopicAnswer}})
}
