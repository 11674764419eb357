package lossless_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/lossless"
)

type embedded struct {
	Dir string `json:"dir"`
}

type launch struct {
	embedded
	Env      []string            `json:"env"`
	Hooks    map[string][]string `json:"hooks"`
	Names    map[string]string   `json:"names"`
	Next     *launch             `json:"next,omitempty"`
	At       time.Time           `json:"at"`
	Untagged string
	Secret   string `json:"-"`
}

func launchOf(s string) launch {
	return launch{
		embedded: embedded{s}, Env: []string{"A=1", s, s + "\xfe"}, Untagged: s,
		Hooks: map[string][]string{"idle": {s}}, Names: map[string]string{"a": s}, Next: &launch{Env: []string{s}},
	}
}

func FuzzEveryStringComesBackAsItWas(f *testing.F) {
	for _, s := range []string{"", "caf\xe9", "\xff\xfe", "\ufffd\xff", `\ufffd`, "\xed\xa0\x80", `"rawStrings"`} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		data, err := lossless.Marshal(launchOf(s))
		require.NoError(t, err)
		var got, older launch
		require.NoError(t, lossless.Unmarshal(data, &got))
		assert.Equal(t, launchOf(s), got)

		require.NoError(t, json.Unmarshal(data, &older), "a reader that does not know the key")
		assert.Equal(t, lossless.AsDecoded(s), older.Dir)
	})
}

func TestUTF8IsPlainJSON(t *testing.T) {
	v := launch{Env: []string{"café", "\ufffd", `\ufffd`}, Secret: "\xff"}
	plain, err := json.Marshal(v)
	require.NoError(t, err)
	data, err := lossless.Marshal(v)
	require.NoError(t, err)
	assert.Equal(t, string(plain), string(data))
}

func TestAnEditedStringStands(t *testing.T) {
	data, err := lossless.Marshal(embedded{"caf\xe9"})
	require.NoError(t, err)
	assert.JSONEq(t, `{"dir":"caf\ufffd","rawStrings":{"/dir":"Y2Fm6Q=="}}`, string(data))

	var got embedded
	require.NoError(t, lossless.Unmarshal([]byte(strings.Replace(string(data), "caf", "tea", 1)), &got))
	assert.Equal(t, "tea\ufffd", got.Dir)
}
