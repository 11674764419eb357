package codex

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent/agenttest"
)

// The sample is a transcript of 0.177.3, cut down.
func TestTheRecordHasWhatWasSaidAndDoneEvenInTheArchive(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(home, "archived_sessions"), os.DirFS("testdata")))
	c := team.Conversation{ID: "1", Transcript: filepath.Join(home, "sessions/2026/03/01/record.jsonl")}
	assert.Equal(t, []string{
		"user → alice: first job",
		"alice calls exec_command: echo hi && ls",
		"alice calls exec_command: exit 3 failed: exit code 3",
		"user → alice: mid turn <b> & mail",
		"alice calls send_message: to team-lead: half way",
		"user → alice: another one",
		"alice says: All done. Second line.",
		"prompt for alice: typed words",
		"alice says: Nothing to add.",
		"user → alice: fail now",
		"problem: no such luck",
	}, agenttest.ReadRecord(t, Driver{}, nil, c))
}
