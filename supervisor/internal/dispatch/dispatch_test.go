package dispatch

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/inbox"
	"ciurma/internal/team"
	"ciurma/tasks"
)

// A stage is a team that a test changes by hand, and a clock that it moves.
type stage struct {
	Dispatcher
	view team.View
	list team.TaskList
	now  time.Time
	last Plan
}

// newStage has an idle lead and idle teammates, all model-driven.
func newStage(teammates ...string) *stage {
	s := &stage{now: time.Unix(0, 0)}
	for _, name := range append([]string{team.Lead}, teammates...) {
		member := team.Member{Name: name, Spawn: name, Kind: team.Model, Phase: team.PhaseRunning}
		s.view.Members = append(s.view.Members, team.Presence{Member: member, State: team.Idle})
	}
	return s
}

func (s *stage) member(name string) *team.Presence {
	for i := range s.view.Members {
		if s.view.Members[i].Name == name {
			return &s.view.Members[i]
		}
	}
	panic("no member " + name)
}

func (s *stage) add(id, owner string, status tasks.Status) *team.Task {
	s.list.Tasks = append(s.list.Tasks, team.Task{Task: tasks.Task{ID: id, Subject: "job", Owner: owner, Status: status}})
	return &s.list.Tasks[len(s.list.Tasks)-1]
}

// look returns who is told what after some time, and puts the letters in their inboxes.
func (s *stage) look(after time.Duration) string {
	s.now = s.now.Add(after)
	s.last = s.Plan(s.view, s.list, s.now)
	var told []string
	for _, l := range s.last.Letters {
		told = append(told, l.To+": "+l.Text)
		s.member(l.To).Mail = append(s.member(l.To).Mail, team.Mail{Marks: l.Marks})
	}
	return strings.Join(told, "\n")
}

// lookWhenQuiet looks twice, as long apart as it takes to believe a quiet.
func (s *stage) lookWhenQuiet() string { return s.look(0) + s.look(quietFor) }

// answer has members take their mail and end a turn in the given state.
func (s *stage) answer(state team.State, names ...string) {
	for _, name := range names {
		m := s.member(name)
		m.Mail, m.State = nil, state
		if state == team.Failed {
			m.Activity.Failures++
		} else {
			m.Activity.Failures = 0
		}
	}
}

func TestATaskIsOfferedToOneIdleTeammateAtATimeAndOnceEach(t *testing.T) {
	s := newStage("alice", "bob")
	task := s.add("1", "", tasks.Pending)
	assert.Regexp(t, `^alice: Task 1 is ready[^:]*: job\n[^\n]*$`, s.look(0))
	assert.Empty(t, s.look(time.Minute), "the offer is on its way")
	s.answer(team.Working, "alice")
	assert.Empty(t, s.look(time.Minute), "alice is thinking")
	s.answer(team.Idle, "alice")
	assert.Contains(t, s.look(0), "bob: Task 1")
	s.answer(team.Idle, "bob")
	assert.Contains(t, s.lookWhenQuiet(), "team-lead: The team has gone quiet, with 0/1 tasks done.\nNo teammate took these ready tasks, so assign them: 1")
	s.answer(team.Idle, team.Lead)
	assert.Empty(t, s.lookWhenQuiet())

	task.Notes.Releases, task.Notes.ReleasedBy = 1, "alice"
	assert.Contains(t, s.look(0), "bob: Task 1", "a release starts the round again, without the one who gave it up")
}

func TestAnOfferMovesOnWhenItsTakerChoosesAnotherTask(t *testing.T) {
	s := newStage("alice", "bob")
	s.add("1", "", tasks.Pending)
	require.Contains(t, s.look(0), "alice: Task 1")
	s.answer(team.Working, "alice")
	s.add("2", "alice", tasks.InProgress)
	assert.Contains(t, s.look(0), "bob: Task 1")
}

func TestAnOfferWaitsForTheEndOfItsCreatorsTurn(t *testing.T) {
	s := newStage("alice")
	lead := s.member(team.Lead)
	lead.State, lead.Activity.Turn = team.Working, 4
	s.add("1", "", tasks.Pending).Notes = team.Notes{Creator: team.Lead, Turn: 4}
	assert.Empty(t, s.look(time.Minute))
	lead.Activity.Turn = 5
	assert.Contains(t, s.look(0), "alice: Task 1")
}

func TestWhatIsNotOffered(t *testing.T) {
	for name, change := range map[string]func(*stage, *team.Task){
		"a blocked task":              func(_ *stage, task *team.Task) { task.Blockers = []string{"9"} },
		"one whose files are out":     func(_ *stage, task *team.Task) { task.WaitsFor = &team.FileHolder{} },
		"one that failed":             func(_ *stage, task *team.Task) { task.Notes.Failure = "exit status 1" },
		"one with a command":          func(_ *stage, task *team.Task) { task.Notes.Run = true },
		"one with an owner":           func(_ *stage, task *team.Task) { task.Owner = team.Lead },
		"to a busy teammate":          func(s *stage, _ *team.Task) { s.member("alice").State = team.Working },
		"to a worker":                 func(s *stage, _ *team.Task) { s.member("alice").Kind = team.Worker },
		"to one with a task":          func(s *stage, _ *team.Task) { s.add("2", "alice", tasks.InProgress) },
		"to one that was interrupted": func(s *stage, _ *team.Task) { s.member("alice").Activity.Interrupted = true },
		"in a pause":                  func(s *stage, _ *team.Task) { s.view.Meta.Paused = "lunch" },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage("alice")
			change(s, s.add("1", "", tasks.Pending))
			assert.Empty(t, s.look(0))
		})
	}
}

