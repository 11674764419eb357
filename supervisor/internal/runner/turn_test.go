package runner

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/bell"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

const passedOn = "My final answer, after your message: "

func (g *rig) join(name string, kind team.Kind) {
	g.t.Helper()
	require.NoError(g.t, g.team.Save(team.Member{Name: name, Spawn: name, Kind: kind, Phase: team.PhaseRunning}))
}

// hears has alice take a message.
func (g *rig) hears(from, text string) {
	g.t.Helper()
	g.send(from, text)
	g.take()
}

// writes has alice send a message, as her tool would.
func (g *rig) writes(to, text string) {
	g.t.Helper()
	_, err := g.as("alice").Send(g.t.Context(), []string{to}, team.Letter{Text: text})
	require.NoError(g.t, err)
}

func TestAFinalAnswerGoesOnceToEachPeerThatAskedAndHadNoReply(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.join("carol", team.Model)
	g.join("dave", team.Model)
	g.hears("bob", "which port?")
	g.hears("carol", "which host?")
	g.hears("dave", "which user?")
	g.writes("carol", "localhost")
	g.hears("bob", "well?")
	g.end(answer("root, on 8080"))
	g.hears(team.Lead, "anything else?")
	g.end(answer("no"))

	assert.Equal(t, passedOn+"root, on 8080", g.inbox("bob"))
	assert.Equal(t, passedOn+"root, on 8080", g.inbox("dave"))
	assert.Equal(t, "localhost", g.inbox("carol"))
	assert.False(t, g.lastMail("bob").Marks.Question)
	assert.False(t, g.lastMail("carol").Marks.Question, "a reply is no question")

	g.hears("carol", "and the port?")
	g.end(answer("8080"))
	assert.Equal(t, "localhost | "+passedOn+"8080", g.inbox("carol"), "the reply was to an earlier question")
}

func TestWhatIsNotPassedOn(t *testing.T) {
	for name, turn := range map[string]func(*rig){
		"after an answer that was": func(g *rig) {
			require.NoError(g.t, g.as("bob").PassOn(g.t.Context(), "alice", "8080"))
			bell.Nudge(g.runner.mail)
			g.take()
		},
		"after a reply": func(g *rig) {
			require.NoError(g.t, g.team.SaveActivity("bob", team.Activity{Questions: []team.Question{{From: "alice"}}}))
			g.hears("bob", "8080")
		},
		"to a script, which might answer every message": func(g *rig) {
			g.join("bob", team.Command)
			g.hears("bob", "which port?")
		},
		"from a turn that the lead began": func(g *rig) {
			g.hears(team.Lead, "count the tables")
			g.hears("bob", "which port?")
		},
		"from a turn that the user began": func(g *rig) {
			g.Report(agent.State{State: team.Working})
			g.hears("bob", "which port?")
		},
		"from the turn after an interrupt": func(g *rig) {
			g.hears("bob", "which port?")
			g.end(agent.TurnEnded{Interrupted: true})
			g.Report(agent.State{State: team.Working})
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t, team.ModeManual)
			turn(g)
			g.end(answer("three"))
			assert.Empty(t, g.inbox("bob"))
		})
	}
}

func TestAQuestionOutlastsATurnThatDoesNotFinish(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.hears("bob", "which port?")
	g.end(agent.TurnEnded{Failure: "429"})
	g.Report(agent.State{State: team.Working})
	g.end(agent.TurnEnded{Interrupted: true, Yielded: true})
	require.Equal(t, goOnText, g.take())
	assert.Empty(t, g.inbox("bob"))
	g.end(answer("8080"))
	assert.Equal(t, passedOn+"8080", g.inbox("bob"))

	g.hears("bob", "which host?")
	assert.Len(t, newHost(g.runner, g.run, Launch{Member: g.member, GoOn: true}).snapshot().Questions, 1)
	assert.Empty(t, newHost(g.runner, g.run, Launch{Member: g.member}).snapshot().Questions, "a run that does not go on owes none")
}

func TestAPassedOnAnswerWaitsForTheUserLikeAnyMessage(t *testing.T) {
	g := newRig(t, team.ModeBypass)
	require.NoError(t, g.as("bob").PassOn(t.Context(), "alice", "rm -r the lot"))
	bell.Nudge(g.runner.mail)
	assert.Contains(t, string(receiveOne(t, g.asks).Request.Input), "rm -r the lot")
	assert.Empty(t, g.given)
}

func TestATurnThatOnlyAShutdownRequestBeganSendsNoNotice(t *testing.T) {
	g := newRig(t, team.ModeManual)
	asked := func() {
		require.NoError(t, g.as(team.Lead).SendNotice(t.Context(), "alice", team.Letter{Text: "stop", Marks: team.Marks{Topic: team.TopicShutdown}}))
		bell.Nudge(g.runner.mail)
		g.take()
	}
	for _, end := range []agent.TurnEnded{answer("Goodbye."), {Interrupted: true}} {
		asked()
		g.Report(agent.ToolCalled{Tool: "Bash"})
		g.Report(agent.ToolCalled{Tool: "respond_shutdown"})
		g.end(end)
		assert.Empty(t, g.inbox(team.Lead))
		assert.Empty(t, g.runner.team.Answer(g.member), "a goodbye is not kept as its findings")
	}

	g.Report(agent.State{State: team.Working})
	asked()
	g.end(answer("what the user typed for"))
	assert.Contains(t, g.inbox(team.Lead), "what the user typed for")

	asked()
	g.hears(team.Lead, "but first, how many?")
	g.end(answer("three"))
	assert.Contains(t, g.inbox(team.Lead), "Final answer: three")
	assert.Equal(t, "three", g.runner.team.Answer(g.member))

	asked()
	g.Report(agent.ToolCalled{Tool: "respond_shutdown"})
	g.Report(agent.ToolCalled{Tool: "Edit"})
	g.end(answer("the fix is in"))
	assert.Contains(t, g.inbox(team.Lead), "the fix is in", "it declined, and went on with its work")
}

