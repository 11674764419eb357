package claude

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

const (
	userFile    = "home/.claude/settings.json"
	projectFile = "project/.claude/settings.json"
	roleFile    = "project/.claude/agents/rev.md"
	managedFile = "etc/managed-settings.json"
	dropInFile  = "etc/managed-settings.d/10.json"
	serversFile = "etc/managed-mcp.json"
)

type settingsFiles = map[string]string

// policyFrom reads the policy of a member in a folder that is not trusted. Paths in it are relative.
func policyFrom(t *testing.T, files settingsFiles, o team.Options, env ...string) agent.Policy {
	t.Helper()
	top := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(top, name), []byte(text), 0o600))
	}
	s, err := settings.Load(settings.Sources{Dir: top + "/project", Managed: top + "/etc", Env: append(env, "HOME="+top+"/home")})
	require.NoError(t, err)
	p := Driver{}.ReadPolicy(s, team.Member{Options: o})
	for i, loss := range p.Losses {
		p.Losses[i] = strings.ReplaceAll(loss, top+"/", "")
	}
	return p
}

func TestASettingThatDisablesAPartIsNamedWithItsFile(t *testing.T) {
	role := func(field string) string { return "---\nname: rev\ndescription: d\n" + field + "\n---\n" }
	hooksOff, toolsOff := agent.Policy{HooksOff: true}, agent.Policy{ToolsOff: true}
	for _, test := range []struct {
		files   settingsFiles
		options team.Options
		want    agent.Policy
		loss    string // how the one loss begins
	}{
		{files: settingsFiles{dropInFile: `{"allowManagedHooksOnly": true}`}, want: hooksOff, loss: "allowManagedHooksOnly in " + dropInFile},
		{files: settingsFiles{managedFile: `{"allowManagedHooksOnly": true}`, dropInFile: `{"allowManagedHooksOnly": false}`}},
		{files: settingsFiles{userFile: `{"allowManagedHooksOnly": true}`}},
		{files: settingsFiles{managedFile: `{"strictPluginOnlyCustomization": ["hooks"]}`}, want: hooksOff, loss: "strictPluginOnlyCustomization in " + managedFile},
		{files: settingsFiles{projectFile: `{"disableAllHooks": true}`}, want: hooksOff, loss: "disableAllHooks in " + projectFile},
		{files: settingsFiles{userFile: `{"disableAllHooks": true}`}, options: team.Options{Sources: []string{"project"}}},
		{options: team.Options{Settings: `{"disableAllHooks": true}`}, want: hooksOff, loss: "disableAllHooks in --settings"},
		{options: team.Options{LeadSettings: `{"disableAllHooks": true}`, Settings: "{}"}, want: hooksOff, loss: "disableAllHooks in --settings"},
		{options: team.Options{LeadSettings: `{"disableAllHooks": true}`, Settings: `{"disableAllHooks": false}`}},

		{files: settingsFiles{managedFile: `{"allowedMcpServers": []}`}, want: toolsOff, loss: "allowedMcpServers in " + managedFile},
		{files: settingsFiles{managedFile: `{"allowedMcpServers": []}`, userFile: `{"allowedMcpServers": [{"serverName": "team"}]}`}},
		{
			files: settingsFiles{managedFile: `{"allowedMcpServers": [], "allowManagedMcpServersOnly": true}`, userFile: `{"allowedMcpServers": [{"serverName": "team"}]}`},
			want:  toolsOff, loss: "allowedMcpServers in " + managedFile,
		},
		{files: settingsFiles{userFile: `{"allowedMcpServers": [{"serverName": "team"}, {"serverCommand": ["x"]}]}`}, want: toolsOff, loss: "allowedMcpServers in " + userFile},
		{files: settingsFiles{managedFile: `{"allowedMcpServers": [{"serverCommand": ["ciurma", "mcp"]}]}`}, want: agent.Policy{ToolsByName: true}},
		{files: settingsFiles{userFile: `{"deniedMcpServers": [{"serverName": "team"}]}`}, want: toolsOff, loss: "deniedMcpServers in " + userFile},
		{files: settingsFiles{managedFile: `{"deniedMcpServers": [{"serverCommand": ["/usr/bin/ciurma", "mcp"]}]}`}, want: toolsOff, loss: "deniedMcpServers in " + managedFile},
		{files: settingsFiles{serversFile: `{"mcpServers": {}}`}, want: agent.Policy{ToolsOff: true, NoMCPFlag: true}, loss: serversFile},
		{files: settingsFiles{serversFile: `{"mcpServers": {"team": {"command": "ciurma", "args": ["mcp"]}}}`}, want: agent.Policy{NoMCPFlag: true}},
		{files: settingsFiles{managedFile: `{"disableSideloadFlags": true}`}, want: agent.Policy{ToolsOff: true, NoMCPFlag: true}, loss: "disableSideloadFlags in " + managedFile},

		{files: settingsFiles{userFile: `{"permissions": {"deny": ["mcp__*"]}}`}, loss: "permissions.deny in " + userFile + " leaves out"},
		{files: settingsFiles{userFile: `{"permissions": {"deny": ["mcp__team__spawn_teammate"]}}`}, loss: "permissions.deny in " + userFile + " takes away some"},
		{files: settingsFiles{userFile: `{"permissions": {"deny": ["mcp__teamcity__*", "Bash(*)", "mcp__*__delete"]}}`}},
		{options: team.Options{Disallowed: []string{"mcp__*"}}, loss: "the disallowed tool mcp__*"},
		{files: settingsFiles{userFile: `{"permissions": {"ask": ["mcp__team"]}}`}, want: agent.Policy{ToolsAsk: true}, loss: "permissions.ask in " + userFile},
		{files: settingsFiles{managedFile: `{"allowManagedPermissionRulesOnly": true}`}, want: agent.Policy{ToolsAsk: true}, loss: "allowManagedPermissionRulesOnly in " + managedFile},
		{files: settingsFiles{managedFile: `{"allowManagedPermissionRulesOnly": true, "permissions": {"allow": ["mcp__team__*"]}}`, userFile: `{"permissions": {"deny": ["mcp__*"]}}`}},

		{files: settingsFiles{userFile: `{"agent": "rev"}`, roleFile: role("tools: Read, mcp__*")}, loss: "agent in " + userFile + " names the role rev, whose file " + roleFile},
		{files: settingsFiles{roleFile: role("disallowedTools: mcp__*")}, options: team.Options{Args: []string{"--agent=rev"}}, loss: "--agent names the role rev"},
		{files: settingsFiles{userFile: `{"agent": "rev"}`, roleFile: role("tools: Read, mcp__team")}},
		{files: settingsFiles{userFile: `{"agent": "rev"}`, roleFile: role("model: haiku")}},

		{files: settingsFiles{userFile: `{"crossSessionInbound": "hold"}`, projectFile: `{"crossSessionInbound": "accept"}`}, want: agent.Policy{Inbound: "hold"}, loss: "crossSessionInbound in " + userFile},
		{files: settingsFiles{managedFile: `{"crossSessionInbound": "deny"}`}, want: agent.Policy{Inbound: "refuse"}, loss: "crossSessionInbound in " + managedFile},
		{
			files:   settingsFiles{managedFile: `{"permissions": {"disableBypassPermissionsMode": "disable"}}`},
			options: team.Options{Mode: team.ModeBypass}, loss: "permissions.disableBypassPermissionsMode in " + managedFile,
		},
	} {
		got := policyFrom(t, test.files, test.options)
		if test.loss != "" && assert.Len(t, got.Losses, 1, test) {
			assert.Regexp(t, `^\Q`+test.loss, got.Losses[0])
			got.Losses = nil
		}
		assert.Equal(t, test.want, got, test)
	}
}

