package agenttest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/roles"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// Contract runs the clauses that apply to a driver of its kind. One with a
// model needs start, and for the others it is nil.
func Contract(t *testing.T, driver agent.Driver, start StartStandIn) {
	traits := driver.Traits()
	t.Run("a member needs no flags", func(t *testing.T) {
		options, err := driver.Parse(nil)
		require.NoError(t, err)
		assert.Zero(t, options)
		remarks, err := driver.Check(teammate(t, driver))
		require.NoError(t, err)
		assert.Empty(t, remarks)
	})
	if traits.Kind != team.Model {
		t.Run("a limit that needs a model is refused", func(t *testing.T) {
			limited, planning := teammate(t, driver), teammate(t, driver)
			limited.Role, planning.Member.Options.Mode = roles.Role{Tools: []string{"Read"}}, team.ModePlan
			for _, spec := range []agent.Spec{limited, planning} {
				_, err := driver.Check(spec)
				assert.True(t, team.IsRefused(err), "%v", err)
			}
		})
	}
	switch traits.Kind {
	case team.Model:
		modelClauses(t, driver, start)
	case team.Worker:
		workerClauses(t, driver)
	case team.Command:
		commandClauses(t, driver)
	default:
		t.Fatalf("there is no contract for the kind %q", traits.Kind)
	}
}

// teammate returns the spec of alice, who has no role, mode or flags.
func teammate(t *testing.T, driver agent.Driver) agent.Spec {
	traits, scratch := driver.Traits(), Scratch(t)
	return agent.Spec{
		Member: team.Member{Name: "alice", Agent: traits.Name, Kind: traits.Kind, Dir: scratch},
		Env:    []string{"HOME=" + scratch, "PATH=/usr/bin:/bin"},
		Ciurma: "/bin/ciurma", Scratch: scratch,
	}
}

// commandClauses are for a program that pulls its own mail, and has no turns that a driver could see.
func commandClauses(t *testing.T, driver agent.Driver) {
	t.Run("it is given no mail, and ends no turn", func(t *testing.T) {
		host := NewHost(t)
		session, err := driver.Start(t.Context(), teammate(t, driver), host)
		require.NoError(t, err)
		host.Await(agent.Ready{})
		require.Error(t, session.Deliver(t.Context(), Mail("a")))
		require.NoError(t, session.Interrupt(t.Context()))
		assert.Equal(t, agent.CtrlC, host.Typed())
		assert.Empty(t, Reported[agent.MailPersisted](host))
		assert.Empty(t, Reported[agent.TurnEnded](host))
	})
}
