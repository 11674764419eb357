package claude

import (
	"cmp"
	"context"
	"encoding/base64"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

const notification = "<task-notification>\nIt has finished."

var withSubagent = hookCall{Event: "Stop", Answer: "It is looking.", Background: []backgroundTask{{"shell"}, {"subagent"}}}

func working(message string) string {
	return "working:msg=" + base64.StdEncoding.EncodeToString([]byte(message))
}

// startTurn returns a session in a turn.
func startTurn(t *testing.T, policy agent.Policy) *rig {
	t.Helper()
	r := startRig(t, agent.Spec{Policy: policy})
	r.play("idle", "working")
	if !policy.HooksOff {
		r.play("UserPromptSubmit")
	}
	return r
}

func (r *rig) shown() agent.State {
	states := agenttest.Reported[agent.State](r.host)
	return states[len(states)-1]
}

func (r *rig) ended() []agent.TurnEnded { return agenttest.Reported[agent.TurnEnded](r.host) }

func TestADialogNamesItsFileFromTheMembersFolder(t *testing.T) {
	r := startRig(t, agent.Spec{Member: team.Member{Dir: "/shop"}})
	r.play("idle", "blocked:kind=permission:msg="+base64.StdEncoding.EncodeToString([]byte("approve Update: /shop/src/cart.js")))
	assert.Equal(t, "permission: approve Update: src/cart.js", r.shown().Reason)
}

func TestBackgroundJobsKeepNoTurnGoing(t *testing.T) {
	for _, jobs := range []string{"1 shell", "2 shells, 1 monitor"} {
		r := startTurn(t, agent.Policy{})
		r.play(working("Check that the server is still running"), "PreToolUse", "Stop")
		require.Empty(t, r.ended())
		r.play(working(jobs + " still running"))
		reason := "running " + jobs + " in the background"
		assert.Equal(t, []agent.TurnEnded{{Answer: "said at 2", Background: reason}}, r.ended())
		assert.Equal(t, agent.State{State: team.Idle, Reason: reason}, r.shown())
		assert.True(t, r.idle())
		require.NoError(t, r.Interrupt(t.Context()))
		assert.Empty(t, r.host.Typed())
	}
}

func TestATurnLastsUntilItsSubagentsHaveReported(t *testing.T) {
	r := startTurn(t, agent.Policy{})
	r.hook(withSubagent)
	r.play("working")
	assert.Equal(t, agent.State{State: team.Working, Reason: "waiting for its subagents"}, r.shown())
	r.hook(hookCall{Event: "UserPromptSubmit", Prompt: notification})
	r.play("Stop", "done")
	assert.Equal(t, []agent.TurnEnded{{Answer: "It is looking.\n\nsaid at 0"}}, r.ended())
}

func TestASubagentsDialogBlocksTheMember(t *testing.T) {
	r := startTurn(t, agent.Policy{})
	r.hook(withSubagent)
	answered := make(chan hookReply)
	go func() { answered <- r.hook(hookCall{Event: "PermissionRequest", Tool: "Write", Subagent: "a1"}) }()
	ask := r.host.NextAsk()
	assert.Equal(t, team.Blocked, r.shown().State)
	ask.Decide <- agent.Decision{Allow: true}
	<-answered
	assert.Equal(t, team.Working, r.shown().State)
}

func TestInterruptPressesNoMoreKeysThanItNeeds(t *testing.T) {
	for name, test := range map[string]struct {
		before    []hookCall
		key, then string // the key that works, and the status that follows
		want      string
	}{
		"as a rule":                 {key: escape, then: "idle", want: escape},
		"in vim mode":               {key: ctrlC, then: "idle", want: escape + ctrlC},
		"with a subagent":           {before: []hookCall{{Event: "PreToolUse", Tool: "Agent"}}, key: stopSubagents, then: "done", want: escape + stopSubagents},
		"with a subagent, and idle": {before: []hookCall{withSubagent}, key: stopSubagents, then: "done", want: stopSubagents},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := startQuietTurn(t)
				for _, call := range test.before {
					r.hook(call)
				}
				r.host.OnType = func(keys string) {
					if keys == test.key {
						go r.play(test.then)
					}
				}
				require.NoError(t, r.Interrupt(t.Context()))
				require.NoError(t, r.Interrupt(t.Context()))
				assert.Equal(t, test.want, r.host.Typed())
				assert.Equal(t, []agent.TurnEnded{{Interrupted: true}}, r.ended())
			})
		})
	}
}

