//go:build agents

package agents_test

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

// A runReport is what these tests read of 'run --json'.
type runReport struct {
	team.Verdict
	Answer string
	Denied []team.Denial
}

// run runs a team that the vendor leads, and sees to it that nothing is left.
func (c *crew) run(v vendor, code int, args ...string) (r runReport) {
	c.t.Helper()
	var stderr strings.Builder
	cmd := c.Command("ciurma", append([]string{"run", "--json", "--team", "crew", "--agent", v.name, "--permission-mode", "manual", "--timeout", "3m"}, args...)...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output() // a whole run may outlast the limit of c.Run
	require.Equal(c.t, code, cmd.ProcessState.ExitCode(), "%v\n%s", err, &stderr)
	require.NoError(c.t, json.Unmarshal(stdout, &r))
	assert.Empty(c.t, c.Leftovers())
	return r
}

// questions has each vendor's way to ask the user.
var questions = map[string]model.Step{
	"claude":   model.Tool("AskUserQuestion", model.Args{"questions": []model.Args{{"question": "Which side?", "header": "Side", "multiSelect": false, "options": sides}}}),
	"codex":    model.Tool("request_user_input_async", model.Args{"questions": []model.Args{{"title": "Which side?"}}}),
	"opencode": model.Tool("question", model.Args{"questions": []model.Args{{"question": "Which side?", "header": "Side", "options": sides}}}),
}

var sides = []model.Args{{"label": "port", "description": "left"}, {"label": "starboard", "description": "right"}}

func TestARunIsDeniedWhatWouldWaitAndEndsWithTheLeadsAnswer(t *testing.T) {
	t.Parallel()
	for _, v := range vendors {
		t.Run(v.name, func(t *testing.T) {
			c := newCrew(t, v.install)
			c.model.On(team.Lead, "set sail", questions[v.name], v.guarded("touch jib"), v.guarded("touch oar"), model.Say("we sail on the jib"))

			r := c.run(v, 0, "--allow", "Bash(touch jib)", "set sail")

			assert.Equal(t, "we sail on the jib", r.Answer)
			require.Len(t, r.Denied, 2)
			assert.Contains(t, r.Denied[0].Request, "Which side?")
			assert.Contains(t, r.Denied[1].Request, "touch oar")
			assert.FileExists(t, filepath.Join(c.Dir, "jib"))
			assert.NoFileExists(t, filepath.Join(c.Dir, "oar"))
			assert.Contains(t, c.model.Await(team.Lead, "nobody is there to approve it").All, "Nobody is there to answer")
		})
	}
}

func TestARunGoesOnUntilTheLeadHasHeardItsTeammate(t *testing.T) {
	t.Parallel()
	claude := vendors[0]
	c := newCrew(t, claude.install)
	c.model.On(team.Lead, "set sail", model.Team("spawn_teammate", model.Args{"name": "alice", "prompt": "man the mast"}), model.Say("alice is on it"))
	c.model.On("alice", "man the mast", model.Shell("touch mast"), model.Say("no mast for me"))
	c.model.On(team.Lead, "no mast for me", model.Team("shutdown_teammate", model.Args{"name": "all"}), model.Say("we row"))

	r := c.run(claude, 0, "set sail")

	assert.Equal(t, "we row", r.Answer)
	assert.Equal(t, []team.Denial{{Member: "alice", Tool: "Bash", Request: "touch mast", Rules: []string{"Bash(touch mast)"}}}, r.Denied)
}

func TestAPlanThatNobodyCanReviewBecomesTheAnswer(t *testing.T) {
	t.Parallel()
	codex := vendors[1]
	c := newCrew(t, codex.install)
	c.model.On(team.Lead, "set sail", codex.propose(model.Request{}, "Row hard.")...)
	r := c.run(codex, 0, "--permission-mode", "plan", "set sail")
	assert.Equal(t, "Row hard.", strings.TrimSpace(r.Answer))
	assert.Len(t, r.Denied, 1)
}

func TestARunThatAClaudeLeadCannotFinishSaysWhy(t *testing.T) {
	t.Parallel()
	claude := vendors[0]
	t.Run("an API error", func(t *testing.T) {
		c := newCrew(t, claude.install)
		c.model.Outage(team.Lead, http.StatusBadRequest, "no wind")
		assert.Contains(t, c.run(claude, 1, "set sail").Reason, "no wind")
	})
	t.Run("a dialog", func(t *testing.T) {
		c := newCrew(t, claude.install, func(w *testkit.World, _ *model.Server) {
			w.WriteFile(filepath.Join(w.Home, ".claude.json"), `{"hasCompletedOnboarding": true}`)
		})
		assert.Contains(t, c.run(claude, 1, "set sail").Reason, "team-lead needs a person")
	})
}

func TestWaitOutlastsTheLeadsFirstTurn(t *testing.T) {
	t.Parallel()
	c, thinking := newCrew(t, vendors[0].install), model.NewGate()
	c.model.On(team.Lead, "set sail", thinking, model.Say("nothing to do"))
	c.start("--agent", "claude", "--permission-mode", "manual", "set sail")
	assert.Equal(t, 4, c.Run("wait", "--timeout", "500ms").Code)
	thinking.Open()
	c.Must("wait")
}
