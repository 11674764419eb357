package lead

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/roles"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/control"
)

func hookOn(event, command string) string {
	return "hooks:\n  " + event + ":\n    - hooks: [{type: command, command: " + command + "}]"
}

// writeRole writes one of the user's roles, and returns its file.
func (r *rig) writeRole(name, fields string) string {
	r.t.Helper()
	path := filepath.Join(r.Root, "agents", name+".md")
	require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(r.t, os.WriteFile(path, []byte("---\nname: "+name+"\ndescription: x\n"+fields+"\n---\n"), 0o600))
	return path
}

// spawnAs spawns a teammate that has its role's name, and returns the remarks.
func (r *rig) spawnAs(role, agent string) ([]string, error) {
	spawned, err := r.trySpawn(r.t.Context(), control.SpawnRequest{Name: role, Role: role, Agent: agent})
	return spawned.Remarks, err
}

func (r *rig) lastRole(name string) roles.Role {
	launches := r.launched(name)
	return launches[len(launches)-1].Role
}

func TestARolesHooksAreFixedAtTheStart(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.writeRole("edited", hookOn("PreToolUse", "first"))
		r.start()
		path := r.writeRole("edited", hookOn("PreToolUse", "second"))
		r.writeRole("newer", hookOn("Stop", "second"))
		r.writeRole("guarded", hookOn("PreToolUse", "second"))

		for _, name := range []string{"edited", "newer"} {
			remarks, err := r.spawnAs(name, "")
			require.NoError(t, err)
			assert.Equal(t, []string{"not applied from role " + name + ": hooks as edited since the team started (" + takeUpEdits + ")"}, remarks)
		}
		assert.Nil(t, r.lastRole("newer").Hooks)
		_, err := r.spawnAs("guarded", "")
		assert.ErrorContains(t, err, "hooks that are newer than the team do not run")

		require.NoError(t, os.Remove(path))
		r.runner("edited").exit(crash)
		r.wait(time.Minute)
		require.Len(t, r.launched("edited"), 2)
		for _, launch := range r.launched("edited") {
			assert.JSONEq(t, `"first"`, string(launch.Role.Hooks["PreToolUse"][0].Handlers[0]["command"]))
		}
	})
}

func TestASpawnSaysWhatOfItsRoleIsNotApplied(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.writeRole("plain", "tools: Read, Bash(*)\npermissionMode: plan\n"+hookOn("PreToolUse", "x"))
		r.writeRole("rich", "skills: a\nmaxTurns: 3\npermissionMode: auto\nautoCompactWindow: 200000\ntools: Bash(ls:*)")
		r.writeRole("lookout", "model: haiku\n"+hookOn("Stop", "x"))
		r.start()

		_, err := r.spawnAs("plain", "worker")
		assert.ErrorContains(t, err, "role plain has a PreToolUse hook, which only Claude Code runs")
		for _, c := range []struct{ role, agent, want string }{
			{"rich", "", "skills, maxTurns, the patterns in tools (it gets each whole tool, under your permission rules), " +
				"permissionMode auto (a role only narrows the mode), autoCompactWindow (only for Claude Code in-process)"},
			{"lookout", "worker", "hooks (only Claude Code runs them), its body, model, effort, permissionMode and mcpServers (a worker member has no model)"},
		} {
			remarks, err := r.spawnAs(c.role, c.agent)
			require.NoError(t, err)
			assert.Equal(t, []string{"not applied from role " + c.role + ": " + c.want}, remarks)
		}
		remarks, err := r.spawnAs("plain", "")
		require.NoError(t, err)
		assert.Empty(t, remarks)
	})
}

func TestASpawnSaysThatSettingsSwitchOffARolesHooks(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		fields := "tools: Bash\n" + hookOn("PreToolUse", "x")
		for i := range 30 {
			fields += fmt.Sprintf("\nkey%d: x", i)
		}
		r.writeRole("guarded", fields)
		r.config.Lead.Options.Settings = `{"disableAllHooks": true}`
		r.start()

		spawned, err := r.s.spawn(t.Context(), r.User(), control.SpawnRequest{Name: "ann", Role: "guarded", Words: []string{"--settings", "{}"}})
		require.NoError(t, err)
		require.Len(t, spawned.Remarks, 2)
		assert.Contains(t, spawned.Remarks[0], "hooks, with the PreToolUse guard (switched off by disableAllHooks in --settings), its limit on MCP tools")
		assert.Contains(t, spawned.Remarks[1], "no final answers")
	})
}

func TestASpawnNamesTheServersOfARoleThatSettingsKeepOut(t *testing.T) {
	const ours = `{"serverName": "team"}`
	for allowed, want := range map[string][]string{
		ours: {`not applied from role dba: the MCP server "db" (kept out by allowedMcpServers in --settings), the MCP server "wiki" (kept out by allowedMcpServers in --settings)`},
		ours + `, {"serverName": "db"}, {"serverName": "wiki"}`:                                            nil,
		`{"serverCommand": ["ciurma", "mcp"]}, {"serverCommand": ["serve", "-v"]}, {"serverName": "wiki"}`: nil,
		ours + `, {"serverName": "db"}, {"serverUrl": "https://*.example/*"}`:                              nil,
	} {
		t.Run(allowed, func(t *testing.T) {
			withRig(t, func(t *testing.T, r *rig) {
				r.writeRole("dba", "mcpServers: {db: {command: serve, args: [-v]}, wiki: {type: http, url: 'https://wiki.example/mcp'}}")
				r.config.Lead.Options.Settings = `{"allowedMcpServers": [` + allowed + "]}"
				r.start()
				remarks, err := r.spawnAs("dba", "")
				require.NoError(t, err)
				assert.Equal(t, want, remarks)
			})
		})
	}
}

func TestARoleThatARuleDeniesIsRefused(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.config.Lead.Options.Settings = `{"permissions": {"deny": ["Agent(Explore)"]}}`
		r.config.Lead.Options.Disallowed = []string{"Task(Plan)"}
		r.start()

		_, err := r.spawnAs("Explore", "")
		require.ErrorContains(t, err, "permissions.deny in --settings forbids the role Explore")
		_, err = r.spawnAs("Plan", "")
		require.ErrorContains(t, err, "--disallowedTools forbids the role Plan")
		_, err = r.spawnAs("general-purpose", "")
		assert.NoError(t, err)
	})
}

func TestAnApprovedPlanGoesOnWithinTheRolesMode(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.config.Lead.Options.Mode = team.ModeAuto
		r.start()
		for mode, want := range map[string]team.Mode{"manual": team.ModeManual, "plan": team.ModeAuto, "bypassPermissions": team.ModeAuto} {
			r.writeRole(mode, "permissionMode: "+mode)
			_, err := r.trySpawn(t.Context(), control.SpawnRequest{Name: mode, Role: mode, Plan: true})
			require.NoError(t, err)
			review := later(t, func() (agent.Decision, error) {
				return r.s.awaitReview(t.Context(), mode, agent.Request{Kind: agent.Plan})
			})
			require.NoError(t, r.s.answer(r.User(), r.s.approvals.List()[0].ID, agent.Decision{Allow: true}))
			assert.Equal(t, want, review.value().Mode, mode)
		}
	})
}
