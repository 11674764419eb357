//go:build agents

package agents_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/report"
	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

func TestAReportHasTheWholeAnswersAndResumeTakesAPrompt(t *testing.T) {
	t.Parallel()
	for agent, install := range map[string]func(*testkit.World, *model.Server){
		"claude": (*testkit.World).InstallClaude, "codex": (*testkit.World).InstallCodex, "opencode": (*testkit.World).InstallOpenCode,
	} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			c := newCrew(t, install)
			long := strings.Repeat("One more barrel.\n", 1200) + "That is all."
			prompt := "count the barrels\n" + strings.Repeat("with care ", 50) + "please"
			c.model.On(team.Lead, "count the barrels", model.Say(long))
			c.model.On(team.Lead, "now the ropes", model.Say("Nine ropes."))
			awaitAnswer := func(answer string) (r report.Report) {
				c.Await("the lead's answer", func() bool {
					c.decode(&r, "report")
					return r.Answer == answer && r.Members[0].State == team.Idle
				})
				return r
			}
			c.start(prompt, "--agent", agent)
			assert.Equal(t, prompt, awaitAnswer(long).Prompt)
			c.Must("stop")

			c.Must("resume", "--detach", "now the ropes")
			r := awaitAnswer("Nine ropes.")
			assert.Equal(t, []string{"now the ropes"}, r.LaterPrompts)
			assert.Positive(t, r.Tokens.Spent())
			asked := c.model.Await(team.Lead, "now the ropes")
			require.Contains(t, asked.All, "That is all.", "the conversation goes on")
			assert.NotRegexp(t, `<team-message[^>]*>\s*now the ropes`, asked.New, "it is the user's words")
		})
	}
}
