package agent_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/supervisor/internal/agent"
)

func TestAVersionIsPlacedByItsNumbers(t *testing.T) {
	tested := agent.Releases{Oldest: "2.1.328", Newest: "2.1.358"}
	for output, want := range map[string]int{
		"2.1.99 (Claude Code)": -1, "2.1.328-beta.1": -1, "v1.9.400": -1,
		"2.1.328 (Claude Code)": 0, "cli 2.1.340": 0, "2.1.358": 0,
		"2.1.359": +1, "2.1.3280": +1, "12.1.330": +1,
	} {
		place, ok := tested.Compare(output)
		assert.True(t, ok, output)
		assert.Equal(t, want, place, output)
	}
}