func TestAPromptThatFollowsAKey(t *testing.T) {
	for name, test := range map[string]struct {
		before hookCall
		prompt string
		runs   bool
	}{
		"queued mail has a turn of its own":   {hookCall{Event: "PreToolUse"}, agent.Frame(agenttest.Mail("a")), true},
		"word of a stopped subagent has none": {withSubagent, notification, false},
		"nor as older releases put it":        {withSubagent, `Background agent "wait" was stopped by the user.`, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := startTurn(t, agent.Policy{})
			r.hook(test.before)
			replies := make(chan hookReply, 3)
			r.host.OnType = func(string) {
				go func() {
					replies <- r.hook(hookCall{Event: "UserPromptSubmit", Prompt: test.prompt})
					if !test.runs {
						r.play("done")
					}
				}()
			}
			require.NoError(t, r.Interrupt(t.Context()))
			assert.Equal(t, test.runs, (<-replies).Stdout == nil)
			assert.Equal(t, []agent.TurnEnded{{Interrupted: true}}, r.ended())
		})
	}
}

func TestAContinuedConversationKeepsTheFirstModelThatItNames(t *testing.T) {
	r := startRig(t, agent.Spec{})
	r.hook(hookCall{Event: "SessionStart", Source: "resume"})
	r.hook(hookCall{Event: "PreToolUse", Model: "claude-opus-5"})
	r.hook(hookCall{Event: "PreToolUse", Model: "claude-haiku-5"})
	assert.Equal(t, []agent.SettingsChanged{{}, {Model: "claude-opus-5"}, {}}, agenttest.Reported[agent.SettingsChanged](r.host))
}

// startQuietTurn is startTurn for a test on a fake clock, where no file can be watched.
func startQuietTurn(t *testing.T) *rig {
	t.Helper()
	r := startRig(t, agent.Spec{})
	r.transcript.unfollow = func() {}
	r.play("idle", "working", "UserPromptSubmit")
	return r
}

func TestKeysDoNotPileUpForAFrozenSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startQuietTurn(t)
		require.NoError(t, r.Interrupt(t.Context()))
		require.ErrorIs(t, r.Interrupt(t.Context()), errFrozen)
		assert.Equal(t, escape+ctrlC, r.host.Typed())
	})
}

func TestInterruptsThatOverlapShareTheirKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startQuietTurn(t)
		for _, drawn := range []string{"", "a frame of the spinner", "another"} {
			go func() { assert.NoError(t, r.Interrupt(t.Context())) }()
			synctest.Wait()
			if drawn != "" {
				r.Output([]byte(drawn))
			}
		}
		r.play("idle")
		synctest.Wait()
		assert.Equal(t, escape, r.host.Typed())
	})
}

func TestWhichHooksEndATurnThatIsToYield(t *testing.T) {
	prompt := func(text string) hookCall { return hookCall{Event: "UserPromptSubmit", Prompt: text} }
	batch := hookCall{Event: "PostToolBatch"}
	for name, test := range map[string]struct {
		calls []hookCall
		stops bool // whether the last one does
	}{
		"the end of its tool calls": {[]hookCall{batch}, true},
		"or of a subagent's":        {[]hookCall{{Event: "PostToolBatch", Subagent: "a1"}}, true},
		"mail that was on its way":  {[]hookCall{prompt(agent.Frame(agenttest.Mail("a")))}, true},
		"word of a background job":  {[]hookCall{prompt(notification)}, true},
		"a scheduled prompt":        {[]hookCall{{Event: "Stop", Scheduled: []scheduledTask{{"poll"}}}, prompt("poll")}, true},
		"a loop of Stop hooks":      {[]hookCall{{Event: "Stop", SentBack: true}}, true},
		"not its answer":            {[]hookCall{{Event: "Stop"}}, false},
		"nor the user's own turn":   {[]hookCall{prompt("just this"), batch}, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := startTurn(t, agent.Policy{})
			ctx, withdraw := context.WithCancel(t.Context())
			defer withdraw()
			require.NoError(t, r.Yield(ctx, "Not now."))
			var reply hookReply
			for _, call := range test.calls {
				reply = r.hook(call)
			}
			assert.Equal(t, test.stops, reply.Stdout != nil && !*reply.Stdout.Continue)
			withdraw()
			assert.Zero(t, r.hook(batch))
			assert.Empty(t, r.host.Typed())
		})
	}
}

func TestWithHooksOffATurnYieldsToAKeyAndSaysSo(t *testing.T) {
	r := startTurn(t, agent.Policy{HooksOff: true})
	var screen sync.WaitGroup
	r.host.OnType = func(string) { screen.Go(func() { r.play("idle") }) }
	require.NoError(t, r.Yield(t.Context(), "Not now."))
	screen.Wait()
	assert.Equal(t, []agent.TurnEnded{{Interrupted: true, Yielded: true}}, r.ended())
	assert.Contains(t, r.needs(), "stopped with Esc")
	r.play("working")
	assert.Empty(t, r.needs())
}

