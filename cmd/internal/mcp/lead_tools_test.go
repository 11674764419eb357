package mcp

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

func TestEachToolThatOnlyTheLeadHasIsKeptFromItsSubagents(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana")
	teammate := connect(t, c.As("ana")).signatures()
	for name := range connect(t, c.As(team.Lead)).signatures() {
		_, shared := teammate[name]
		assert.Equal(t, !shared, slices.Contains(team.LeadTools(), name), name)
	}
}
