package claude

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent/agenttest"
)

// The sample is a transcript of 2.1.358, cut down.
func TestTheRecordHasWhatWasSaidAndDone(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []string{
		"user → alice: first job",
		"alice calls Bash: echo hi && ls",
		"alice calls Bash: ls nosuch failed: Exit code 2 ls: cannot access 'nosuch': No such file or directory",
		"user → alice: mid turn <b> & mail",
		"user → alice: another one",
		"alice calls send_message: to team-lead: half way",
		"alice says: All done. Second line.",
		"prompt for alice: typed words",
		"alice says: Nothing to add.",
		"user → alice: fail now",
		"problem: API Error: 400 no such luck",
		"prompt for alice: /compact",
		"prompt for alice: !echo bang",
		"alice says: Nothing to add.",
	}, agenttest.ReadRecord(t, Driver{}, nil, team.Conversation{ID: "1", Transcript: "testdata/record.jsonl"}))
	assert.Empty(t, agenttest.ReadRecord(t, Driver{}, []string{"HOME=" + t.TempDir()}, team.Conversation{ID: "1", Transcript: "gone"}))
}
