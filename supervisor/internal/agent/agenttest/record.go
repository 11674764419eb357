package agenttest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/prose"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// ReadRecord returns the lines that 'ciurma log' would print of a conversation
// of alice's, who works in /project. They lack their times.
func ReadRecord(t *testing.T, reader agent.RecordReader, env []string, c team.Conversation) (lines []string) {
	t.Helper()
	r := agent.Record{Spec: agent.Spec{Member: team.Member{Name: "alice", Dir: "/project"}, Env: env}}
	require.NoError(t, reader.ReadRecord(t.Context(), &r, []team.Conversation{c}))
	for _, e := range r.Events() {
		require.NotZero(t, e.Time, e.Text)
		_, line, _ := strings.Cut(prose.Recorded(e), " ")
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}
