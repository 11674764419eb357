package codex

import (
	"slices"
	"strings"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A turn is what is known of the one in progress.
type turn struct {
	id      string
	trouble string              // an error that Codex is retrying
	answers []string            // given before a message that kept the turn going
	latest  string              // the model's last words, if it has done nothing since
	patches map[string][]change // by item, while they are under way
}

func newTurn(id string) *turn { return &turn{id: id, patches: map[string][]change{}} }

// follow takes in a notification about the conversation on the screen.
func (s *session) follow(t *thread, method string, n notice) {
	if t.turn != nil && t.turn.id == "" {
		t.turn.id = n.TurnID // it began before the screen came to it
	}
	switch {
	case method == "thread/settings/updated":
		s.adopt(t, n.ThreadSettings)
	case method == "thread/status/changed":
		if t.waiting = len(n.Status.ActiveFlags) > 0; t.turn != nil {
			s.show(t)
		}
	case method == "serverRequest/resolved":
		t.dialogs.Close(func(d *dialog) bool { return string(d.id) == string(n.RequestID) })
	case method == "thread/tokenUsage/updated":
		s.count(t, n)
	case method == "turn/started":
		t.review.End()
		t.turn = newTurn(n.Turn.ID)
		s.show(t)
	case t.turn == nil:
	case method == "turn/completed":
		s.endTurn(t, n.Turn)
	case method == "error" && n.WillRetry:
		t.turn.trouble = "retrying: " + n.Error.reason()
		s.show(t)
	case method == "item/started":
		s.itemStarted(t, n.Item)
	case method == "item/completed":
		s.itemCompleted(t, n.Item)
	}
}

// count adds up the requests of this run, under a name of the run's own. Codex's
// totals would not do: that of a fork includes its parent's.
func (s *session) count(t *thread, n notice) {
	fresh := t.turn != nil && t.turn.id == n.TurnID && n.TokenUsage.Total != t.total
	if t.total = n.TokenUsage.Total; fresh {
		s.used.Tokens = s.used.Tokens.Plus(n.TokenUsage.Last.tokens())
		s.host.Report(s.used)
	}
}

func (s *session) itemStarted(t *thread, it item) {
	if t.turn.trouble != "" {
		t.turn.trouble = ""
		s.show(t)
	}
	switch it.Type {
	case "fileChange":
		t.turn.patches[it.ID] = it.Changes
		fallthrough
	case "commandExecution", "mcpToolCall", "dynamicToolCall", "webSearch":
		t.turn.latest = ""
		s.host.Report(agent.ToolCalled{})
	}
}

func (s *session) itemCompleted(t *thread, it item) {
	switch it.Type {
	case "userMessage":
		t.turn.keepAnswer()
		if !s.hear(t, it.ClientID) {
			t.plan = "" // these words answer it
		}
	case "agentMessage":
		if it.Phase != "commentary" {
			t.turn.latest = it.Text
		}
	case "plan":
		t.plan = it.Text
	case "fileChange":
		delete(t.turn.patches, it.ID)
	case "contextCompaction":
		go s.recap(t)
	}
}

func (u *turn) keepAnswer() {
	if answer := strings.TrimSpace(u.latest); answer != "" && !slices.Contains(u.answers, answer) {
		u.answers = append(u.answers, answer)
	}
	u.latest = ""
}

func (s *session) endTurn(t *thread, info turnInfo) {
	t.turn.keepAnswer()
	ended := agent.TurnEnded{Answer: strings.Join(t.turn.answers, "\n\n"), Interrupted: info.Status == "interrupted"}
	if info.Status == "failed" {
		ended.Failure = info.Error.reason()
	}
	t.turn, t.waiting = nil, false
	if t.parcel != nil {
		t.parcel.outlived = append(t.parcel.outlived, info.ID)
	}
	t.dialogs.CloseAll()
	if info.Status == "completed" && t.plan != "" && s.spec.ReviewsPlans() && t.settings.permissions().Plan {
		s.submitPlan(t)
		return
	}
	t.plan = ""
	s.host.Report(ended)
}

// abandonTurn ends a turn, or the wait for its plan's review, that Codex will not end for us.
func (s *session) abandonTurn(t *thread) {
	if t.turn != nil || t.review.Pending() {
		t.review.End()
		t.turn, t.plan = nil, ""
		s.host.Report(agent.TurnEnded{Interrupted: true})
	}
}

// show reports the state of the conversation on the screen.
func (s *session) show(t *thread) {
	state := agent.State{State: team.Idle}
	switch {
	case t.review.Pending():
		state = t.review.State()
	case t.turn != nil && t.waiting:
		state = agent.State{State: team.Blocked, Reason: t.dialogReason()}
	case t.turn != nil:
		state = agent.State{State: team.Working, Reason: t.turn.trouble}
	}
	s.host.Report(state)
}
