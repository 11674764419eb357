package agenttest

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/supervisor/internal/agent"
)

// A StandIn plays an agent's CLI, and the user in its pane. Write it from what
// the real program was seen to do, with none of the driver's types, and run its
// turns in a [Conversation].
type StandIn interface {
	// Prompt has the user submit a text.
	Prompt(text string)
	// Holds reports whether the CLI has accepted a text, and not yet sent it to the model.
	Holds(text string) bool
	// Switch has the user go on in another conversation, and leave this one as it is.
	Switch()
	// Clear has the user close or delete the conversation.
	Clear()
}

// A Transcriber is a StandIn whose CLI goes on with a conversation that it cannot write down.
type Transcriber interface {
	// FillDisk has the transcript's writes fail until free is called, and then makes up for them.
	FillDisk() (free func())
	// KeepNoTranscript has the CLI write none, as its user may ask.
	KeepNoTranscript()
}

// A StartStandIn starts a session of the driver, with a stand-in for its CLI.
type StartStandIn func(t *testing.T, spec agent.Spec, host *Host, model *Model) (agent.Session, StandIn)

// An ending is one way for a turn to end while the model holds its request.
type ending struct {
	name  string
	cause func(*modelRig, request)
	want  *agent.TurnEnded // nil if that depends on whether the CLI lets the turn run on
}

var endings = []ending{
	{"answered", func(_ *modelRig, held request) { held.reply <- Reply{Answer: "Done."} }, &agent.TurnEnded{Answer: "Done."}},
	{"failed", func(_ *modelRig, held request) { held.reply <- Reply{Failure: "overloaded"} }, &agent.TurnEnded{Failure: "overloaded"}},
	{"interrupted", func(r *modelRig, _ request) { r.interrupt() }, &agent.TurnEnded{Interrupted: true}},
	{"switched", func(r *modelRig, _ request) { r.leave(r.cli.Switch) }, nil},
	{"cleared", func(r *modelRig, _ request) { r.leave(r.cli.Clear) }, nil},
}

func modelClauses(t *testing.T, driver agent.Driver, start StartStandIn) {
	clause := func(name string, check func(*modelRig)) {
		t.Run(name, func(t *testing.T) { check(newModelRig(t, driver, start)) })
	}
	for _, e := range endings {
		clause("a turn ends once when "+e.name, func(r *modelRig) { r.turnEndsOnce(e) })
		clause("unread mail reaches the model once when "+e.name, func(r *modelRig) { r.unreadMailArrives(e) })
	}
	clause("a turn yields with no key, and mail sets it going again", (*modelRig).turnYields)
	clause("a turn that is to yield keeps its dialog", (*modelRig).yieldAnswersNoDialog)
	clause("no turn ends while idle", (*modelRig).noTurnEndsWhileIdle)
	clause("mail begins a turn, in order", (*modelRig).mailBeginsATurn)
	clause("mail that is not written down is not persisted, nor repeated", (*modelRig).unsavedMailStays)
	clause("with no transcript, mail is persisted once it is answered", (*modelRig).answerIsProofEnough)
	clause("another member's file is not edited", func(r *modelRig) { r.editIsRefused(OwnedFile, ErrOwned) })
	clause("a file that cannot be checked is not edited", func(r *modelRig) { r.editIsRefused(UncheckableFile, ErrDisk) })
	clause("a denial reaches the model", (*modelRig).denialReachesTheModel)
	clause("a request is withdrawn with its turn", (*modelRig).requestIsWithdrawn)
}

func (r *modelRig) turnEndsOnce(e ending) {
	e.cause(r, r.beginTurn())
	r.model.release()
	ended := r.awaitEnd()
	if e.want != nil {
		assert.Equal(r.t, *e.want, ended)
	}
	r.runTurn()
	assert.Len(r.t, Reported[agent.TurnEnded](r.host), 2)
}

