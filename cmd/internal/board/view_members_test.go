package board

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
)

func TestContextAndTroubleFitASmallScreen(t *testing.T) {
	crew := slices.Concat(debaters(2).Members[1:], members(6, team.Idle))
	crew[0].Activity.Context = team.ContextUse{Used: 42_000}
	full := &crew[len(crew)-1]
	full.Activity.Context = team.ContextUse{Used: 180_000, Limit: 200_000}
	full.Troubles, full.Reason = team.Troubles{{Kind: team.ContextFull}}, "context 90% full"
	r := newRig(t, crew...)

	assert.Contains(t, r.text(), "1 may need help")
	assert.Regexp(t, `working-1 .* 42k\n`, r.text(), "in tokens, with no limit")
	assert.Regexp(t, `idle-6 .* 90% +context 90% full\n`, r.text(), "it is not folded")
	lines := strings.Split(r.text(), "\n")
	assert.Len(t, lines, 24)
	for _, line := range lines {
		assert.LessOrEqual(t, ansi.StringWidth(line), 80)
	}
}
