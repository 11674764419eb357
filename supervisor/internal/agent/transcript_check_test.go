package agent

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
)

const knownLine = "message\n"

func newCheck() *TranscriptCheck {
	return &TranscriptCheck{IsMessage: func(line []byte) bool { return string(line) == knownLine }}
}

func TestWhatATurnLeavesTellsWhetherATranscriptIsKept(t *testing.T) {
	for name, test := range map[string]struct {
		before, after *string // the file, if there is one
		absent        bool
	}{
		"no file":                    {absent: true},
		"another format":             {after: new("novel\n"), absent: true},
		"only an earlier run's":      {before: new(knownLine), after: new(knownLine), absent: true},
		"a message":                  {after: new("novel\n" + knownLine)},
		"a message after an old one": {before: new(knownLine), after: new(knownLine + knownLine)},
		"an empty file":              {after: new("")},
		"half a line":                {after: new("novel\nmess")},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "project", "transcript.jsonl")
			write := func(content *string) {
				if content != nil {
					require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
					require.NoError(t, os.WriteFile(path, []byte(*content), 0o600))
				}
			}
			write(test.before)
			absent := newCheck().BeginTurn(path)
			write(test.after)
			assert.Equal(t, test.absent, absent())
			assert.NoError(t, os.RemoveAll(filepath.Dir(path)))
			assert.NoError(t, os.Remove(dir), "nothing is left behind")
		})
	}
}

func TestARunThatHasWrittenAMessageKeepsATranscript(t *testing.T) {
	check, path := newCheck(), filepath.Join(t.TempDir(), "transcript.jsonl")
	check.BeginTurn(path)
	require.NoError(t, os.WriteFile(path, []byte(knownLine), 0o600))
	assert.False(t, check.BeginTurn(path)())
}

func TestAFullDiskIsNotTakenForAnAbsentTranscript(t *testing.T) {
	testkit.WithPrivateMounts(t, func(t *testing.T) {
		dir := t.TempDir()
		disk := testkit.Mount(t, dir, 1<<20, 0)
		check, path := newCheck(), filepath.Join(dir, "transcript.jsonl")

		absent := check.BeginTurn(path)
		disk.Fill()
		assert.False(t, absent(), "filled during the turn")

		absent = check.BeginTurn(path)
		disk.Free()
		assert.False(t, absent(), "freed during the turn")

		assert.True(t, check.BeginTurn(path)(), "a whole turn with room")
	})
}
