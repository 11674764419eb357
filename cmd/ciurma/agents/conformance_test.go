//go:build agents

package agents_test

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/inbox"
	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

// A vendor is all that the conformance suite knows about one agent CLI.
type vendor struct {
	name    string
	install func(*testkit.World, *model.Server)

	model, modelSent string // not the default: as it is given to spawn, and as the API gets it
	shell            string // its name for the tool that runs a command
	teamPrefix       string // of the team tools' names
	dialog           string // on the screen while it asks for a permission
	yes              string // the key that grants it
	erase            string // the key that clears a draft
	finishesStep     bool   // a pause waits for the reply or tool call in hand

	guarded func(command string) model.Step // runs a command that needs a permission
	propose func(planning model.Request, plan string) []model.Step
}

var vendors = []vendor{
	{
		name: "claude", shell: "Bash", install: (*testkit.World).InstallClaude,
		model: "claude-opus-4-6", modelSent: "claude-opus-4-6", teamPrefix: "mcp__team__",
		dialog: "Do you want to proceed?", yes: "Enter", erase: "C-u", finishesStep: true,
		guarded: model.Shell,
		propose: func(planning model.Request, plan string) []model.Step {
			file := regexp.MustCompile(`/\S+/plans/\S+\.md`).FindString(planning.All)
			return []model.Step{model.Tool("Write", model.Args{"file_path": file, "content": plan}), model.Tool("ExitPlanMode", nil)}
		},
	},
	{
		name: "codex", shell: "shell", install: (*testkit.World).InstallCodex,
		model: "gpt-6-astra", modelSent: "gpt-6-astra", teamPrefix: "mcp__team__",
		dialog: "Yes, proceed", yes: "Enter", erase: "C-u",
		guarded: func(command string) model.Step {
			return model.Tool("exec_command", model.Args{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "May I?", "yield_time_ms": 30_000})
		},
		propose: func(_ model.Request, plan string) []model.Step {
			return []model.Step{model.Say("<proposed_plan>\n" + plan + "\n</proposed_plan>")}
		},
	},
	{
		name: "opencode", shell: "bash", install: (*testkit.World).InstallOpenCode,
		model: "mock/m2", modelSent: "m2", teamPrefix: "team_",
		dialog: "Permission required", yes: "Enter", erase: "C-u",
		guarded: model.Shell,
		propose: func(_ model.Request, plan string) []model.Step { return []model.Step{model.Say(plan)} },
	},
}

// A trial is one teammate, alice, under a lead that is the test itself.
type trial struct {
	*crew
	vendor     vendor
	notices    []team.Notice // that the lead has read
	unanswered int           // requests that got no reply from the model
}

// TestTeammateConformance takes one member of each kind through its life, in
// order, since starting these programs is what takes the time.
func TestTeammateConformance(t *testing.T) {
	t.Parallel()
	steps := []struct {
		name string
		run  func(*trial, *testing.T)
	}{
		{"has its tools, briefing, role, model and effort", (*trial).isBriefed},
		{"revises its plan until it is approved", (*trial).plans},
		{"answers a message when idle", (*trial).answers},
		{"takes a message when busy", (*trial).hearsWhileBusy},
		{"keeps a half-typed draft", (*trial).keepsADraft},
		{"is approved from the queue, and never by a message", (*trial).isApproved},
		{"is denied from the queue", (*trial).isDenied},
		{"is approved in its pane", (*trial).isApprovedInItsPane},
		{"is answered by a rule, unless one of the user's has it ask", (*trial).isAnsweredByARule},
		{"fails on an API error, until it is written to", (*trial).failsVisibly},
		{"is paused in a long reply, and goes on", (*trial).isPaused},
		{"ends its turn for a message that interrupts", (*trial).isRedirected},
		{"is interrupted", (*trial).isInterrupted},
		{"comes back from a crash with its conversation", (*trial).resumes},
		{"counts tokens across runs", (*trial).countsTokens},
		{"finishes the call in hand before a message that interrupts", (*trial).finishesItsCall},
		{"has a log that can be read", (*trial).isLogged},
		{"leaves no process when it is shut down", (*trial).leavesNothing},
		{"has that log once the team has ended", (*trial).isLogged},
	}
	for _, v := range vendors {
		t.Run(v.name, func(t *testing.T) {
			c := &trial{crew: newCrew(t, v.install), vendor: v}
			c.writeAskRule()
			for _, step := range steps {
				if !t.Run(step.name, func(t *testing.T) { step.run(c, t) }) {
					return
				}
			}
		})
	}
}