func TestAMemberThatNoMessageCouldReachIsRefused(t *testing.T) {
	noHooks := settingsFiles{userFile: `{"disableAllHooks": true}`}
	for cause, p := range map[string]agent.Policy{
		"allowManagedHooksOnly .* allowedMcpServers":          policyFrom(t, settingsFiles{managedFile: `{"allowManagedHooksOnly": true, "allowedMcpServers": []}`}, team.Options{}),
		"CLAUDE_CODE_SAFE_MODE in the environment":            policyFrom(t, nil, team.Options{}, "CLAUDE_CODE_SAFE_MODE=true"),
		"env.CLAUDE_CODE_SIMPLE in .*" + userFile:             policyFrom(t, settingsFiles{userFile: `{"env": {"CLAUDE_CODE_SIMPLE": 1}}`}, team.Options{}),
		"disableAllHooks .* CLAUDE_CODE_MCP_ALLOWLIST_ENV in": policyFrom(t, noHooks, team.Options{}, "CLAUDE_CODE_MCP_ALLOWLIST_ENV=1"),
	} {
		assert.Regexp(t, cause, p.Refusal)
	}
	assert.NoError(t, policyFrom(t, noHooks, team.Options{}, "CLAUDE_CODE_SAFE_MODE=0").Err())
}

func TestPlanModeDoesNotAllowATeamToolThatMustBeAskedFor(t *testing.T) {
	call := hookCall{Event: "PermissionRequest", Tool: teamServer + "__send_message", Mode: team.ModePlan}
	r := startRig(t, agent.Spec{Policy: agent.Policy{ToolsAsk: true}})
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Zero(t, r.onHook(gone, call))
}

func TestSettingsThatCannotBeReadShowByTheirEffect(t *testing.T) {
	// begin starts a session, plays steps, and lets every time limit pass.
	begin := func(t *testing.T, steps ...string) (*rig, func() []string) {
		r := &rig{host: agenttest.NewHost(t)}
		r.session = newSession(t.Context(), agent.Spec{Env: []string{"HOME=" + t.TempDir()}}, r.host)
		r.watchSilence()
		go r.watchStartup()
		r.play(steps...)
		time.Sleep(startTimeout + time.Second)
		return r, func() []string {
			synctest.Wait()
			limits := agenttest.Reported[agent.Limited](r.host)
			require.NotEmpty(t, limits)
			return limits[len(limits)-1].Losses
		}
	}
	t.Run("tools that are never listed", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			r, losses := begin(t, "SessionStart", "idle")
			assert.Equal(t, []string{toolsSilent}, losses())
			assert.Len(t, agenttest.Reported[agent.Ready](r.host), 1)
			r.toolsSign.set()
			assert.Empty(t, losses())
		})
	})
	t.Run("no hook either", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			r, losses := begin(t, "working")
			r.play("done")
			assert.Equal(t, []string{hooksSilent, toolsSilent}, losses())
			assert.Contains(t, agenttest.Reported[agent.State](r.host), agent.State{State: team.Blocked, Reason: "no message can reach it", Late: true})
			assert.Len(t, agenttest.Reported[agent.TurnEnded](r.host), 1)
		})
	})
}