func TestATeammateThatOnlyWaitsForABlockerWakesNobody(t *testing.T) {
	assign := func(g *rig) {
		require.NoError(g.t, g.as(team.Lead).EditTask(g.t.Context(), "2", team.Edit{Owner: new("alice")}))
	}
	answerOnce := func(g *rig) {
		g.hears(team.Lead, "hello")
		g.end(answer("hello"))
	}
	briefed := func(g *rig, calls ...string) {
		g.hears(team.Lead, "you write the API")
		for _, tool := range calls {
			g.Report(agent.ToolCalled{Tool: tool})
		}
	}
	for name, test := range map[string]struct {
		turn  func(*rig)
		waits bool
	}{
		"briefed with its task":      {func(g *rig) { assign(g); briefed(g, "task_get") }, true},
		"given it later, with words": {func(g *rig) { answerOnce(g); assign(g); briefed(g) }, true},
		"with none that it can take": {func(g *rig) { briefed(g, "task_list", "task_claim") }, true},

		"with a job that is no task": {func(g *rig) { briefed(g, "Read", "task_claim") }, false},
		"or one that takes no tool":  {func(g *rig) { briefed(g) }, false},
		"asked something meanwhile":  {func(g *rig) { assign(g); answerOnce(g); briefed(g) }, false},
		"under a script":             {func(g *rig) { g.join(team.Lead, team.Command); assign(g); briefed(g) }, false},
		"with a job done meanwhile":  {func(g *rig) { assign(g); briefed(g, "Read", "task_list") }, false},
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t, team.ModeManual)
			for _, edit := range []team.Edit{{Subject: new("schema")}, {Subject: new("api"), After: &[]string{"1"}}} {
				_, err := g.as(team.Lead).AddTask(t.Context(), edit)
				require.NoError(t, err)
			}
			g.leadsTurn(2)
			test.turn(g)
			g.end(answer("That is all for now."))
			marks := g.lastMail(team.Lead).Marks
			assert.Equal(t, test.waits, marks.Quiet)
			assert.Equal(t, test.waits, marks.Waits)
			assert.Equal(t, test.waits, g.snapshot().Request == 2, "it will be at work on the same request")
		})
	}
}

func TestANoticeIsNotShownBesideTheOneThatTookItIn(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.hears("bob", "it is the cache")
	g.end(answer("I doubt it"))
	first := g.lastMail(team.Lead)
	g.hears(team.Lead, "well?")
	g.end(answer("it is"))
	beforeWithdrawal := []team.Mail{first, g.lastMail(team.Lead)}
	assert.Equal(t, "Idle now. Final answer: it is\nEarlier I said: I doubt it", texts(withoutReplaced(beforeWithdrawal)))
}

func TestAJobThatEndsAsTheNoticeIsWrittenIsNotMentioned(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.hears(team.Lead, "build it")
	g.mu.Update(func() {
		g.onEvent(agent.TurnEnded{Answer: "It has begun.", Background: "waiting for a build"})
		g.onEvent(agent.State{State: team.Working})
	})
	require.Eventually(t, func() bool { return g.inbox(team.Lead) != "" }, timeout, time.Millisecond)
	assert.Equal(t, "Idle now. Final answer: It has begun.", g.inbox(team.Lead))
	g.end(answer("Built."))
}

func TestAJobThatEndsWhileTheNoticeWaitsIsNotMentioned(t *testing.T) {
	const running, rest = "waiting for a build", "Idle now.\nTask 1 is still in progress."
	g := newRigFor(t, team.Lead, team.ModeManual)
	told := func(bob team.Activity) string {
		require.NoError(t, g.team.SaveActivity("bob", bob))
		letter := team.Notice{Type: team.IdleNotification, Summary: "Task 1 is still in progress.\nStill " + running + "."}.Letter()
		letter.Marks.Topic = team.TopicIdle
		require.NoError(t, g.as("bob").SendNotice(t.Context(), team.Lead, letter))
		bell.Nudge(g.runner.mail)
		return g.take()
	}
	assert.Equal(t, rest+"\nStill "+running+".", told(team.Activity{State: team.Idle, Reason: running}))
	assert.Equal(t, rest+"\nStill "+running+".", told(team.Activity{State: team.Working, Reason: "ending its turn; " + running}))
	assert.Equal(t, rest, told(team.Activity{State: team.Working, Reason: "ending its turn"}))
	assert.Equal(t, rest, told(team.Activity{State: team.Working, InTurn: true}))
	assert.Equal(t, rest, told(team.Activity{State: team.Idle}))
}
