//go:build agents && stress

package agents_test

import (
	"strconv"
	"testing"
)

// TestStressFirstRequests looks for a race that shows under load, so run it beside other work:
//
//	scripts/test-agents.sh .tools/agents -tags agents,stress -run TestStress ./cmd/ciurma/agents
func TestStressFirstRequests(t *testing.T) {
	for _, v := range vendors {
		t.Run(v.name, func(t *testing.T) {
			for i := range 50 {
				t.Run(strconv.Itoa(i), func(t *testing.T) { firstRequests(t, v, func(*crew) {}) })
			}
		})
	}
}
