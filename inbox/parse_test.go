package inbox

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestFilesAsToolsSaveThemReadLikeCleanOnes(t *testing.T) {
	clean := contentOf(t, "testdata/two-unread.json")
	want := peek(t, boxWith(t, clean))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)

	for name, saved := range map[string]string{
		"BOM":           "\uFEFF" + clean,
		"UTF-16":        utf16,
		"CRLF":          strings.ReplaceAll(clean, "\n", "\r\n") + "\r\n",
		"one line":      strings.ReplaceAll(clean, "\n", ""),
		"tabs, padding": "\n " + strings.ReplaceAll(clean, "  ", "\t") + "\n\n",
	} {
		t.Run(name, func(t *testing.T) {
			box := boxWith(t, saved)
			assert.Equal(t, Report{Waiting: 3}, send(t, box, NewMessage("alice", "third")))
			got := peek(t, box)[:2]
			assert.Equal(t, textsOf(want), textsOf(got))
			assert.Equal(t, idsOf(want), idsOf(got))
		})
	}
}

func TestParse(t *testing.T) {
	const garbled = "the file is cut short or garbled from line 1 on"
	a, b := bare("a"), bare("b")
	for name, tt := range map[string]struct{ saved, texts, damage string }{
		"empty":           {"", "", ""},
		"blank":           {" \r\n", "", ""},
		"other key order": {`[{"timestamp":"","x":{},"text":"a","from":"s"}]`, "a", ""},
		"already read":    {array(`{"from":"s","text":"old","timestamp":"t","read":true}`, b), "b", ""},

		"no sender":    {array(a, `{"text":"x","timestamp":"t"}`, b), "ab", `entry 2 is invalid: "from" is missing`},
		"no timestamp": {array(`{"from":"s","text":"x"}`, b), "b", `entry 1 is invalid: "timestamp" is missing`},
		"wrong type":   {array(a, `{"from":"s","text":5,"timestamp":"t"}`), "a", `entry 2 is invalid: unexpected JSON number in "text"`},
		"not objects":  {array("7", "null", a), "a", "entry 1 is invalid: unexpected JSON number"},

		"cut short":          {"[\n" + a + ",\n" + b[:20], "a", "the file is cut short or garbled from line 2 on"},
		"never closed":       {"[" + a, "a", garbled},
		"trailing comma":     {"[" + a + ",]", "a", garbled},
		"missing comma":      {"[" + a + b + "]", "ab", garbled},
		"appended with >>":   {array(a) + b, "ab", garbled},
		"a line each":        {a + "\n" + b + "\n", "ab", garbled},
		"wrapped":            {`{"messages":` + array(a, b) + "}", "ab", garbled},
		"zeros in between":   {"[" + a + ",\x00\x00\x00" + b + "]", "ab", garbled},
		"after a torn text":  {`[{"from":"s","text":"tor` + a + "," + b + "]", "ab", garbled},
		"inside a torn list": {`[{"from":"s","x":[` + a + "," + b, "ab", garbled},
		"quoted in a text":   {"[" + strings.TrimSuffix(bare(a), "}"), "", garbled},
		"after deep junk":    {strings.Repeat(`{"x":`, 20_000) + "!" + a, "a", garbled},
		"null":               {"null", "", garbled},
	} {
		t.Run(name, func(t *testing.T) {
			q := parse([]byte(tt.saved))
			assert.Equal(t, tt.texts, strings.Join(textsOf(q.messages), ""))
			assert.Equal(t, tt.damage, q.damage)
		})
	}
}

func TestACutAtAnyByteGivesUpEveryWholeEntry(t *testing.T) {
	const entryEnd, entryStart = "\n  }", "{\n"
	clean := contentOf(t, "testdata/two-unread.json")
	all := idsOf(parse([]byte(clean)).messages)
	for cut := 1; cut < len(clean); cut++ {
		head, tail := parse([]byte(clean[:cut])), parse([]byte(clean[cut:]))
		require.NotEmpty(t, head.damage)
		require.ElementsMatch(t, all[:strings.Count(clean[:cut], entryEnd)], idsOf(head.messages), "up to byte %d", cut)
		require.ElementsMatch(t, all[2-strings.Count(clean[cut:], entryStart):], idsOf(tail.messages), "from byte %d", cut)
	}
}

func FuzzParse(f *testing.F) {
	for _, path := range samples(f) {
		f.Add(contentOf(f, path))
	}
	f.Add(array(bare("twin"), bare("twin"), "7") + `{"x":`)
	last := NewMessage("alice", "appended after the junk")
	lastEntry, err := last.MarshalJSON()
	require.NoError(f, err)

	f.Fuzz(func(t *testing.T, saved string) {
		q := parse([]byte(saved))
		assert.Len(t, q.index, len(q.messages), "IDs should be unique")
		assert.NotContains(t, q.damage, "\n")

		repaired := parse(format(q.messages))
		assert.Empty(t, repaired.damage)
		assert.False(t, repaired.needsRewrite)
		assert.Equal(t, idsOf(q.messages), idsOf(repaired.messages))
		assert.Equal(t, textsOf(q.messages), textsOf(repaired.messages))

		assert.Contains(t, idsOf(parse([]byte(saved+"\n"+string(lastEntry))).messages), last.ID)
	})
}