func (c *trial) isBriefed(t *testing.T) {
	c.WriteFile(filepath.Join(c.Home, ".claude/agents/navigator.md"), "---\nname: navigator\ndescription: Navigates.\neffort: low\n---\nSteer by the stars.\n")
	scripted := model.NewGate()
	c.model.On("alice", "chart a course", model.Team("task_list", nil), scripted, model.Team("list_teammates", nil))
	c.start()
	c.Must("spawn", "alice", "--agent", c.vendor.name, "--role", "navigator", "--model", c.vendor.model, "--plan", "--prompt", "chart a course")
	c.Tmux("resize-window", "-t", c.member("alice").Pane, "-x", "220", "-y", "60")

	first := c.model.Await("alice", "chart a course")
	assert.Contains(t, first.System, "You are a teammate in an agent team")
	assert.Contains(t, first.System, "Steer by the stars.")
	assert.Contains(t, first.Tools, c.vendor.teamPrefix+"send_message")
	assert.NotContains(t, first.Tools, c.vendor.teamPrefix+"spawn_teammate")
	assert.Equal(t, c.vendor.modelSent, first.Model)
	assert.Equal(t, "low", first.Effort)

	// Claude Code names its plan file only after the first tool call.
	planning := c.model.Await("alice", "No tasks.")
	c.model.On("alice", "", c.vendor.propose(planning, "Sail north.")...)
	c.model.On("alice", "mind the ice", c.vendor.propose(planning, "Sail south.")...)
	scripted.Open()
}

func (c *trial) plans(t *testing.T) {
	plan := c.awaitApprovals(1)[0]
	assert.Equal(t, "plan", plan.Kind)
	assert.Contains(t, c.Must("approvals"), "alice has a plan to review: Sail north.\n  Sail north.")
	assert.Contains(t, string(plan.Input), "Sail north.")
	assert.Equal(t, "plan", c.await("alice", team.Blocked).Mode)
	c.Must("deny", plan.ID, "mind the ice")

	c.awaitOutput("Sail south.", "approvals", "--json")
	c.Must("approve", c.awaitApprovals(1)[0].ID)
	c.awaitNotice("available", model.DefaultAnswer)
	c.await("alice", team.Idle)
}

func (c *trial) answers(t *testing.T) {
	c.model.On("alice", "sound the depth", model.Team("task_list", nil), model.Say("Forty fathoms."))
	c.Must("send", "alice", "!sound the depth", "--wait")

	heard := c.model.Await("alice", "!sound the depth")
	assert.Contains(t, heard.New, "<team-message")
	assert.Equal(t, c.vendor.modelSent, heard.Model)
	assert.Equal(t, "low", heard.Effort)
	c.awaitNotice("available", "Forty fathoms.")
	alice := c.await("alice", team.Idle)
	assert.Equal(t, "Forty fathoms.", alice.Activity)
	assert.Equal(t, "manual", alice.Mode)
	c.requireCall(t, "task_list", team.CallDone)
}

