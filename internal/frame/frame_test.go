package frame

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func cut(writes ...string) (kinds []Kind, data []string) {
	var c Cutter
	for _, write := range writes {
		c.Cut([]byte(write), func(f Frame) {
			kinds, data = append(kinds, f.Kind), append(data, string(f.Data))
		})
	}
	return kinds, data
}

func TestNothingIsCutInTwo(t *testing.T) {
	whole := []string{
		"a", "é", "😀", "\x1b[38;5;1m", "\x1b(0", "\x1b7", "\x1b]8;;x\a", "\x1b]8;;\x1b\\",
		"\x1b_G\a\x1b\\", "\x1bPtmux;\x1b\x1b]9;hi\a\x1b\\", "\x1b]0;cut short\x1b[m", "\x1b[1\x18",
	}
	var oneByOne []string
	for _, b := range []byte(strings.Join(whole, "")) {
		oneByOne = append(oneByOne, string([]byte{b}))
	}
	kinds, data := cut(oneByOne...)
	assert.Equal(t, whole, data)
	assert.Equal(t, make([]Kind, len(whole)), kinds)
}

func TestTitlesAndGlobalSequencesStandAlone(t *testing.T) {
	want := []string{"a\x1b[2J\x1b[?147h", "\x1b]2;hi\x1b\\", "\x1b[?25;1049h", "b", "\x1b[3J", "\x1bc"}
	kinds, data := cut(strings.Join(want, ""))
	assert.Equal(t, want, data)
	assert.Equal(t, []Kind{Plain, Title, Global, Plain, Global, Global}, kinds)
	assert.Equal(t, "hi", Frame{Title, []byte(data[1])}.Text())
}

func TestALongSequenceGoesInParts(t *testing.T) {
	head := "\x1b]1337;" + strings.Repeat("A", maxHeld)
	kinds, data := cut("a"+head, "B", "C\ab")
	assert.Equal(t, []Kind{Plain, Head, Middle, Tail, Plain}, kinds)
	assert.Equal(t, []string{"a", head, "B", "C\a", "b"}, data)
}

func FuzzFramesJoinToTheOutput(f *testing.F) {
	f.Add("a\x1b]0;t", "\a\xe6\x97")
	f.Add("\xe6\x1b[?10", "49h\x1bP")
	f.Fuzz(func(t *testing.T, first, second string) {
		_, data := cut(first, second, "\x18")
		require.Equal(t, first+second+"\x18", strings.Join(data, ""))
	})
}
