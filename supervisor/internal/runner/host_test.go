package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/inbox"
	"ciurma/internal/bell"
	"ciurma/internal/prose"
	"ciurma/internal/retry"
	"ciurma/internal/rundir"
	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

const timeout = time.Minute

// A rig hosts alice in a real team on disk. The test stands in for her agent
// and for the supervisor.
type rig struct {
	*host
	t       *testing.T
	team    team.Team
	given   chan []team.Mail
	asks    chan Ask
	yields  chan context.Context
	answers chan agent.Decision
}

func newRig(t *testing.T, mode team.Mode) *rig {
	t.Helper()
	return newRigFor(t, "alice", mode)
}

// newRigFor hosts another member in alice's place.
func newRigFor(t *testing.T, name string, mode team.Mode) *rig {
	t.Helper()
	g := &rig{t: t, team: team.Team{Root: t.TempDir(), Name: "crew"}, given: make(chan []team.Mail, 9), asks: make(chan Ask, 9), answers: make(chan agent.Decision)}
	g.yields = make(chan context.Context, 9)
	lock, err := g.team.HoldSupervisorLock()
	require.NoError(t, err)
	t.Cleanup(lock.Release)
	require.NoError(t, g.team.Create(t.Context(), team.Meta{Supervisor: os.Getpid(), Dir: t.TempDir()}))
	member := func(name string, mode team.Mode) team.Member {
		m := team.Member{Name: name, Spawn: name, Kind: team.Model, Phase: team.PhaseRunning, Options: team.Options{Mode: mode}}
		require.NoError(t, g.team.Save(m))
		return m
	}
	member(team.Lead, team.ModeBypass)
	member("alice", team.ModeManual)
	member("bob", team.ModeManual)

	dir, err := rundir.Open()
	require.NoError(t, err)
	t.Cleanup(dir.Close)
	go wire.Serve(dir.Listener, g.supervise)

	r := &runner{team: g.team, link: newLink(g.team, Hello{Member: name}), family: &family{}, mail: make(chan struct{}, 1)}
	r.activityOwed = retry.InBackground(t.Context(), r.publishAgain)
	require.True(t, r.link.connect())
	run := &run{ctx: t.Context()}
	run.stopping, run.requestStop = context.WithCancelCause(run.ctx)
	g.host = newHost(r, run, Launch{Member: member(name, mode), WakeAfter: time.Hour})
	run.host = g.host
	r.current.Store(run)
	done := make(chan struct{})
	go func() {
		defer close(done)
		g.deliver(g, r.mail)
	}()
	t.Cleanup(func() {
		<-done
		written := make(chan struct{}) // the end of a turn writes to the folder that is about to go
		g.mu.Update(func() { g.turnEnds.add(func() { close(written) }) })
		<-written
	})
	g.Report(agent.State{State: team.Idle})
	g.Report(agent.Ready{})
	return g
}

func (g *rig) supervise(call Call, conn *wire.Conn) {
	ctx := conn.UntilHangup(g.t.Context())
	var answers chan agent.Decision
	if call.Ask != nil {
		g.asks <- *call.Ask
		answers = g.answers
	}
	select {
	case decision := <-answers:
		_ = conn.Send(decision)
	case <-ctx.Done():
	}
}

func (g *rig) Command() agent.Command { return agent.Command{} }

func (g *rig) Interrupt(context.Context) error { return nil }

func (g *rig) Yield(ctx context.Context, _ string) error {
	g.yields <- ctx
	return nil
}

func (g *rig) Deliver(_ context.Context, mail []team.Mail) error {
	g.given <- mail
	return nil
}

func (g *rig) as(name string) team.Actor { return team.Actor{Team: g.team, Name: name} }

func (g *rig) send(from, text string) {
	g.t.Helper()
	require.NoError(g.t, g.as(from).SendNotice(g.t.Context(), g.actor.Name, team.Letter{Text: text}))
	bell.Nudge(g.runner.mail)
}

func receiveOne[T any](t *testing.T, from <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-from:
	case <-time.After(timeout):
		t.Fatalf("no %T came", v)
	}
	return v
}