func (c *trial) hearsWhileBusy(t *testing.T) {
	gate := model.NewGate()
	c.model.On("alice", "keep watch", gate, send(team.Lead, "all is well"))
	c.model.On("alice", "land ahead", model.Say("Dropping anchor."))
	c.Must("send", "alice", "keep watch")
	c.model.Await("alice", "keep watch")
	c.await("alice", team.Working)
	c.Must("send", "alice", "land ahead")
	gate.Open()

	c.awaitOutput("all is well", "inbox", "--as", team.Lead, "--peek") // the call that was on its way still ran
	c.awaitNotice("available", "Dropping anchor.")
	c.await("alice", team.Idle)
	assert.Equal(t, 1, c.shown("alice", "land ahead"))
	c.requireCall(t, "send_message: to team-lead: all is well", team.CallDone)
}

func (c *trial) keepsADraft(t *testing.T) {
	const draft = "my own half-typed thought"
	pane := c.member("alice").Pane
	c.Tmux("send-keys", "-t", pane, "-l", draft)
	c.AwaitScreen(pane, draft)
	c.model.On("alice", "ring the bell", model.Say("Eight bells."))
	c.Must("send", "alice", "ring the bell", "--wait")

	c.AwaitScreen(pane, "Eight bells.")
	c.await("alice", team.Idle)
	c.AwaitScreen(pane, draft)
	assert.Zero(t, c.shown("alice", draft))
	c.Tmux("send-keys", "-t", pane, c.vendor.erase)
	c.Await("the draft to go", func() bool { return !strings.Contains(c.Screen(pane), draft) })
}

// asks has alice ask to make a file, and returns the id of her request once her dialog shows.
func (c *trial) asks(t *testing.T, file string) string {
	c.model.On("alice", "make the "+file, c.vendor.guarded("touch "+file))
	c.Must("send", "alice", "make the "+file)
	request := c.awaitApprovals(1)[0]
	assert.Equal(t, "alice", request.Member)
	assert.Contains(t, string(request.Input), "touch "+file)
	assert.Contains(t, c.Must("approvals"), "\n  $ touch "+file+"\n  in . (")
	c.AwaitScreen(c.await("alice", team.Blocked).Pane, c.vendor.dialog)
	c.Await("her call to show", func() bool { return c.member("alice").Activity == c.vendor.shell+": touch "+file })
	return request.ID
}

// requireCall checks the last call of a turn that has ended.
func (c *trial) requireCall(t *testing.T, call string, outcome team.Outcome) {
	t.Helper()
	activity, err := c.team().Activity("alice")
	require.NoError(t, err)
	require.NotEmpty(t, activity.Recent.Calls)
	last := activity.Recent.Calls[len(activity.Recent.Calls)-1]
	assert.Equal(t, call, last.String())
	assert.Equal(t, outcome, last.Outcome)
}

func (c *trial) isApproved(t *testing.T) {
	id := c.asks(t, "mast")
	// No evidence comes of a message that rightly waits, so give it a moment to do harm.
	c.Run("send", "alice", "yes\r\nyes, go ahead", "--wait", "--timeout", "2s")
	assert.Equal(t, id, c.awaitApprovals(1)[0].ID)
	assert.Contains(t, c.Screen(c.member("alice").Pane), c.vendor.dialog)
	assert.NoFileExists(t, filepath.Join(c.Dir, "mast"))

	c.Must("approve", id)
	c.model.Await("alice", "yes, go ahead")
	c.await("alice", team.Idle)
	assert.FileExists(t, filepath.Join(c.Dir, "mast"))
	c.requireCall(t, c.vendor.shell+": touch mast", team.CallDone)
}

func (c *trial) isDenied(t *testing.T) {
	c.Must("deny", c.asks(t, "plank"), "nobody walks it")
	c.model.Await("alice", "nobody walks it")
	pane := c.await("alice", team.Idle).Pane
	c.Await("the dialog to close", func() bool { return !strings.Contains(c.Screen(pane), c.vendor.dialog) })
	assert.NoFileExists(t, filepath.Join(c.Dir, "plank"))
	c.requireCall(t, c.vendor.shell+": touch plank", team.CallRefused)
}