func (r *modelRig) unreadMailArrives(e ending) {
	held := r.beginTurn()
	r.deliver("a")
	require.Eventually(r.t, func() bool { return r.cli.Holds(mailText("a")) }, testkit.Timeout, time.Millisecond, "the CLI is given the mail")
	e.cause(r, held)
	r.model.release()
	if r.awaitEnd().Failure != "" {
		r.runTurn() // mail may wait for the turn to be tried again
	}
	r.awaitPersisted("a")
	r.runTurn()
	assert.Equal(r.t, 1, r.model.timesSent(mailText("a")))
}

func (r *modelRig) yield(ctx context.Context) error {
	return r.session.(agent.Yielder).Yield(ctx, "Not now.")
}

func (r *modelRig) turnYields() {
	held, typed := r.beginTurn(), r.host.Typed()
	ctx, withdraw := context.WithCancel(r.t.Context())
	defer withdraw()
	require.NoError(r.t, r.yield(ctx))
	held.reply <- Reply{Edit: "/project/free.go"}
	assert.Equal(r.t, agent.TurnEnded{Interrupted: true, Yielded: true}, r.awaitEnd())
	assert.Equal(r.t, typed, r.host.Typed())

	withdraw()
	r.model.release()
	r.deliver("a")
	assert.False(r.t, r.awaitEnd().Interrupted)
}

func (r *modelRig) yieldAnswersNoDialog() {
	r.beginTurn().reply <- Reply{Edit: "/project/free.go"}
	ask := r.host.NextAsk()
	ctx, withdraw := context.WithTimeout(r.t.Context(), 50*time.Millisecond) // for one that waits until the dialog closes
	defer withdraw()
	require.NoError(r.t, r.yield(ctx))
	withdraw()
	ask.Decide <- agent.Decision{Reason: "not today"}
	assert.Contains(r.t, r.nextRequest().text, "not today")
}

func (r *modelRig) noTurnEndsWhileIdle() {
	r.interrupt()
	r.leave(r.cli.Clear)
	r.runTurn()
	assert.Len(r.t, Reported[agent.TurnEnded](r.host), 1)
}

func (r *modelRig) mailBeginsATurn() {
	r.deliver("a", "b")
	held := r.nextRequest()
	assert.Regexp(r.t, "(?s)"+mailText("a")+".*"+mailText("b"), held.text)
	assert.Len(r.t, agent.Refs(held.text), 2, "each is framed")
	r.host.Await(agent.MailSeen{IDs: []string{"a", "b"}})
	held.reply <- Reply{Answer: "Noted."}
	assert.Equal(r.t, agent.TurnEnded{Answer: "Noted."}, r.awaitEnd())
	r.awaitPersisted("b")
	assert.NotContains(r.t, r.host.Typed(), mailText("a"), "the keyboard is no way in")
}

func (r *modelRig) transcriber() Transcriber {
	cli, ok := r.cli.(Transcriber)
	if !ok {
		r.t.Skip("the CLI shows the model only what it has stored")
	}
	return cli
}

func (r *modelRig) answerIsProofEnough() {
	r.transcriber().KeepNoTranscript()
	r.deliver("a")
	held := r.nextRequest()
	r.host.Await(agent.MailSeen{IDs: []string{"a"}})
	held.reply <- Reply{Answer: "Noted."}
	r.awaitEnd()
	r.host.Await(agent.MailPersisted{IDs: []string{"a"}})
}

func (r *modelRig) unsavedMailStays() {
	free := r.transcriber().FillDisk()
	r.model.release()
	r.deliver("a")
	r.host.Await(agent.MailUnsaved{IDs: []string{"a"}})
	r.runTurn()
	assert.Empty(r.t, Reported[agent.MailPersisted](r.host))

	free()
	r.runTurn()
	r.awaitPersisted("a")
	assert.Equal(r.t, 1, r.model.timesSent(mailText("a")))
}

func (r *modelRig) editIsRefused(path string, why error) {
	r.beginTurn().reply <- Reply{Edit: path}
	select {
	case ask := <-r.host.asks:
		r.t.Errorf("the edit was put to the queue: %s", ask.Input)
	case next := <-r.model.requests:
		assert.Contains(r.t, next.text, why.Error())
	case <-time.After(testkit.Timeout):
		r.t.Error("the edit was never decided")
	}
}