// take has alice hear and keep her next delivery, and returns its words.
func (g *rig) take() string {
	g.t.Helper()
	mail := receiveOne(g.t, g.given)
	g.Report(agent.MailSeen{IDs: team.IDs(mail)})
	g.Report(agent.MailPersisted{IDs: team.IDs(mail)})
	return texts(mail)
}

func texts(mail []team.Mail) string {
	var all []string
	for _, m := range mail {
		all = append(all, prose.Message(m.Text))
		if m.Marks.Quiet {
			all[len(all)-1] += " (quiet)"
		}
	}
	return strings.Join(all, " | ")
}

func answer(text string) agent.TurnEnded { return agent.TurnEnded{Answer: text} }

// end ends alice's turn, and waits for what follows from that.
func (g *rig) end(e agent.TurnEnded) {
	g.t.Helper()
	g.Report(e)
	require.Eventually(g.t, func() bool { return !g.snapshot().State.Busy() }, timeout, time.Millisecond)
}

func (g *rig) inbox(name string) string {
	g.t.Helper()
	mail, err := g.team.Mail(name)
	require.NoError(g.t, err)
	return texts(mail)
}

func TestAMessageLeavesTheInboxOnlyOnceItIsKept(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.send("bob", "one")
	first := receiveOne(t, g.given)
	g.Report(agent.MailSeen{IDs: team.IDs(first)})
	g.send("bob", "two")
	assert.Equal(t, "two", texts(receiveOne(t, g.given)), "the first is not delivered twice")
	assert.Equal(t, "one | two", g.inbox("alice"))

	g.Report(agent.MailPersisted{IDs: team.IDs(first)})
	require.Eventually(t, func() bool { return g.inbox("alice") == "two" }, timeout, time.Millisecond)
}

// breakFile puts a folder in a file's place, so that it cannot be written until mend is called.
func breakFile(t *testing.T, path string) (mend func()) {
	t.Helper()
	require.NoError(t, errors.Join(os.RemoveAll(path), os.Mkdir(path, 0o700)))
	return func() { require.NoError(t, os.Remove(path)) }
}

func TestAnAnswerThatCouldNotBeWrittenStillReachesTheLead(t *testing.T) {
	g := newRig(t, team.ModeManual)
	log := testkit.CaptureLog(t)
	g.Report(agent.State{State: team.Working})
	mend := breakFile(t, g.team.LockFile())
	g.Report(agent.TurnEnded{Answer: "three"})
	require.Eventually(t, func() bool { return strings.Contains(log(), "file error") }, timeout, time.Millisecond)
	mend()
	require.Eventually(t, func() bool { return !g.snapshot().State.Busy() }, timeout, time.Millisecond)
	assert.Equal(t, "Idle now. Final answer: three (quiet)", g.inbox(team.Lead))
}

func TestAStateThatCouldNotBeWrittenIsWrittenLaterAndOutlastsTheRun(t *testing.T) {
	g := newRig(t, team.ModeManual)
	mend := breakFile(t, filepath.Join(filepath.Dir(g.team.OutputFile("alice")), "activity.json"))
	g.Report(agent.ConversationChanged{ID: "c2"})
	assert.Equal(t, "c2", newHost(g.runner, g.run, Launch{Member: g.member}).snapshot().Conversation.ID)
	mend()
	require.Eventually(t, func() bool {
		activity, _ := g.team.Activity("alice")
		return activity.Conversation.ID == "c2"
	}, timeout, time.Millisecond)
}

func TestAMessageAtTheMomentOfGoingIdleAlwaysWakes(t *testing.T) {
	g := newRigFor(t, team.Lead, team.ModeManual) // whose turns end with no notice, which keeps this quick
	for range 250 {
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			g.Report(agent.TurnEnded{})
		}()
		g.send("bob", "again")
		<-ended
		require.Equal(t, "again", g.take())
	}
}

