package codex

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestRequirementsThatListOtherServersAreNamed(t *testing.T) {
	assert.Zero(t, policyOf([]byte(`allowed_sandbox_modes = ["read-only"]`), team.Member{}))
	assert.Equal(t, agent.Policy{ToolsByName: true}, policyOf([]byte(`mcp_servers.team.identity.command = "ciurma"`), team.Member{}))
	for _, requirements := range []string{"[mcp_servers]", `mcp_servers.docs.identity.command = {executable = "docs"}`} {
		p := policyOf([]byte(requirements), team.Member{})
		assert.True(t, p.ToolsOff, requirements)
		require.Len(t, p.Losses, 1)
		assert.Contains(t, p.Losses[0], "mcp_servers in "+requirementsPath)
	}
}

func TestRequirementsThatForbidAMembersPermissionsAreNamed(t *testing.T) {
	requirements := []byte(`allowed_sandbox_modes = ["read-only"]` + "\n" + `allowed_approval_policies = ["on-request", {granular = {}}]`)
	assert.Zero(t, policyOf(requirements, team.Member{Options: team.Options{Mode: team.ModeManual}}))
	for loss, m := range map[string]team.Member{
		"allowed_sandbox_modes in " + requirementsPath + ` leaves out "workspace-write"`: {Options: team.Options{Mode: team.ModeAcceptEdits}},
		"allowed_approval_policies in " + requirementsPath + ` leaves out "never"`:       {RoleTools: []string{"Read"}},
	} {
		p := policyOf(requirements, m)
		require.Len(t, p.Losses, 1, loss)
		assert.Contains(t, p.Losses[0], loss)
	}
}

func TestToolsThatAreNeverListedAreReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := agenttest.NewHost(t)
		s := &session{ctx: t.Context(), host: host, everOpened: true}
		go s.watchTools()
		time.Sleep(toolsTimeout + time.Second)
		s.Serve(t.Context(), agent.ToolsHelper, nil)
		synctest.Wait()
		limits := agenttest.Reported[agent.Limited](host)
		require.Len(t, limits, 2)
		assert.Contains(t, limits[0].Losses[0], agent.NoTeamTools)
		assert.Empty(t, limits[1].Losses, "they came late")
	})
}
