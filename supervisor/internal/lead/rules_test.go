package lead

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/effect"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/runner"
)

func (r *rig) toRun(script string) agent.Request {
	input, _ := json.Marshal(map[string]string{"command": script})
	return agent.Request{
		Kind: agent.Permission, Tool: "Bash", Input: input, Mode: team.ModeManual,
		Effect: &effect.Effect{Command: &effect.Command{Script: script, Dir: r.config.Meta.Dir}},
	}
}

func (r *rig) toEdit(file string) agent.Request {
	return agent.Request{
		Kind: agent.Permission, Tool: "Edit", Mode: team.ModeManual,
		Effect: &effect.Effect{Edits: []effect.Edit{{Op: effect.Replace, Path: filepath.Join(r.config.Meta.Dir, file)}}},
	}
}

// put puts a request in the queue, as a runner does.
func (r *rig) put(ctx context.Context, name string, request agent.Request) *call[agent.Decision] {
	return later(r.t, func() (agent.Decision, error) { return r.s.ask(ctx, runner.Ask{Member: name, Request: request}) })
}

// isAsked reports whether a request has to wait for the user, and withdraws it.
func (r *rig) isAsked(name string, request agent.Request) bool {
	ctx, withdraw := context.WithCancel(r.t.Context())
	asking := r.put(ctx, name, request)
	withdraw()
	return asking.error() != nil
}

func (r *rig) allow(rules ...string) control.Allowed {
	r.t.Helper()
	allowed, err := r.s.allow(r.t.Context(), r.User(), rules)
	require.NoError(r.t, err)
	return allowed
}

// switchTo has a member's runner report a mode, as when the user changes it in the pane.
func (r *rig) switchTo(name string, mode team.Mode) {
	r.runner(name).report(runner.Status{Up: true, Mode: mode})
}

func (r *rig) logged() string {
	var lines []string
	require.NoError(r.t, r.RecentHistory(1000).Read(func(e team.Event) { lines = append(lines, e.Text) }))
	return strings.Join(lines, "\n")
}

func TestARuleAnswersWaitingAndLaterRequestsUntilItIsTakenBack(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("alice")
		waiting := r.put(t.Context(), "alice", r.toRun("npm test"))
		r.put(t.Context(), "alice", r.toRun("npm test && touch x"))
		listed, err := r.s.listApprovals(t.Context(), r.User(), control.None{})
		require.NoError(t, err)
		assert.Equal(t, []string{"Bash(npm test *)"}, listed[0].Rules)

		assert.Len(t, r.allow("Bash(npm test:*)").Approved, 1)
		assert.True(t, waiting.value().Allow)
		assert.Len(t, r.s.approvals.List(), 1)
		assert.False(t, r.isAsked("alice", r.toRun("npm test -- a.js")))
		assert.Regexp(t, `(?s)user allowed Bash\(npm test \*\).*the rule Bash\(npm test \*\) approved .*alice.*npm test.*approved .*npm test -- a.js`, r.logged())

		_, err = r.s.disallow(t.Context(), r.User(), []string{"Edit"})
		require.ErrorContains(t, err, "has no rule Edit")
		_, err = r.s.disallow(t.Context(), r.User(), []string{"Bash(npm test *)"})
		require.NoError(t, err)
		assert.True(t, r.isAsked("alice", r.toRun("npm test")))
	})
}

func TestOnlyTheUserChangesTheRulesAndAMistakeAddsNone(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.allow("Edit")
		_, err := r.s.allow(t.Context(), r.As(team.Lead), []string{"Bash"})
		require.ErrorContains(t, err, "only the user")
		_, err = r.s.disallow(t.Context(), r.As(team.Lead), []string{"Edit"})
		require.ErrorContains(t, err, "only the user")
		_, err = r.s.allow(t.Context(), r.User(), []string{"Bash", "Bsah"})
		require.ErrorContains(t, err, "not a rule")

		rules, err := r.s.listRules(t.Context(), r.User(), control.None{})
		require.NoError(t, err)
		assert.Equal(t, []string{"Edit"}, rules)
	})
}

func TestARuleIsStoredNowhereSoAResumeNeedsItAgain(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.config.Allow = []string{"Bash(frobnicate)"}
		r.start()
		r.spawn("alice")
		assert.False(t, r.isAsked("alice", r.toRun("frobnicate")))
		r.stop(false)

		var files []string
		require.NoError(t, filepath.WalkDir(r.Root, func(path string, entry fs.DirEntry, err error) error {
			if info, _ := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() < 1<<20 {
				if data, _ := os.ReadFile(path); strings.Contains(string(data), "frobnicate") {
					files = append(files, entry.Name())
				}
			}
			return err
		}))
		assert.Equal(t, []string{"history.jsonl"}, files)

		r.config.Allow = nil
		r.resume()
		assert.True(t, r.isAsked("alice", r.toRun("frobnicate")))
	})
}

func TestNoRuleAnswersAnythingButATeammatesPermission(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("alice")
		r.allow("Bash")
		for _, kind := range []agent.RequestKind{agent.Plan, agent.Question, agent.BypassDelivery} {
			request := r.toRun("ls")
			request.Kind = kind
			assert.True(t, r.isAsked("alice", request), kind)
		}
		assert.True(t, r.isAsked(team.Lead, r.toRun("ls")))
		assert.True(t, r.isAsked("nobody", r.toRun("ls")))

		ofOlderRunner := r.toRun("ls")
		ofOlderRunner.Effect = nil
		assert.True(t, r.isAsked("alice", ofOlderRunner))
	})
}

