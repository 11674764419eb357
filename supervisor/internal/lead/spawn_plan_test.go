package lead

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/hooks"
	"ciurma/internal/roles"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/claude"
	"ciurma/supervisor/internal/agent/codex"
	"ciurma/supervisor/internal/control"
)

func TestATeammateGetsTheLeadsModeAndNothingWider(t *testing.T) {
	t.Parallel()
	const refused team.Mode = "refused"
	for name, test := range map[string]struct {
		lead        team.Mode
		person      bool
		asked, role string
		plan        bool

		want      team.Mode
		trustPlan bool
	}{
		"the lead's":                     {lead: team.ModeAcceptEdits, want: team.ModeAcceptEdits},
		"bypass included":                {lead: team.ModeBypass, want: team.ModeBypass},
		"dontAsk becomes manual":         {lead: team.ModeDontAsk, want: team.ModeManual},
		"an unknown lead's is manual":    {want: team.ModeManual},
		"the lead may narrow":            {lead: team.ModeBypass, asked: "manual", want: team.ModeManual},
		"the lead may not widen":         {lead: team.ModeManual, asked: "acceptEdits", want: refused},
		"nor leave plan mode by a spawn": {lead: team.ModePlan, asked: "manual", want: refused},
		"the user's is manual":           {lead: team.ModeBypass, person: true, want: team.ModeManual},
		"the user may widen":             {lead: team.ModePlan, person: true, asked: "bypassPermissions", want: team.ModeBypass},
		"a role narrows":                 {lead: team.ModeBypass, role: "acceptEdits", want: team.ModeAcceptEdits},
		"a role never widens":            {lead: team.ModeManual, role: "bypassPermissions", want: team.ModeManual},
		"a planning lead trusts a plan":  {lead: team.ModePlan, want: team.ModePlan, trustPlan: true},
		"unless it asks to review":       {lead: team.ModePlan, plan: true, want: team.ModePlan},
		"a plan comes before any mode":   {lead: team.ModeBypass, plan: true, want: team.ModePlan},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := spawnPlan{Member: team.Member{Kind: team.Model}, role: roles.Role{PermissionMode: test.role}}
			lead := team.Presence{Activity: team.Activity{Mode: test.lead}}
			err := c.chooseMode(team.Actor{Name: team.Lead, Person: test.person}, control.SpawnRequest{PermissionMode: test.asked, Plan: test.plan}, lead)
			if test.want == refused {
				assert.ErrorContains(t, err, "only the user may give a teammate a wider mode")
				return
			}
			require.NoError(t, err)
			assert.Equal(t, test.want, c.Options.Mode)
			assert.Equal(t, test.trustPlan, c.TrustPlan)
		})
	}
}

func TestEffortFollowsTheLeadsModelOnly(t *testing.T) {
	t.Parallel()
	lead := team.Presence{Member: team.Member{Agent: "claude"}, Activity: team.Activity{Model: "opus", Effort: "high"}}
	for name, test := range map[string]struct {
		driver        agent.Driver
		asked         string
		role          roles.Role
		model, effort string
	}{
		"the lead's":       {driver: claude.Driver{}, model: "opus", effort: "high"},
		"the spawn's":      {driver: claude.Driver{}, asked: "haiku", role: roles.Role{Model: "sonnet"}, model: "haiku"},
		"the role's":       {driver: claude.Driver{}, role: roles.Role{Model: "inherit", Effort: "low"}, model: "opus", effort: "low"},
		"another vendor's": {driver: codex.Driver{}, role: roles.Role{Model: "sonnet"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := spawnPlan{Member: team.Member{Kind: team.Model, Agent: test.driver.Traits().Name}, driver: test.driver, role: test.role}
			c.chooseModel(settings.Settings{}, nil, test.asked, lead)
			assert.Equal(t, team.Options{Model: test.model, Effort: test.effort}, c.Options)
		})
	}
}

func TestASpawnHookSetsTheModel(t *testing.T) {
	t.Parallel()
	f := teamtest.New(t)
	require.NoError(t, f.UpdateMeta(t.Context(), func(m *team.Meta) error {
		m.Hooks = hooks.Set{hooks.TeammateSpawn: {{Command: `grep -q '"model":"opus"' && echo '{"model": "haiku"}'`}}}
		return nil
	}))
	model, err := new(supervisor).runSpawnHook(t.Context(), f.As(team.Lead), spawnPlan{}, "opus")
	require.NoError(t, err)
	assert.Equal(t, "haiku", model)
}

func TestOnlyTheUserSpawnsWithAgentFlags(t *testing.T) {
	t.Parallel()
	f := teamtest.New(t)
	s, r := &supervisor{Config: Config{Team: f.Team}}, control.SpawnRequest{Name: "ana", Words: []string{"--dangerously-skip-permissions"}}
	_, err := s.checkSpawn(f.As(team.Lead), r)
	assert.ErrorContains(t, err, "only the user may spawn with agent flags")
	_, err = s.checkSpawn(f.User(), r)
	assert.NoError(t, err)
}