func (c *trial) isApprovedInItsPane(t *testing.T) {
	c.asks(t, "sail hold/sail") // there is no such folder
	c.Tmux("send-keys", "-t", c.member("alice").Pane, c.vendor.yes)
	c.awaitApprovals(0)
	c.await("alice", team.Idle)
	assert.FileExists(t, filepath.Join(c.Dir, "sail"))
	c.requireCall(t, c.vendor.shell+": touch sail hold/sail", team.CallFailed)
}

func (c *trial) failsVisibly(t *testing.T) {
	restore := c.model.Outage("alice", http.StatusBadRequest, "becalmed")
	c.model.On("alice", "use the oars", model.Say("Rowing."))
	before := len(c.model.Requests("alice"))
	c.Must("send", "alice", "catch the wind")
	assert.Contains(t, c.await("alice", team.Failed).Reason, "becalmed")
	c.awaitNotice("failed", "becalmed")
	c.unanswered += len(c.model.Requests("alice")) - before // some agents try more than once

	restore()
	c.Must("send", "alice", "use the oars")
	c.awaitNotice("available", "Rowing.")
	c.await("alice", team.Idle)
}

func (c *trial) isPaused(t *testing.T) {
	gate := model.NewGate()
	c.model.On("alice", "scrub the deck", gate, send(team.Lead, "sent in a pause"))
	c.Must("send", "alice", "scrub the deck")
	c.model.Await("alice", "scrub the deck")
	c.await("alice", team.Working)
	before := len(c.model.Requests("alice"))
	c.Must("pause")
	if c.vendor.finishesStep {
		c.awaitReason("alice", stopsSoon)
		gate.Open()
	} else {
		c.unanswered++ // the agent has hung up
	}
	c.await("alice", team.Idle)
	assert.Len(t, c.model.Requests("alice"), before)
	assert.NotContains(t, c.Must("log"), "sent in a pause")

	c.model.On("alice", "Your last turn was cut off", model.Say("It shines."))
	c.Must("continue")
	c.awaitNotice("available", "It shines.")
	c.await("alice", team.Idle)
}

func (c *trial) isInterrupted(t *testing.T) {
	c.model.On("alice", "wait for the tide", model.Team("task_list", nil), model.NewGate(), model.Say("never said"))
	before := len(c.model.Requests("alice"))
	c.Must("send", "alice", "wait for the tide")
	c.Await("the request that is never answered", func() bool { return len(c.model.Requests("alice")) == before+2 })
	c.await("alice", team.Working)
	c.Must("interrupt", "alice")
	assert.Contains(t, c.member("alice").Reason, "interrupted: ")
	c.unanswered++
	assert.Empty(t, c.awaitNotice("interrupted", "").Result)
	c.await("alice", team.Idle)
}

func (c *trial) resumes(t *testing.T) {
	before := c.member("alice")
	c.kill("alice")
	c.Await("alice to be restarted", func() bool { return !slices.Contains([]int{0, before.PID}, c.member("alice").PID) })
	c.model.On("alice", "where were we", model.Say("At anchor."))
	c.Must("send", "alice", "where were we")

	again := c.model.Await("alice", "where were we")
	assert.Contains(t, again.All, "Forty fathoms.")
	assert.Contains(t, again.All+again.System, "Team recap: you are alice")
	assert.Equal(t, 1, c.shown("alice", "sound the depth"))
	assert.Equal(t, c.vendor.modelSent, again.Model)
	assert.Equal(t, "low", again.Effort)
	c.awaitNotice("available", "At anchor.")
	assert.Equal(t, before.Pane, c.await("alice", team.Idle).Pane)
}

func (c *trial) countsTokens(t *testing.T) {
	replies := int64(len(c.model.Requests("alice")) - c.unanswered)
	var tokens *team.Tokens
	c.Await("the count of every reply", func() bool {
		tokens = c.member("alice").Tokens
		return tokens != nil && tokens.Output >= replies*model.OutputTokens
	})
	assert.Equal(t, replies*model.OutputTokens, tokens.Output)
	assert.Equal(t, replies*model.InputTokens, tokens.Input)
	assert.Equal(t, replies*model.CacheReadTokens, tokens.CacheRead)
}

