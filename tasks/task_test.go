package tasks

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func claudesList(t *testing.T) *List {
	t.Helper()
	l := listIn(t.TempDir())
	require.NoError(t, os.CopyFS(l.dir, os.DirFS("testdata/list")))
	return l
}

func TestClaudesTasksRoundTripByteForByte(t *testing.T) {
	l := claudesList(t)
	files, tasks := filesOf(t, l), all(t, l).Tasks
	require.Len(t, tasks, 2)
	for _, task := range tasks {
		got, err := encode(task)
		require.NoError(t, err)
		assert.Equal(t, files[task.ID+".json"], string(got))
	}
}

func TestWeWriteTheFolderThatClaudeWould(t *testing.T) {
	l := listIn(t.TempDir())
	for _, task := range []Task{
		{
			Subject: "Design the schema", Description: "Write the table layout", ActiveForm: "Designing the schema",
			Owner: "alice", Status: Completed, Metadata: map[string]json.RawMessage{"priority": []byte(`"high"`)},
		},
		{Subject: "Write the API", Description: "Handlers for the schema", BlockedBy: after("1")},
		{Subject: "A mistake", BlockedBy: after("2")},
	} {
		require.NoError(t, errOf(l.Create(task)))
	}
	require.NoError(t, errOf(l.Delete("3")))
	assert.Equal(t, filesOf(t, claudesList(t)), filesOf(t, l))
}

func TestFilesAsToolsSaveThemReadLikeCleanOnes(t *testing.T) {
	l := claudesList(t)
	clean, want := filesOf(t, l)["2.json"], get(t, l, "2")
	for name, saved := range map[string]string{
		"BOM":             "\uFEFF" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n") + "\r\n",
		"nulls":           strings.Replace(clean, `"blocks": []`, `"blocks": null, "owner": null`, 1),
		"other key order": `{"blockedBy":["1"],"status":"pending","description":"Handlers for the schema","subject":"Write the API","id":"2"}`,
	} {
		save(t, l.path("2"), saved)
		assert.Equal(t, want, get(t, l, "2"), name)
	}
}

func TestARewriteKeepsUnknownKeysAndWritesNoNull(t *testing.T) {
	l := listOf(t)
	save(t, l.path("1"), `{"id":"1","due":{"day":3},"subject":"a","status":"pending","blocks":null,"owner":null}`)
	require.NoError(t, errOf(l.Update("1", setStatus(Completed))))
	assert.JSONEq(t, `{"id":"1","due":{"day":3},"subject":"a","description":"","status":"completed","blocks":[],"blockedBy":[]}`,
		filesOf(t, l)["1.json"])
}

func FuzzTaskFile(f *testing.F) {
	for _, saved := range filesOf(f, New("testdata/list", "")) {
		f.Add(saved)
	}
	f.Add(`{"id":"1","status":"pending","blockedBy":["../1","1",""],"x":null}`)
	f.Fuzz(func(t *testing.T, saved string) {
		l := listOf(t)
		save(t, l.path("1"), saved)
		task, err := l.Get("1")
		if err != nil {
			assert.ErrorContains(t, err, l.path("1"))
			return
		}
		assert.Subset(t, []string{"1"}, l.Blockers(task))
		once, err := json.Marshal(task)
		require.NoError(t, err)
		save(t, l.path("1"), string(once))
		twice, err := json.Marshal(get(t, l, "1"))
		require.NoError(t, err)
		assert.Equal(t, string(once), string(twice))
	})
}
