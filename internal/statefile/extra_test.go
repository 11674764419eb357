package statefile

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// named knows one key and keeps the others.
type named struct {
	Name  string `json:"name,omitempty"`
	extra Extra
}

type namedFields named

func (n named) MarshalJSON() ([]byte, error) { return Encode((*namedFields)(&n), n.extra) }

func (n *named) UnmarshalJSON(data []byte) (err error) {
	n.extra, err = Decode(data, (*namedFields)(n))
	return err
}

func TestUnknownKeysSurviveARewrite(t *testing.T) {
	for name, tt := range map[string]struct{ saved, newName, want string }{
		"none":                    {`{"name":"a"}`, "b", `{"name":"b"}`},
		"after ours, sorted":      {`{"z":"<","name":"a","b":[null]}`, "b", `{"name":"b","b":[null],"z":"<"}`},
		"a cleared key goes":      {`{"name":"a","z":1}`, "", `{"z":1}`},
		"ours in another case":    {`{"Name":"a"}`, "b", `{"name":"b"}`},
		"numbers keep each digit": {`{"n":12345678901234567890.10}`, "", `{"n":12345678901234567890.10}`},
	} {
		t.Run(name, func(t *testing.T) {
			var n named
			require.NoError(t, json.Unmarshal([]byte(tt.saved), &n))
			n.Name = tt.newName
			got, err := n.MarshalJSON()
			require.NoError(t, err)
			assert.Equal(t, tt.want, string(got))
		})
	}
}

func TestDecodeKnowsTheKeysThatEncodingJSONDoes(t *testing.T) {
	var v struct {
		counter
		Untagged int
		Skipped  int `json:"-"`
	}
	extra, err := Decode([]byte(`{"count":1,"Untagged":2,"Skipped":3,"counter":4}`), &v)
	require.NoError(t, err)
	assert.Equal(t, Extra{"Skipped": []byte("3"), "counter": []byte("4")}, extra)
}

func TestEncodeNeedsAnObject(t *testing.T) {
	_, err := Encode([]int{1}, Extra{"a": []byte("1")})
	assert.ErrorContains(t, err, "not a JSON object")
}

func TestClaudesConfigsSurviveARewrite(t *testing.T) {
	paths, err := filepath.Glob("testdata/config*.json")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		var config named
		require.NoError(t, ReadJSON(path, 1<<20, &config))
		got, err := Marshal(config)
		require.NoError(t, err)
		assert.JSONEq(t, contentOf(t, path), string(got), path)
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{`{}`, `null`, `{"name":"a","NAME":"b","x":{"y":[1e999]}}`, `{"":"\ud800"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, saved string) {
		var first, second named
		if json.Unmarshal([]byte(saved), &first) != nil {
			return
		}
		once, err := Marshal(first)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(once, &second))
		twice, err := Marshal(second)
		require.NoError(t, err)
		assert.Equal(t, string(once), string(twice))
		assert.Len(t, second.extra, len(first.extra))
	})
}