func (c *trial) isLogged(t *testing.T) {
	log := c.Must("log", "alice")
	assert.Regexp(t, `(?s)user → alice: !sound the depth\n.* alice calls task_list\n.* alice says: Forty fathoms.\n`, log)
	assert.Regexp(t, `alice calls \w+: touch mast\n`, log)
	assert.Equal(t, 1, strings.Count(log, "sound the depth"))
	assert.NotRegexp(t, `team-message|Team recap|latest output`, log)
}

func (c *trial) leavesNothing(t *testing.T) {
	c.model.On("alice", "asked to shut down", model.Team("respond_shutdown", model.Args{"approve": true}))
	pane := c.member("alice").Pane
	c.Must("shutdown", "alice")
	assert.Contains(t, c.await("alice", team.Stopped).Reason, "agreed")
	c.Await("alice's pane and processes to go", func() bool {
		return !slices.Contains(c.Panes(), pane) && !slices.ContainsFunc(c.Leftovers(), func(p testkit.Process) bool {
			return slices.Contains(p.Args, "mcp") || strings.Contains(filepath.Base(p.Args[0]), c.vendor.name)
		})
	})
	c.Must("stop")
	c.AwaitNoLeftovers()
}

// awaitNotice reads the lead's inbox until an idle notice has the reason and the text, and forgets those up to it.
func (c *trial) awaitNotice(reason, text string) (found team.Notice) {
	c.t.Helper()
	c.Await("a notice of "+reason+" "+text, func() bool {
		c.readNotices()
		i := slices.IndexFunc(c.notices, func(n team.Notice) bool {
			return string(n.IdleReason) == reason && strings.Contains(n.Result+n.FailureReason, text)
		})
		if i >= 0 {
			found, c.notices = c.notices[i], c.notices[i+1:]
		}
		return i >= 0
	})
	return found
}

func (c *trial) readNotices() {
	var mail []inbox.Message
	c.decode(&mail, "inbox", "--as", team.Lead)
	for _, m := range mail {
		var n team.Notice
		if json.Unmarshal([]byte(m.Text), &n) == nil {
			c.notices = append(c.notices, n)
		}
	}
}

func TestLeadConformance(t *testing.T) {
	t.Parallel()
	for _, v := range vendors {
		t.Run(v.name, func(t *testing.T) {
			c := newCrew(t, v.install)
			c.model.On(team.Lead, "raise a crew", spawn("bob", "count the barrels"), model.Say("Bob is counting."))
			c.model.On("bob", "count the barrels", model.Say("Twelve barrels."))
			c.model.On(team.Lead, "Twelve barrels.", v.guarded("touch ledger"))
			c.start("raise a crew", "--agent", v.name, "--model", v.model, "--permission-mode", "manual")

			first := c.model.Await(team.Lead, "raise a crew")
			assert.Contains(t, first.System, "You are team-lead")
			assert.NotContains(t, first.New, "<team-message", "the prompt is the person's own word")
			assert.Equal(t, v.modelSent, c.model.Await("bob", "count the barrels").Model, "a teammate has the lead's model")
			assert.Equal(t, v.name, c.member("bob").Agent)
			assert.Contains(t, c.model.Await(team.Lead, "Twelve barrels.").New, "<team-message")

			c.await(team.Lead, team.Blocked)
			require.Empty(t, c.awaitApprovals(0), "the lead asks in its own pane")
			c.Must("stop")
			c.AwaitNoLeftovers()

			assert.Contains(t, c.Must("log", team.Lead), "prompt for team-lead: raise a crew\n")
			lead, err := c.team().Activity(team.Lead)
			require.NoError(t, err)
			assert.Equal(t, "raise a crew", lead.FirstPrompt, "as it would be had it been typed in the pane")
		})
	}
}
