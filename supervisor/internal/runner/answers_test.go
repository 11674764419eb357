package runner

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/inbox"
	"ciurma/internal/bell"
	"ciurma/internal/team"
)

// A wait is alice's answer to request 3 in the inbox of an idle lead, while bob works on it.
type wait struct {
	mail       []pending
	alice, bob team.Presence
	lead       team.State
	free       bool
	now        time.Time
}

func (w *wait) add(from string, marks team.Marks) {
	m := inbox.Message{From: from, Text: from, Timestamp: w.now.UTC().Format(time.RFC3339)}
	w.mail = append(w.mail, pending{Mail: team.Mail{Message: m, Marks: marks}, foundAt: w.now})
}

func (w *wait) sort() round {
	awaitOthers(w.mail, []team.Presence{w.alice, w.bob}, time.Minute)
	return sortMail(w.mail, w.lead, w.free, w.now)
}

func TestWhenAnAnswerWakesTheLead(t *testing.T) {
	const minute = time.Minute
	brief := []team.Mail{{Marks: team.Marks{Request: 3}}}
	state := func(s team.State) func(*wait) { return func(w *wait) { w.bob.State = s } }
	for name, test := range map[string]struct {
		change func(*wait)
		due    string
		again  time.Duration
	}{
		"not while another works":       {change: func(*wait) {}, again: minute},
		"or waits for the user":         {change: state(team.Blocked), again: minute},
		"or is still starting":          {change: func(w *wait) { w.bob.State, w.bob.Activity, w.bob.Mail = team.Starting, team.Activity{}, brief }, again: minute},
		"or is about to be woken":       {change: func(w *wait) { w.bob.State, w.bob.Activity, w.bob.Mail = team.Idle, team.Activity{}, brief }, again: minute},
		"or is yet to be told to go on": {change: func(w *wait) { w.bob.State, w.bob.Activity.CutOff = team.Idle, true }, again: minute},
		"or is writing its own":         {change: func(w *wait) { w.bob.Activity.InTurn = false }, again: minute},
		"or its sender goes on":         {change: func(w *wait) { w.bob.State, w.alice.Activity.InTurn = team.Idle, true }, again: minute},

		"once the other is idle":         {change: state(team.Idle), due: "alice"},
		"or has crashed":                 {change: state(team.Crashed), due: "alice"},
		"or has stopped":                 {change: state(team.Stopped), due: "alice"},
		"or is stopping":                 {change: state(team.Stopping), due: "alice"},
		"or has failed":                  {change: state(team.Failed), due: "alice"},
		"if it works on an older thing":  {change: func(w *wait) { w.bob.Activity.Request, w.bob.Mail = 1, brief }, due: "alice"},
		"or on nothing of the lead's":    {change: func(w *wait) { w.bob.Activity.Request = 0 }, due: "alice"},
		"or is a script, which has none": {change: func(w *wait) { w.bob.Kind = team.Command }, due: "alice"},

		"with the last answer": {change: func(w *wait) {
			w.alice.State, w.bob.Activity.InTurn = team.Idle, false
			w.add("bob", team.Marks{Topic: team.TopicIdle, Request: 3})
		}, due: "alice | bob"},
		"with a message":          {change: func(w *wait) { w.add("bob", team.Marks{}) }, due: "alice | bob"},
		"with a failure":          {change: func(w *wait) { w.add("carol", team.Marks{Topic: team.TopicIdle}) }, due: "alice | carol"},
		"with word of a stall":    {change: func(w *wait) { w.add(team.System, team.Marks{}) }, due: "alice | " + team.System},
		"with an interruption":    {change: func(w *wait) { w.lead = team.Working; w.add(team.User, team.Marks{Interrupts: true}) }, due: "alice | " + team.User},
		"not with a quiet notice": {change: func(w *wait) { w.add("carol", team.Marks{Quiet: true}) }, again: minute},

		"not after the lead's turn in progress": {change: func(w *wait) { w.lead = team.Working }, again: minute},
		"but with its next tool call":           {change: func(w *wait) { w.lead, w.free = team.Working, true }, due: "alice"},

		"not a second early": {change: func(w *wait) { w.now = w.now.Add(minute - time.Second) }, again: time.Second},
		"after wakeAfter":    {change: func(w *wait) { w.now = w.now.Add(minute) }, due: "alice"},
		"which a later answer does not put off": {change: func(w *wait) {
			w.now = w.now.Add(minute / 2)
			w.add("carol", team.Marks{Topic: team.TopicIdle, Request: 3})
		}, again: minute / 2},
		"nor a restart": {change: func(w *wait) {
			w.now = w.now.Add(minute)
			w.mail[0].foundAt = w.now
		}, due: "alice"},
		"nor a clock that was put back": {change: func(w *wait) { w.mail[0].Timestamp = "2999-01-01T00:00:00.000Z" }, again: minute},
	} {
		t.Run(name, func(t *testing.T) {
			teammate := func(name string, inTurn bool) team.Presence {
				return team.Presence{Member: team.Member{Name: name, Kind: team.Model}, State: team.Working, Activity: team.Activity{Request: 3, InTurn: inTurn}}
			}
			w := &wait{alice: teammate("alice", false), bob: teammate("bob", true), lead: team.Idle, now: time.Unix(0, 0)}
			w.add("alice", team.Marks{Topic: team.TopicIdle, Request: 3})
			test.change(w)
			r := w.sort()
			assert.Equal(t, test.due, texts(r.due))
			assert.Equal(t, test.again, r.again)
			assert.Equal(t, test.due == "", r.delayReason != "", r.delayReason)
		})
	}
}