func TestAnOwnerIsRemindedOnceAndThenTheLeadIsTold(t *testing.T) {
	s := newStage("alice", "bob")
	s.add("1", "alice", tasks.InProgress)
	s.member("bob").State = team.Working
	assert.Empty(t, s.lookWhenQuiet(), "alice may be waiting for bob")

	s.answer(team.Idle, "bob")
	assert.Empty(t, s.look(0))
	assert.Equal(t, quietFor, s.last.Again)
	assert.Regexp(t, "^alice: .* your task 1 is still open", s.look(quietFor))
	s.answer(team.Idle, "alice")
	assert.Regexp(t, "^team-lead: .*\nalice is idle with task 1 still open", s.lookWhenQuiet())
	s.answer(team.Idle, team.Lead)
	assert.Empty(t, s.lookWhenQuiet())
	assert.Zero(t, s.last.Again, "a quiet team sets no timer")
}

func TestAnInterruptIsNotUndone(t *testing.T) {
	s := newStage("alice")
	s.add("1", "alice", tasks.InProgress)
	s.member("alice").Activity.Interrupted = true
	s.member(team.Lead).Mail = []team.Mail{{Message: inbox.Message{From: "alice"}, Marks: team.Marks{Topic: team.TopicIdle, Quiet: true}}}
	assert.Empty(t, s.lookWhenQuiet())
}

func TestQuietNoticesWakeTheLeadOnlyWhenTheTeamIsQuiet(t *testing.T) {
	s := newStage("alice", "script")
	s.member("script").Kind, s.member("script").State = team.Command, team.Working
	s.member(team.Lead).Mail = []team.Mail{{Message: inbox.Message{ID: "n"}, Marks: team.Marks{Topic: team.TopicIdle, Quiet: true}}}
	s.member("alice").State = team.Working
	assert.Empty(t, s.lookWhenQuiet())
	s.answer(team.Idle, "alice")
	assert.Equal(t, "team-lead: The team has gone quiet.", s.lookWhenQuiet())
}

func TestWaitingForABlockerIsNoNewsUnlessTheLeadHasIt(t *testing.T) {
	s := newStage("alice", "script")
	s.member("script").Kind, s.member("script").State = team.Command, team.Working
	s.add("1", "script", tasks.InProgress)
	s.add("2", "alice", tasks.Pending).Blockers = []string{"1"}
	s.member(team.Lead).Mail = []team.Mail{{Message: inbox.Message{ID: "n", From: "alice"}, Marks: team.Marks{Topic: team.TopicIdle, Quiet: true, Waits: true}}}
	assert.Empty(t, s.lookWhenQuiet())
	s.list.Tasks[0].Owner = team.Lead
	assert.Equal(t, "team-lead: The team has gone quiet, with 0/2 tasks done.", s.lookWhenQuiet())
}

func TestOneMemberRetriesFirstAndTheWaitGrowsToAQuarterOfAnHour(t *testing.T) {
	s := newStage("alice", "bob", "carol")
	s.answer(team.Failed, "alice", "bob", "carol")
	require.Empty(t, s.look(0))

	var waits []time.Duration
	var scouts []string
	for range 9 {
		wait := s.outage.due.Sub(s.now)
		require.Empty(t, s.look(wait-time.Millisecond))
		s.look(time.Millisecond)
		require.Len(t, s.last.Letters, 1)
		require.True(t, s.last.Letters[0].Marks.Retries)
		waits, scouts = append(waits, wait), append(scouts, s.last.Letters[0].To)
		s.answer(team.Failed, s.last.Letters[0].To)
	}
	const m = time.Minute
	assert.Equal(t, []time.Duration{m / 4, m / 2, m, 2 * m, 4 * m, 8 * m, 15 * m, 15 * m, 15 * m}, waits)
	assert.Equal(t, []string{"alice", "bob", "carol", "alice"}, scouts[:4])

	s.answer(team.Idle, "carol")
	assert.Regexp(t, "^alice: .*\nbob: .*$", s.look(0), "carol got through, so the rest try at once")
	s.answer(team.Idle, "alice", "bob")
	s.look(0)
	assert.Zero(t, s.outage)
}

func TestMailRevivesAStoppedMemberOnce(t *testing.T) {
	s := newStage("alice")
	alice := s.member("alice")
	alice.Phase, alice.State = team.PhaseStopped, team.Stopped
	alice.Mail = []team.Mail{{Message: inbox.Message{ID: "left unread"}}}
	s.look(0)
	assert.Empty(t, s.last.Revive)

	alice.Mail = append(alice.Mail, team.Mail{Message: inbox.Message{ID: "new"}, Marks: team.Marks{Revives: true}})
	s.look(0)
	assert.Equal(t, []string{"alice"}, s.last.Revive)
	s.look(0)
	assert.Empty(t, s.last.Revive, "one that cannot start is not tried for ever")
}

func TestTheCapWarnsOnceAndThenPauses(t *testing.T) {
	s := newStage("alice")
	s.view.Meta.MaxTokens = 1000
	use := func(used team.Tokens) string {
		s.member("alice").Activity.Usage = map[string]team.Tokens{"c": used}
		return s.look(0)
	}
	assert.Empty(t, use(team.Tokens{Input: 799, CacheRead: 1e6}), "cache reads do not count")
	assert.Contains(t, use(team.Tokens{Input: 700, CacheWrite: 100}), "team-lead: The team has used 800 of its 1000 tokens")
	assert.Empty(t, use(team.Tokens{Input: 999}))
	assert.Empty(t, s.last.Pause)
	use(team.Tokens{Input: 999, Output: 1})
	assert.Contains(t, s.last.Pause, "1000 tokens")
}