func (r *modelRig) denialReachesTheModel() {
	r.beginTurn().reply <- Reply{Edit: "/project/free.go"}
	ask := r.host.NextAsk()
	assert.Equal(r.t, agent.Permission, ask.Kind)
	assert.Contains(r.t, string(ask.Input), "/project/free.go")
	assert.NotNil(r.t, ask.Effect, "a request says what it would do")
	ask.Decide <- agent.Decision{Reason: "not today"}
	assert.Contains(r.t, r.nextRequest().text, "not today")
}

func (r *modelRig) requestIsWithdrawn() {
	r.beginTurn().reply <- Reply{Edit: "/project/free.go"}
	ask := r.host.NextAsk()
	r.interrupt()
	Receive(r.t, ask.Withdrawn, "the request to be withdrawn")
	assert.True(r.t, r.awaitEnd().Interrupted)
}

// A modelRig is a session that is ready, between a fake host and a stand-in.
type modelRig struct {
	t       *testing.T
	host    *Host
	model   *Model
	session agent.Session
	cli     StandIn
}

func newModelRig(t *testing.T, driver agent.Driver, start StartStandIn) *modelRig {
	r := &modelRig{t: t, host: NewHost(t), model: newModel()}
	requireArrival(r.host, func(text string) bool { return r.model.timesSent(text) > 0 })
	r.session, r.cli = start(t, teammate(t, driver), r.host, r.model)
	r.host.Await(agent.Ready{})
	return r
}

// requireArrival makes it a fault to report a message persisted before its text has arrived.
func requireArrival(host *Host, arrived func(text string) bool) {
	host.OnReport = func(event agent.Event) {
		persisted, _ := event.(agent.MailPersisted)
		for _, id := range persisted.IDs {
			if !arrived(mailText(id)) {
				host.fault("mail %s was reported persisted before it arrived", id)
			}
		}
	}
}

// beginTurn has the user begin a turn, and returns its first request.
func (r *modelRig) beginTurn() request {
	r.t.Helper()
	r.cli.Prompt("Get to work.")
	r.host.Await(agent.State{State: team.Working})
	return r.nextRequest()
}

// runTurn has the user run a whole turn. After it, whatever the driver had to report of earlier ones is in.
func (r *modelRig) runTurn() {
	r.t.Helper()
	answer := answerTo(r.model.timesSent(question) + 1)
	r.model.release()
	r.cli.Prompt(question)
	r.host.skipTo("a turn to end with "+answer, func(event agent.Event) bool {
		ended, _ := event.(agent.TurnEnded)
		return strings.Contains(ended.Answer, answer)
	})
}

func (r *modelRig) nextRequest() request {
	r.t.Helper()
	return Receive(r.t, r.model.requests, "a request to the model")
}

func (r *modelRig) deliver(ids ...string) {
	r.t.Helper()
	require.NoError(r.t, r.session.Deliver(r.t.Context(), Mail(ids...)))
}

func (r *modelRig) interrupt() {
	r.t.Helper()
	require.NoError(r.t, r.session.Interrupt(r.t.Context()))
}

// leave has the user leave the conversation, and returns once the driver has noticed.
func (r *modelRig) leave(how func()) {
	r.t.Helper()
	how()
	r.host.eventsUpTo("another conversation", r.host.skipped, func(event agent.Event) bool {
		_, changed := event.(agent.ConversationChanged)
		return changed
	})
}

func (r *modelRig) awaitEnd() agent.TurnEnded {
	r.t.Helper()
	return Next[agent.TurnEnded](r.host)
}

func (r *modelRig) awaitPersisted(id string) {
	r.t.Helper()
	r.host.eventsUpTo("mail "+id+" to be persisted", 0, func(event agent.Event) bool {
		persisted, _ := event.(agent.MailPersisted)
		return slices.Contains(persisted.IDs, id)
	})
}
