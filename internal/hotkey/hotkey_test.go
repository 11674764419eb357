package hotkey

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParse(t *testing.T) {
	for _, name := range []string{"ctrl+]", "Ctrl+G", `ctrl+\`} {
		key, err := Parse(name)
		require.NoError(t, err)
		assert.Equal(t, strings.ToLower(name), key.String())
	}
	for name, want := range map[string]string{
		"": "not supported", "g": "not supported", "ctrl+": "not supported", "ctrl+ab": "not supported",
		"ctrl+1": "not supported", "ctrl+m": "same as Enter", "ctrl+[": "same as Esc",
	} {
		_, err := Parse(name)
		assert.ErrorContains(t, err, want, name)
	}
}

// scan returns what is left of the reads, and how many held a press.
func scan(key Key, reads ...string) (rest string, presses int) {
	s := Scanner{Key: key}
	for _, read := range reads {
		out, pressed := s.withoutKey([]byte(read))
		rest += string(out)
		if pressed {
			presses++
		}
	}
	return rest + string(s.Flush()), presses
}

// In these tables a | separates two reads.
func TestTheKeyIsTakenInEveryEncoding(t *testing.T) {
	for name, input := range map[string]string{
		"legacy":               "\x1d",
		"kitty":                "\x1b[93;5u",
		"kitty with events":    "\x1b[93;5:1u|\x1b[93;5:2u|\x1b[93;5:3u",
		"Ctrl let go first":    "\x1b[93;5u|\x1b[93;1:3u",
		"Caps Lock on":         "\x1b[93;69u",
		"a Cyrillic layout":    "\x1b[1098::93;5u",
		"modifyOtherKeys":      "\x1b[27;5;93~",
		"split over two reads": "\x1b[9|3;5u",
	} {
		rest, presses := scan(']', strings.Split("a"+input+"b", "|")...)
		assert.Equal(t, "ab", rest, name)
		assert.Equal(t, 1, presses, name)
	}
}

func TestAllElseIsLeftAlone(t *testing.T) {
	for name, input := range map[string]string{
		"without Ctrl":           "\x1b[103u\x1b[103;1:3u",
		"with Shift":             "\x1b[103;6u\x1b[27;6;103~",
		"with Alt":               "\x1b\a",
		"in a paste":             "\x1b[200~\a\x1b[103;5u\x1b[201~",
		"in a split paste":       "\x1b|[20|0~|\a|\x1b[201~",
		"ending a colour report": "\x1b]11;rgb:00/00|/00\a",
		"a report of key flags":  "\x1b[?103u",
	} {
		rest, presses := scan('g', strings.Split(input, "|")...)
		assert.Equal(t, strings.ReplaceAll(input, "|", ""), rest, name)
		assert.Zero(t, presses, name)
	}
}

func TestTheKeyWorksAfterAnythingElse(t *testing.T) {
	for _, before := range []string{"\x1b", "\x1b[", "\x1b]", "\x1b[200~x\x1b|[201~", "\x1b]11;x\a", "\x1b]11;x\x1b\\"} {
		_, presses := scan('g', strings.Split(before+"|\a", "|")...)
		assert.Equal(t, 1, presses, "after %q", before)
	}
}

func TestALoneEscIsNotDelayed(t *testing.T) {
	s := Scanner{Key: ']'}
	rest, _ := s.Scan([]byte("\x1b"), false)
	assert.Equal(t, "\x1b", string(rest))
	assert.False(t, s.Waiting())
}

func FuzzScanner(f *testing.F) {
	f.Add("a\x1d\x1b[93;5u", "\x1b[27;5;93~")
	f.Add("\x1b[20", "0~\x1b[A\x1b")
	f.Add("\x1b]1", "\x1b[;;:u\x1b[~")
	f.Fuzz(func(t *testing.T, first, second string) {
		input := first + second
		rest, presses := scan(']', first, second)
		if !strings.Contains(input, "\x1d") && !strings.Contains(input, "93") {
			require.Equal(t, input, rest)
			require.Zero(t, presses)
		}
		unread := []byte(input)
		for _, b := range []byte(rest) {
			var found bool
			_, unread, found = bytes.Cut(unread, []byte{b})
			require.True(t, found, "bytes were added or reordered: %q", rest)
		}
		if !strings.Contains(input, pasteEnd) {
			rest, presses = scan(']', pasteStart+first, second)
			require.Equal(t, pasteStart+input, rest)
			require.Zero(t, presses)
		}
	})
}

func TestTypingAheadIsDroppedAndRepliesAreNot(t *testing.T) {
	for name, c := range map[string]struct {
		opening     bool
		input, want string
	}{
		"in the key's own read":    {false, "a\x1dy\x1d\r", "a"},
		"after kitty's key":        {false, "a\x1b[93;5uy\r", "a"},
		"in a later read":          {true, "y\r", ""},
		"before a reply":           {true, "y\x1b[3;1R", "\x1b[3;1R"},
		"a reply in two reads":     {true, "\x1b]11;rgb:0|0/00/00\a", "\x1b]11;rgb:00/00/00\a"},
		"a paste in several reads": {true, "\x1b[200~a |paste|\x1b[201~", "\x1b[200~a paste\x1b[201~"},
	} {
		s, got := Scanner{Key: ']'}, ""
		for read := range strings.SplitSeq(c.input, "|") {
			rest, _ := s.Scan([]byte(read), c.opening)
			got += string(rest)
		}
		assert.Equal(t, c.want, got, name)
	}
}