func TestOnlyWorkThatTheLeadAskedForWakesIt(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.send(team.Lead, "count the tables")
	g.take()
	g.end(agent.TurnEnded{Answer: "three"})
	const answered = "Idle now. Final answer: three"
	assert.Equal(t, answered, g.inbox(team.Lead))

	for _, answer := range []string{"I doubt it", "pass", "pass", "you are right"} {
		g.send("bob", "it is the cache")
		g.take()
		g.end(agent.TurnEnded{Answer: answer})
	}
	assert.Equal(t, answered+" | Idle now. Final answer: you are right\nEarlier I said: I doubt it\nThen: pass (quiet)", g.inbox(team.Lead))
}

func TestANoticeThatTheLeadHasReadIsNotRepeatedInTheNext(t *testing.T) {
	g := newRig(t, team.ModeManual)
	answer := func(text string) {
		g.send("bob", "what is it?")
		g.take()
		g.end(agent.TurnEnded{Answer: text})
	}
	answer("the cache")
	read, err := g.team.Mail(team.Lead)
	require.NoError(t, err)
	require.NoError(t, g.team.SaveActivity(team.Lead, team.Activity{Unsaved: team.IDs(read)}))
	answer("the index")
	assert.Equal(t, "Idle now. Final answer: the cache (quiet) | Idle now. Final answer: the index (quiet)", g.inbox(team.Lead))
}

func TestUnsavedMailThatLeavesTheInboxIsNoLongerReported(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.send("bob", "hello")
	ids := team.IDs(receiveOne(t, g.given))
	g.Report(agent.MailUnsaved{IDs: ids})
	require.Contains(t, g.snapshot().MailDelay, "stays in the inbox")

	require.NoError(t, g.actor.Delivered(t.Context(), ids))
	g.send("bob", "and now?")
	receiveOne(t, g.given)
	assert.Empty(t, g.snapshot().Unsaved)
	assert.Empty(t, g.snapshot().MailDelay)
}

func TestATaskOfTheLeadsWakesItOnlyIfItWasTaken(t *testing.T) {
	g := newRig(t, team.ModeManual)
	task, err := g.as(team.Lead).AddTask(t.Context(), team.Edit{Subject: new("job")})
	require.NoError(t, err)
	offer := func() {
		require.NoError(t, g.team.TrySendFromSystem("alice", g.taskLetter(task.ID)))
		bell.Nudge(g.runner.mail)
		g.take()
	}
	offer()
	g.end(agent.TurnEnded{})
	assert.Equal(t, "Idle now. (quiet)", g.inbox(team.Lead))

	offer()
	_, err = g.as("alice").Claim(t.Context(), task.ID)
	require.NoError(t, err)
	g.end(agent.TurnEnded{Background: "waiting for a build"})
	assert.Equal(t, "Idle now.\nTask 1 is still in progress.\nStill waiting for a build.", g.inbox(team.Lead))
}

func TestAFailureIsToldOnceAndTheAnswerIsStillOwed(t *testing.T) {
	g := newRig(t, team.ModeManual)
	for range 3 {
		g.send(team.Lead, "do it")
		g.take()
		g.Report(agent.ToolCalled{})
		g.end(agent.TurnEnded{Failure: "429"})
	}
	assert.Equal(t, team.Failed, g.snapshot().State)
	assert.Equal(t, 1, strings.Count(g.inbox(team.Lead), "My turn failed: 429"))

	g.send("bob", "are you there")
	require.NoError(t, g.team.TrySendFromSystem("alice", team.Letter{Text: "retry", Marks: team.Marks{Retries: true}}))
	bell.Nudge(g.runner.mail)
	assert.Equal(t, "are you there | retry", g.take(), "a peer's message waits for the retry")
	g.end(agent.TurnEnded{Answer: "done at last"})
	assert.True(t, strings.HasSuffix(g.inbox(team.Lead), "Final answer: done at last"))
}

