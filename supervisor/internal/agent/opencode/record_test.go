package opencode

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent/agenttest"
)

// The sample is what 1.19.5 had stored, cut down, and with one id for two calls.
func TestTheRecordHasWhatWasSaidAndDone(t *testing.T) {
	bin := t.TempDir() // not parallel: a program that was just written cannot run while another fork has it open
	sample, err := filepath.Abs("testdata/record.json")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(bin, "opencode"), []byte("#!/bin/sh\nexec cat \"$SAMPLE\"\n"), 0o700))
	env := []string{"PATH=" + bin + ":/usr/bin:/bin", "SAMPLE=" + sample}
	assert.Equal(t, []string{
		"user → alice: first job",
		"alice calls bash: echo hi && ls",
		"user → alice: mid turn <b> & mail",
		"alice calls bash: ls nosuch failed: exit code 2",
		"user → alice: another one",
		"alice calls send_message: to team-lead: half way",
		"alice says: All done. Second line.",
		"prompt for alice: typed words",
		"alice says: Nothing to add.",
		"user → alice: fail now",
		"problem: no such luck",
	}, agenttest.ReadRecord(t, Driver{}, env, team.Conversation{ID: "ses_1"}))
}

func TestAnIDStaysAValueInAQuery(t *testing.T) {
	t.Parallel()
	assert.Equal(t, `'ses_1', 'it''s'`, sqlList([]string{"ses_1", "it's"}))
}
