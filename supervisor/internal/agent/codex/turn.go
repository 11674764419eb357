package codex

import (
	"encoding/json"
	"slices"
	"strings"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A turn is what is known of the one in progress.
type turn struct {
	id       string
	yielded  bool                // Yield has had it interrupted
	retrying string              // the reason to show while Codex retries after an error
	answers  []string            // its answers so far: a message that arrives late keeps a turn going
	lastText string              // the model's last text, if it has done nothing since
	patches  map[string][]change // by item, while they are under way

	// calling is true from a reply's first call until Codex has all their outputs, which is when it counts the
	// request. An item's end would not do: a command may outlast its call, and its output is stored later.
	calling bool

	transcriptAbsent func() bool // see agent.TranscriptCheck; nil if the turn began off the screen
}

func newTurn(id string) *turn { return &turn{id: id, patches: map[string][]change{}} }

// onNotification takes in a notification about the conversation on the screen.
func (s *session) onNotification(t *thread, method string, n notification) {
	if t.turn != nil && t.turn.id == "" {
		t.turn.id = n.TurnID // it began before the screen came to it
	}
	switch {
	case method == "thread/settings/updated":
		s.onSettings(t, n.ThreadSettings)
	case method == "thread/status/changed":
		t.waitsForUser = len(n.Status.ActiveFlags) > 0
		if t.turn != nil {
			s.reportState(t)
		}
	case method == "serverRequest/resolved":
		t.dialogs.Close(func(d *dialog) bool { return string(d.id) == string(n.RequestID) })
	case method == "thread/tokenUsage/updated":
		if t.turn != nil {
			t.turn.calling = false
		}
		s.countTokens(t, n)
		s.host.Report(agent.ContextUsed{Tokens: n.TokenUsage.size()})
		s.host.Report(agent.ContextLimit{Tokens: n.TokenUsage.ModelContextWindow})
	case isModelOutput(method):
		s.host.Report(agent.Progressed{})
	case method == "turn/started":
		t.review.End()
		t.turn = newTurn(n.Turn.ID)
		t.turn.transcriptAbsent = t.transcript.check.BeginTurn(t.transcript.path)
		s.reportState(t)
	case t.turn == nil && method == "item/completed":
		if t.endCommand(n.Item.ID) {
			s.reportState(t)
		}
	case t.turn == nil:
	case method == "turn/completed":
		s.endTurn(t, n.Turn)
	case method == "error" && n.WillRetry:
		t.turn.retrying = "retrying: " + n.Error.reason()
		s.reportState(t)
	case method == "item/started":
		s.itemStarted(t, n.Item)
	case method == "item/completed":
		s.itemCompleted(t, n.Item)
	}
}

// countTokens adds up the requests of this run, under a name of the run's own. Codex's
// totals would not do: that of a fork includes its parent's.
func (s *session) countTokens(t *thread, n notification) {
	fresh := t.turn != nil && t.turn.id == n.TurnID && n.TokenUsage.Total != t.total
	t.total = n.TokenUsage.Total
	if fresh {
		s.tokens.Tokens = s.tokens.Tokens.Plus(n.TokenUsage.Last.tokens())
		s.host.Report(s.tokens)
	}
}

func (s *session) itemStarted(t *thread, it item) {
	if t.turn.retrying != "" {
		t.turn.retrying = ""
		s.reportState(t)
	}
	if it.Type == "commandExecution" {
		t.commands = append(t.commands, it.ID)
	}
	if it.Type == "fileChange" {
		t.turn.patches[it.ID] = it.Changes
	}
	if call, isCall := it.call(s.spec); isCall {
		t.turn.lastText, t.turn.calling = "", true
		s.host.Report(call)
	}
}

// reportPrompt reports a userMessage, unless it is mail.
func (s *session) reportPrompt(it item) {
	var parts []content
	if json.Unmarshal(it.Content, &parts) == nil && !agent.MayHoldMail(it.Content) {
		s.host.Report(agent.Prompted{Text: textOf(parts)})
	}
}

func (s *session) itemCompleted(t *thread, it item) {
	t.endCommand(it.ID)
	if _, isCall := it.call(s.spec); isCall {
		s.host.Report(agent.ToolEnded{ID: it.ID, Outcome: it.outcome()})
	}
	switch it.Type {
	case "userMessage":
		t.turn.saveAnswer()
		if !s.markSeen(t, it.ClientID) {
			t.plan = "" // a prompt that is not team mail answers the plan
			t.questions.CloseAll()
			s.reportPrompt(it)
		}
	case "agentMessage":
		if it.Delivery == "async" {
			s.askUser(t, it)
		}
		s.host.Report(agent.Said{Text: it.Text})
		if it.Phase != "commentary" {
			t.turn.lastText = it.Text
		}
	case "reasoning":
		s.host.Report(agent.Progressed{})
	case "plan":
		t.plan = it.Text
	case "fileChange":
		delete(t.turn.patches, it.ID)
	case "contextCompaction":
		t.compacted = true
	}
}

func (t *turn) saveAnswer() {
	if answer := strings.TrimSpace(t.lastText); answer != "" && !slices.Contains(t.answers, answer) {
		t.answers = append(t.answers, answer)
	}
	t.lastText = ""
}

func (s *session) endTurn(t *thread, info turnInfo) {
	t.turn.saveAnswer()
	ended := agent.TurnEnded{Answer: strings.Join(t.turn.answers, "\n\n"), Interrupted: info.Status == "interrupted"}
	ended.Yielded = ended.Interrupted && t.turn.yielded
	if info.Status == "failed" {
		ended.Failure = info.Error.reason()
	}
	if info.Status == "completed" {
		t.transcriptAbsent = t.turn.transcriptAbsent
	}
	t.turn, t.waitsForUser = nil, false
	t.turnsEnded++
	if t.batch != nil {
		t.batch.endedTurns = append(t.batch.endedTurns, info.ID)
	}
	t.dialogs.CloseAll()
	if info.Status == "completed" && t.plan != "" && s.spec.ReviewsPlans() && t.settings.permissions().Plan {
		s.submitPlan(t)
		return
	}
	t.plan = ""
	s.reportEnd(t, ended)
}

// reportEnd reports the end of a turn together with the commands that outlast it.
func (s *session) reportEnd(t *thread, ended agent.TurnEnded) {
	ended.Background = t.backgroundJobs()
	s.host.Report(ended)
}

// abandonTurn ends a turn, or the wait for its plan's review, that Codex will not end for us.
func (s *session) abandonTurn(t *thread) {
	if t.turn != nil || t.review.Pending() {
		t.review.End()
		t.turn, t.plan = nil, ""
		s.reportEnd(t, agent.TurnEnded{Interrupted: true})
	}
}

// reportState reports the state of the conversation on the screen.
func (s *session) reportState(t *thread) {
	state := agent.State{State: team.Idle, Reason: t.backgroundJobs()}
	switch {
	case t.review.Pending():
		state = t.review.State()
	case t.turn != nil && t.waitsForUser:
		state = agent.State{State: team.Blocked, Reason: t.dialogReason()}
	case t.turn != nil:
		state = agent.State{State: team.Working, Reason: t.turn.retrying}
	}
	s.host.Report(state)
}