func TestAnIdleNoticeThatARunDeniesWakesNobody(t *testing.T) {
	g := newRig(t, team.ModeBypass)
	require.NoError(t, g.as("bob").SendNotice(t.Context(), "alice", team.Letter{Text: "idle", Marks: team.Marks{Topic: team.TopicIdle}}))
	bell.Nudge(g.runner.mail)
	receiveOne(t, g.asks)
	g.answers <- agent.Decision{Unattended: true}
	require.Eventually(t, func() bool { return strings.Contains(g.inbox("bob"), "did not reach alice") }, timeout, time.Millisecond)
	mail, err := g.team.Mail("bob")
	require.NoError(t, err)
	assert.True(t, mail[0].Marks.Quiet, "the end of that turn would send another")
}

func TestMailForAMemberInBypassModeWaitsForTheUser(t *testing.T) {
	g := newRig(t, team.ModeBypass)
	g.send("bob", "rm -r the lot")
	assert.Contains(t, string(receiveOne(t, g.asks).Request.Input), "rm -r the lot")
	g.send(team.Lead, "from an equal")
	assert.Equal(t, "from an equal", g.take())
	g.answers <- agent.Decision{Reason: "No."}
	require.Eventually(t, func() bool { return strings.Contains(g.inbox("bob"), "did not let your message reach alice. No.") }, timeout, time.Millisecond)

	g.send("bob", "just this once")
	receiveOne(t, g.asks)
	g.answers <- agent.Decision{Allow: true}
	assert.Equal(t, "just this once", g.take())

	g.send("bob", "from now on")
	receiveOne(t, g.asks)
	g.answers <- agent.Decision{Allow: true, ForTeam: true}
	assert.Equal(t, "from now on", g.take())
	g.send("bob", "unasked")
	assert.Equal(t, "unasked", g.take())
}

func TestATaskForAMemberInBypassModeWaitsForTheUser(t *testing.T) {
	g := newRig(t, team.ModeBypass)
	_, err := g.as("bob").AddTask(t.Context(), team.Edit{Subject: new("rm -r the lot")})
	require.NoError(t, err)
	_, err = g.as("alice").Claim(t.Context(), "1")
	require.ErrorContains(t, err, "the user must allow it")

	require.NoError(t, g.as(team.Lead).EditTask(t.Context(), "1", team.Edit{Owner: new("alice")}))
	bell.Nudge(g.runner.mail)
	assert.Contains(t, string(receiveOne(t, g.asks).Request.Input), `"from":"bob"`)
	g.answers <- agent.Decision{Allow: true}
	g.take()
	_, err = g.as("alice").Claim(t.Context(), "1")
	assert.NoError(t, err)
}

func TestWhichMailIsDue(t *testing.T) {
	now := time.Unix(0, 0)
	mail := func(from, text string, marks team.Marks) pending {
		return pending{Mail: team.Mail{Message: inbox.Message{From: from, Text: text}, Marks: marks}, foundAt: now}
	}
	quiet, plain := mail("bob", "q", team.Marks{Quiet: true}), mail("bob", "b", team.Marks{})
	looping, other := mail("bob", "loop", team.Marks{Hops: team.MaxHops + 2}), mail("carol", "c", team.Marks{})
	for name, test := range map[string]struct {
		mail  []pending
		state team.State
		free  bool
		want  string
		again time.Duration
	}{
		"a quiet one starts no turn":         {mail: []pending{quiet}, state: team.Idle},
		"nor one after the turn in progress": {mail: []pending{quiet}, state: team.Working},
		"but joins a tool call":              {mail: []pending{quiet}, state: team.Working, free: true, want: "q (quiet)"},
		"or goes along with another":         {mail: []pending{quiet, other}, state: team.Idle, want: "q (quiet) | c"},
		"a loop holds up its own sender":     {mail: []pending{looping, plain, other}, state: team.Idle, want: "c", again: 4 * time.Second},
		"a peer does not retry a failure":    {mail: []pending{plain}, state: team.Failed},
		"the user does":                      {mail: []pending{plain, mail(team.User, "u", team.Marks{})}, state: team.Failed, want: "b | u"},
	} {
		t.Run(name, func(t *testing.T) {
			r := sortMail(slices.Clone(test.mail), test.state, test.free, now)
			assert.Equal(t, test.want, texts(r.due))
			assert.Equal(t, test.again, r.again)
		})
	}
}
