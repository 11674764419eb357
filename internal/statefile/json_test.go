package statefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type counter struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

func TestWriteJSONIsInClaudesStyle(t *testing.T) {
	path := fileWith(t, "")
	require.NoError(t, WriteJSON(path, counter{Name: "<a&b>", Count: 1}))
	assert.Equal(t, "{\n  \"name\": \"<a&b>\",\n  \"count\": 1\n}", contentOf(t, path))
	assert.ErrorContains(t, WriteJSON(path, nothing), "write "+path)
}

func TestReadJSONNamesFileLineAndCause(t *testing.T) {
	for name, tt := range map[string]struct{ saved, want string }{
		"empty":       {" \n", "the file is empty"},
		"cut short":   {"{\n\"name\": \"a", "line 2: unexpected end of JSON input"},
		"stray comma": {"{\r\n\"count\": 1,\r\n}", "line 3: invalid character '}' looking for beginning of object key string"},
		"wrong type":  {"{\n\n\"count\": \"one\"\n}", `line 3: unexpected JSON string in "count"`},
		"wrong shape": {"[]", "line 1: unexpected JSON array"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := fileWith(t, tt.saved)
			assert.EqualError(t, ReadJSON(path, 100, new(counter)), path+": "+tt.want)
		})
	}
	assert.ErrorIs(t, ReadJSON(filepath.Join(t.TempDir(), "missing"), 100, new(counter)), fs.ErrNotExist)
}

func TestReadJSONGivesNoLineRatherThanAWrongOne(t *testing.T) {
	path := fileWith(t, "[\n{},\n{},\n{\"name\": 1}\n]")
	err := ReadJSON(path, 100, new([]named))
	assert.EqualError(t, err, path+`: unexpected JSON number in "name"`)
}

func TestReadJSONWaitsForAnInPlaceWriter(t *testing.T) {
	for _, partial := range []string{"", `{"count":`} {
		synctest.Test(t, func(t *testing.T) {
			path := fileWith(t, partial)
			require.NoError(t, os.Chtimes(path, time.Time{}, time.Now()))
			var got counter
			read := make(chan error)
			go func() { read <- ReadJSON(path, 100, &got) }()

			synctest.Wait()
			require.NoError(t, os.WriteFile(path, []byte(`{"count":7}`), 0o644))
			require.NoError(t, <-read)
			assert.Equal(t, 7, got.Count)
		})
	}
}

func TestReadJSONWaitsOnlyWhileTheFileIsFresh(t *testing.T) {
	for age, wait := range map[time.Duration]time.Duration{0: settleTime, time.Hour: 0, -time.Hour: 0} {
		synctest.Test(t, func(t *testing.T) {
			path, start := fileWith(t, `{"count":`), time.Now()
			require.NoError(t, os.Chtimes(path, time.Time{}, start.Add(-age)))
			require.Error(t, ReadJSON(path, 100, new(counter)))
			assert.Equal(t, wait, time.Since(start), "for a file aged %v", age)
		})
	}
}

func FuzzReadJSON(f *testing.F) {
	for _, seed := range []string{"", `{"count":1}`, "{\n\"count\":[]}", "\xFF\xFE{\x00", "\xEF\xBB"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, saved string) {
		path := fileWith(t, saved)
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
		if err := ReadJSON(path, 1<<10, new(counter)); err != nil {
			assert.ErrorContains(t, err, path)
		}
	})
}