func TestTheUsersOwnRulesWinAndAnEditOfThemOnlyAddsMore(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		require.NoError(t, os.Mkdir(filepath.Join(r.config.Meta.Dir, ".claude"), 0o700))
		r.writeInProject(".claude/settings.json", `{"permissions": {"ask": ["Bash(git push *)"]}}`)
		r.config.Lead.Options.Disallowed = []string{"Bash(git reset *)"}
		r.start()
		r.spawn("alice")
		r.writeInProject(".claude/settings.json", `{"permissions": {"deny": ["Bash(git clean *)"]}}`)
		r.put(t.Context(), "alice", r.toRun("git push"))

		assert.Contains(t, strings.Join(r.allow("Bash(git *)").Remarks, ""), "still waits, despite Bash(git *): a deny or ask rule stands: Bash(git push *)")
		assert.True(t, r.isAsked("alice", r.toRun("git clean")))
		assert.True(t, r.isAsked("alice", r.toRun("git reset")))
		request := r.toRun("git status")
		assert.False(t, r.isAsked("alice", request))
		request.AskedBy = "a hook has it asked"
		assert.True(t, r.isAsked("alice", request))
		assert.Contains(t, r.logged(), "a hook has it asked")
	})
}

func TestARuleLeavesAloneAnotherMembersFilesAndWhatConfiguresTheTeam(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.writeInProject("flag.json", `{}`)
		r.config.Lead.Options = team.Options{Settings: filepath.Join(r.config.Meta.Dir, "flag.json"), Args: []string{"--plugin-dir=plugin", "--add-dir=web"}}
		r.config.Env = append(r.config.Env, "CODEX_HOME="+filepath.Join(r.config.Meta.Dir, "codex"))
		r.start()
		r.spawn("alice")
		r.spawn("bob")
		r.put(t.Context(), "alice", r.toEdit("api/a.go"))
		files := []string{"api"}
		_, err := r.As("bob").Claim(t.Context(), r.Add("the API", team.Edit{Files: &files}))
		require.NoError(t, err)

		assert.Contains(t, strings.Join(r.allow("Edit").Remarks, ""), "belongs to bob")
		assert.False(t, r.isAsked("bob", r.toEdit("api/a.go")))
		assert.False(t, r.isAsked("bob", r.toEdit("web/a.js")), "a folder to work in configures nothing")
		for _, file := range []string{"flag.json", "plugin/hooks.json", "codex/config.toml"} {
			assert.True(t, r.isAsked("bob", r.toEdit(file)), file)
		}
	})
}

func TestARuleGoesNoFurtherThanARoleOrAPlanDoes(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.writeRole("reader", "tools: Read, Bash")
		r.writeRole("tester", "disallowedTools: Edit")
		r.start()
		r.allow("Bash", "Edit")
		for _, role := range []string{"reader", "tester"} {
			_, err := r.trySpawn(t.Context(), control.SpawnRequest{Name: role, Role: role})
			require.NoError(t, err)
			assert.True(t, r.isAsked(role, r.toEdit("a.go")), role)
			request := r.toRun("make")
			assert.False(t, r.isAsked(role, request), role)
			request.Mode = team.ModePlan
			assert.True(t, r.isAsked(role, request), role)
		}
	})
}

func TestTeammatesThatInheritedTheirModeFollowTheLeadForEdits(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("alice")
		waiting := r.put(t.Context(), "alice", r.toEdit("a.go"))
		r.switchTo(team.Lead, team.ModeAcceptEdits)
		assert.True(t, waiting.value().Allow)
		assert.False(t, r.isAsked("alice", r.toEdit("b.go")))
		assert.Contains(t, r.logged(), "the lead's mode acceptEdits approved")
		for _, request := range []agent.Request{r.toRun("ls"), r.toEdit("../a.go"), r.toEdit(".mcp.json")} {
			assert.True(t, r.isAsked("alice", request))
		}

		r.switchTo(team.Lead, team.ModeManual)
		require.NoError(t, r.SaveActivity(team.Lead, team.Activity{State: team.Idle, Mode: team.ModeAcceptEdits}))
		assert.True(t, r.isAsked("alice", r.toEdit("b.go")), "only the runner's word counts, and no file's")
	})
}

func TestATeammateThatPlansOrWasNarrowedDoesNotFollowTheLead(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.writeRole("careful", "permissionMode: default")
		r.start()
		for _, request := range []control.SpawnRequest{{Name: "planner"}, {Name: "switched"}, {Name: "named", PermissionMode: "manual"}, {Name: "cast", Role: "careful"}} {
			_, err := r.trySpawn(t.Context(), request)
			require.NoError(t, err)
		}
		_, err := r.s.spawn(t.Context(), r.User(), control.SpawnRequest{Name: "yours"})
		require.NoError(t, err)
		r.switchTo("switched", team.ModeAcceptEdits)
		r.switchTo("switched", team.ModeManual)
		r.switchTo(team.Lead, team.ModeAcceptEdits)

		request := r.toEdit("a.go")
		for _, name := range []string{"switched", "named", "cast", "yours"} {
			assert.True(t, r.isAsked(name, request), name)
		}
		assert.False(t, r.isAsked("planner", request))

		r.stop(false)
		r.resume()
		r.switchTo(team.Lead, team.ModeAcceptEdits)
		assert.True(t, r.isAsked("switched", request), "after a resume")
		assert.False(t, r.isAsked("planner", request))
		request.Mode = team.ModePlan
		assert.True(t, r.isAsked("planner", request))
	})
}