func TestAPauseThatIsOverPressesNoMoreKeys(t *testing.T) {
	r := startTurn(t, agent.Policy{HooksOff: true})
	ctx, withdraw := context.WithCancel(t.Context())
	defer withdraw()
	r.host.OnType = func(string) { withdraw() }
	require.ErrorIs(t, r.Yield(ctx, "Not now."), context.Canceled)
	assert.Equal(t, escape, r.host.Typed())
}

func (r *rig) needs() string {
	reports := agenttest.Reported[agent.NeedsPrompt](r.host)
	return reports[len(reports)-1].Reason
}

func TestWorkThatAKeyEndedWaitsForTheUsersOwnPrompt(t *testing.T) {
	r := startTurn(t, agent.Policy{})
	r.play("idle")
	r.hook(hookCall{Event: "UserPromptSubmit", Prompt: agent.Frame(agenttest.Mail("a"))})
	r.play("Stop", "done")
	assert.Contains(t, r.needs(), "type in its pane")
	r.play("UserPromptSubmit")
	assert.Empty(t, r.needs())
}

func TestOnlyTheUsersChoiceOfModelIsReported(t *testing.T) {
	start := hookCall{Event: "SessionStart", Source: "startup", Model: "claude-sonnet-5"}
	served := func(model, effort string) hookCall {
		call := hookCall{Event: "PreToolUse", Model: model}
		call.Effort.Level = effort
		return call
	}
	switched := func(source, asked string) hookCall {
		return hookCall{Event: "PostModelSwitch", Source: source, AskedModel: asked, ToModel: "claude-opus-5"}
	}
	for name, test := range map[string]struct {
		flag, setting string
		then          hookCall
		model, effort string
	}{
		"its own":                  {flag: "sonnet", then: served("claude-sonnet-5", "low"), model: "claude-sonnet-5", effort: "low"},
		"a fallback for a turn":    {then: served("claude-haiku-5", "high"), model: "claude-sonnet-5"},
		"a fallback in compaction": {then: hookCall{Event: "SessionStart", Source: "compact", Model: "claude-haiku-5"}, model: "claude-sonnet-5"},
		"a fallback that lasts":    {then: switched("auto", ""), model: "claude-sonnet-5"},
		"/model":                   {then: switched("command", "opus"), model: "claude-opus-5"},
		"opusplan by /model":       {then: switched("command", "opusplan"), model: "opusplan"},
		"opusplan by a flag":       {flag: "opusplan", then: served("claude-opus-5", "low"), model: "opusplan", effort: "low"},
		"opusplan by a setting":    {setting: "opusplan", then: served("", ""), model: "opusplan"},
	} {
		t.Run(name, func(t *testing.T) {
			r := startRig(t, agent.Spec{Member: team.Member{Options: team.Options{Model: test.flag}}, Policy: agent.Policy{Model: test.setting}})
			r.hook(start)
			r.hook(test.then)
			reported := agenttest.Reported[agent.SettingsChanged](r.host)
			assert.Equal(t, test.model, cmp.Or(reported[1].Model, reported[0].Model))
			assert.Equal(t, test.effort, reported[1].Effort)
		})
	}
}

func TestARetryShowsUntilTheSpinnerIsBack(t *testing.T) {
	r := startTurn(t, agent.Policy{})
	for _, frame := range []struct{ drawn, reason string }{
		{"\r\x1b[22B● I am retrying the build, attempt 2.", ""},
		{"\r\x1b[1B✻ API error · retrying\x1b[24Gin 1s · attempt 1/10\x1b[K", "retrying: API error"},
		{"\r\x1b[2C\x1b[23B429\x1b[7Gslow down · retrying in 3s · attempt 3/10", "retrying: 429 slow down"},
		{"\r\x1b[26C\x1b[23B in\x1b[31G10s · attempt 5/10", "retrying: 429 slow down"},
		{"\r\x1b[30C\x1b[23B8", "retrying: 429 slow down"},
		{"\r\x1b[22B✢\x1b[3GElucidating… ", ""},
	} {
		r.Output([]byte(frame.drawn))
		assert.Equal(t, agent.State{State: team.Working, Reason: frame.reason}, r.shown(), frame.drawn)
	}
}

func TestAPauseThatNeedsAKeyGoesOnOnceTheQueueHasAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startTurn(t, agent.Policy{HooksOff: true})
		go r.hook(hookCall{Event: "PermissionRequest", Tool: "Write", Subagent: "a1"})
		ask := r.host.NextAsk()
		go func() { assert.NoError(t, r.Yield(t.Context(), "Not now.")) }()
		synctest.Wait()
		require.Empty(t, r.host.Typed())

		ask.Decide <- agent.Decision{Allow: true}
		synctest.Wait()
		assert.Equal(t, escape, r.host.Typed())
		r.play("idle")
		synctest.Wait()
	})
}