// leadsTurn makes the lead's present turn the nth.
func (g *rig) leadsTurn(n int) {
	g.t.Helper()
	require.NoError(g.t, g.team.SaveActivity(team.Lead, team.Activity{Turn: n}))
}

// lastMail returns the newest message in an inbox.
func (g *rig) lastMail(name string) team.Mail {
	g.t.Helper()
	mail, err := g.team.Mail(name)
	require.NoError(g.t, err)
	require.NotEmpty(g.t, mail)
	return mail[len(mail)-1]
}

func (g *rig) taskLetter(id string) team.Letter {
	g.t.Helper()
	task, err := g.team.Task(id)
	require.NoError(g.t, err)
	return task.Letter("Task %s is ready", "")
}

func TestAnAnswerIsToTheRequestThatSetItsSenderToWork(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.leadsTurn(3)
	task, err := g.as(team.Lead).AddTask(t.Context(), team.Edit{Subject: new("job")})
	require.NoError(t, err)
	g.leadsTurn(4)
	g.send(team.Lead, "count the tables")
	g.take()
	g.leadsTurn(5)
	g.send(team.Lead, "and the views")
	g.take()
	g.end(answer("three"))
	assert.Equal(t, 4, g.lastMail(team.Lead).Marks.Request)
	assert.Zero(t, g.snapshot().Request)

	require.NoError(t, g.team.TrySendFromSystem("alice", g.taskLetter(task.ID)))
	bell.Nudge(g.runner.mail)
	g.take()
	assert.Equal(t, 3, g.snapshot().Request, "a task is part of the request that made it")
}

// worksOn puts a teammate in its first turn, on a request.
func (g *rig) worksOn(name string, request int) {
	g.t.Helper()
	alive, err := g.team.HoldRunnerLock(name)
	require.NoError(g.t, err)
	g.t.Cleanup(alive.Release)
	require.NoError(g.t, g.team.SaveActivity(name, team.Activity{State: team.Working, Turn: 1, InTurn: true, Request: request}))
}

// finalAnswer sends the lead a teammate's answer to a request.
func (g *rig) finalAnswer(from string, request int, text string) {
	g.t.Helper()
	require.NoError(g.t, g.as(from).SendNotice(g.t.Context(), team.Lead, team.Letter{Text: text, Marks: team.Marks{Topic: team.TopicIdle, Request: request}}))
	bell.Nudge(g.runner.mail)
}

func TestAnAnswerWaitsOnDiskUntilNobodyIsAtWork(t *testing.T) {
	g := newRigFor(t, team.Lead, team.ModeManual)
	g.worksOn("bob", 3)
	g.finalAnswer("alice", 3, "three")
	g.awaitDelay("the answer of alice waits for bob to finish, so that they wake it once")
	assert.Empty(t, g.given)
	assert.Equal(t, "three", g.inbox(team.Lead))

	require.NoError(t, g.team.SaveActivity("bob", team.Activity{State: team.Idle}))
	assert.Equal(t, "three", g.take(), "though nobody rang for the lead")
	g.awaitDelay("")
}

func TestAWaitingAnswerDoesNotHurryTheLeadsTaskPastAResultThatIsDue(t *testing.T) {
	g := newRigFor(t, team.Lead, team.ModeManual)
	g.worksOn("bob", 3)
	g.finalAnswer("alice", 3, "three")
	g.completeTask("bob", team.Lead)
	bell.Nudge(g.runner.mail)
	g.awaitDelay("the answer of alice waits for bob to finish, so that they wake it once; task 2 waits a moment for the result of task 1")
	assert.Empty(t, g.given)

	require.NoError(t, g.as("bob").SettleResults(t.Context(), 1, "four"))
	bell.Nudge(g.runner.mail)
	assert.Contains(t, g.take(), "three | Your task 2 is ready now: second\nresult of task 1, from bob:\n> four")
}
