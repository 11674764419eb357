package runner

import (
	"encoding/json"
	"slices"
	"strings"

	"ciurma/internal/diag"
	"ciurma/internal/retry"
	"ciurma/internal/team"
)

// maxMerged is how much text of earlier notices a new one takes in. Beyond it they stay apart.
const maxMerged = 32 << 10

// jobsOpening begins the last sentence of a notice's summary, if that is about background jobs.
const jobsOpening = "Still "

// unfinishedWork says what an idle teammate has not finished.
func (h *host) unfinishedWork(turn endedTurn, open []team.Task) string {
	var parts []string
	for _, t := range open {
		parts = append(parts, "Task "+t.ID+" is still in progress.")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.activity.Turn == turn.activity.Turn && h.agent.Reason != "" { // as it is now, since hooks take time
		parts = append(parts, jobsOpening+h.agent.Reason+".")
	}
	return strings.Join(parts, "\n")
}

// withoutEndedJobs takes out of an idle notice the jobs that have ended while it waited.
func (h *host) withoutEndedJobs(m team.Mail) team.Mail {
	var n team.Notice
	if m.Marks.Topic != team.TopicIdle || json.Unmarshal([]byte(m.Text), &n) != nil {
		return m
	}
	rest, jobs, found := strings.Cut(n.Summary, jobsOpening)
	if !found {
		return m
	}
	sender, _ := h.actor.Team.Activity(m.From) // of one that cannot be read, nothing is claimed
	if sender.InTurn || !strings.Contains(sender.Reason, strings.TrimSuffix(jobs, ".")) {
		n.Summary = strings.TrimSpace(rest)
		m.Text = n.Letter().Text
	}
	return m
}

// passOn sends the final answer of a turn that a question began to each peer that asked, and had no reply.
func (h *host) passOn(turn endedTurn) {
	questions := turn.activity.Questions
	if strings.TrimSpace(turn.Answer) == "" || !slices.ContainsFunc(questions, func(q team.Question) bool { return q.Began }) {
		return
	}
	for _, peer := range h.actor.Unanswered(questions) {
		// A hook may refuse, or the peer may have gone. The lead gets the answer all the same.
		diag.Ignore("pass an answer on to "+peer, h.retrying("write a final answer").PassOn(h.run.ctx, peer, turn.Answer))
	}
}

// retrying returns the member as an actor that tries a write again until it succeeds. The action is for the log.
func (h *host) retrying(action string) team.Actor {
	actor := h.actor
	actor.OnWriteFailure = func(err error) { diag.Ignore(action+", which is tried again", err) }
	return actor
}

// notify sends the lead an idle notice. A quiet one costs it no turn. The
// notice takes the place of the quiet ones that still wait, and carries their
// answers whole.
func (h *host) notify(n team.Notice, marks team.Marks) {
	t, name := h.actor.Team, h.actor.Name
	n.Type, n.From = team.IdleNotification, name
	waiting, _ := t.UnreadMail(team.Lead) // what cannot be read is not merged
	var merged []string
	room := maxMerged - len(n.Result)
	for _, m := range waiting {
		var old team.Notice
		if m.From != name || !isQuietNotice(m) || len(m.Text) > room || json.Unmarshal([]byte(m.Text), &old) != nil {
			continue
		}
		room, marks.Waits = room-len(m.Text), marks.Waits && m.Marks.Waits
		marks.Replaces = m.ID
		merged, n.Earlier = append(merged, m.ID), append(n.Earlier, old.Earlier...)
		if old.Result != "" {
			n.Earlier = append(n.Earlier, old.Result)
		}
	}
	n.Earlier = slices.Compact(n.Earlier)
	letter := n.Letter()
	letter.Marks, letter.Marks.Topic = marks, team.TopicIdle
	if err := h.retrying("write an idle notice").SendNotice(h.run.ctx, team.Lead, letter); err != nil {
		if h.run.stopping.Err() == nil {
			t.Log(team.EventProblem, name, "the lead did not get the idle notice of %s: %v", name, err)
		}
		return
	}
	if merged != nil {
		t.Withdraw(team.Lead, "it was merged into a later one", func(m team.Mail) bool { return slices.Contains(merged, m.ID) })
	}
}

func isQuietNotice(m team.Mail) bool { return m.Marks.Topic == team.TopicIdle && m.Marks.Quiet }

// withoutReplaced drops the notices that a later one of their sender's has taken in.
func withoutReplaced(mail []team.Mail) []team.Mail {
	replacedBy := map[string]string{}
	for _, m := range mail {
		replacedBy[m.Marks.Replaces] = m.From
	}
	return slices.DeleteFunc(mail, func(m team.Mail) bool { return isQuietNotice(m) && replacedBy[m.ID] == m.From })
}

// superseded reports whether mail is a quiet notice from a member that is at
// work again. It waits to be merged into the next.
func (h *host) superseded(m team.Mail) bool {
	if !isQuietNotice(m) {
		return false
	}
	activity, _ := h.actor.Team.Activity(m.From)
	return activity.InTurn && activity.State.Busy()
}

// sendFromSystem returns once the letter is written, or the run has ended.
func (h *host) sendFromSystem(to string, letter team.Letter) {
	diag.Ignore("send from ciurma to "+to, retry.While(h.run.ctx, team.IsWriteFailure, func() error { return h.actor.Team.TrySendFromSystem(to, letter) }))
}
