package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
)

func TestStatusShowsModeAndActivityAtAnyWidth(t *testing.T) {
	t.Parallel()
	long := "Bash: npm test " + strings.Repeat("x", 100)
	members := []team.MemberStatus{
		{Name: "ada", Agent: "claude", State: team.Working, Mode: "acceptEdits", Activity: long},
		{Name: "bob", Agent: "worker", State: team.Idle},
	}
	for width, want := range map[int]string{
		0:  "NAME  AGENT   STATE    MODE         ACTIVITY\nada   claude  working  acceptEdits  " + long,
		80: "NAME  AGENT   STATE    MODE         ACTIVITY\nada   claude  working  acceptEdits  " + long[:43] + "…",
		50: "NAME  AGENT   STATE\nada   claude  working\n  acceptEdits · " + long[:33] + "…",
	} {
		assert.Equal(t, want+"\nbob   worker  idle", strings.Join(memberLines(members, width), "\n"), width)
	}
}
