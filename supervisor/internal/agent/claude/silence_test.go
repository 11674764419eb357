package claude

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

// startServer runs the MCP server's end of the session, until kill is called.
func (r *rig) startServer(t *testing.T) (kill func()) {
	t.Helper()
	ctx, kill := context.WithCancel(t.Context())
	go agenttest.NewHelpers(t, Driver{}, r.session).Run(ctx, agent.HelperCall{Name: agent.ToolsHelper}) //nolint:errcheck // it is killed
	assert.Empty(t, agenttest.Next[agent.Limited](r.host).Losses)
	return kill
}

func TestAServerThatHasGoneIsALossUntilItIsBack(t *testing.T) {
	r := startRig(t, agent.Spec{})
	r.startServer(t)()
	assert.Equal(t, []string{serverStopped}, agenttest.Next[agent.Limited](r.host).Losses)
	r.play("idle", "working")
	assert.Equal(t, team.Working, r.shown().State, "though no hook has told of the prompt")
	r.startServer(t)
}

func TestAPauseTakesTheKeyWhenTheServerGoesBeforeTheTurnHasEnded(t *testing.T) {
	r := startTurn(t, agent.Policy{})
	r.host.OnType = func(string) { go r.play("idle") }
	kill := r.startServer(t)
	require.NoError(t, r.Yield(t.Context(), "Not now."))
	require.Empty(t, r.host.Typed())
	kill()
	r.host.Await(agent.TurnEnded{Interrupted: true, Yielded: true})
}

func TestATurnShowsThatBeganBeforeTheServerWasGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startRig(t, agent.Spec{})
		r.watchSilence()
		r.play("SessionStart", "idle", "working")
		time.Sleep(startTimeout + time.Second)
		assert.Equal(t, team.Working, r.shown().State)
		assert.Contains(t, strings.Join(agenttest.Next[agent.Limited](r.host).Losses, ""), "may not edit files")
	})
}

func TestPostsCarryTheRecapUntilAHookCalls(t *testing.T) {
	r := startRig(t, agent.Spec{})
	post := func() string { return envelope(agenttest.Mail("a"), r.sender.recap()) }
	assert.Contains(t, post(), "\n"+agenttest.Recap+"\n</cross-session-message>")
	r.play("SessionStart")
	assert.NotContains(t, post(), agenttest.Recap)
}
