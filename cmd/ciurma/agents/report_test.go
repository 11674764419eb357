//go:build agents

package agents_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/report"
	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

func TestAReportHasTheWholePromptAndAnswer(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	prompt := "count the barrels\n" + strings.Repeat("with care ", 50) + "please"
	answer := strings.Repeat("One more barrel.\n", 1200) + "That is all."
	c.model.On(team.Lead, "count the barrels", model.Say(answer))
	c.start(prompt, "--agent", "claude")
	var r report.Report
	c.Await("the lead's answer and tokens", func() bool {
		c.decode(&r, "report")
		return r.Answer == answer && r.Tokens.Spent() > 0
	})
	assert.Equal(t, prompt, r.Prompt)
}
