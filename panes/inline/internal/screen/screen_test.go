package screen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// drawn returns a screen, 20 by 4, that has absorbed output.
func drawn(t interface{ Cleanup(func()) }, output string) *Screen {
	s := New(20, 4, 5)
	t.Cleanup(s.Close)
	s.Absorb([]byte(output))
	return s
}

func TestModesAreSetAndReset(t *testing.T) {
	for name, tc := range map[string]struct{ output, set, reset string }{
		"paste and focus": {"\x1b[?2004;1004h", "\x1b[?2004h\x1b[?1004h", "\x1b[?2004l\x1b[?1004l"},
		"the last mouse":  {"\x1b[?1003h\x1b[?1000h", "\x1b[?1000h", "\x1b[?1000l"},
		"cursor":          {"\x1b[?25l\x1b[6 q", "\x1b[?25l\x1b[6 q", "\x1b[?25h\x1b[0 q"},
		"cursor colour":   {"\x1b]12;red\a\x1b]11;?\a", "\x1b]12;red\a", "\x1b]112\a"},
		"modifyOtherKeys": {"\x1b[>4;2m", "\x1b[>4;2m", "\x1b[>4m"},
		"kitty stack":     {"\x1b[>1u\x1b[>8u\x1b[>4u\x1b[<u\x1b[=2;2u", "\x1b[>1u\x1b[>10u", "\x1b[<2u"},
		"kitty base":      {"\x1b[=7u\x1b[=2;3u", "\x1b[=5;1u", "\x1b[=0;1u"},
		"kitty by screen": {"\x1b[>1u\x1b[?1049h\x1b[>3u\x1b[?1049l", "\x1b[>1u", "\x1b[<1u"},
		"undone":          {"\x1b[?2004h\x1b[?2004l\x1b[>4;2m\x1b[>4m\x1b[>1u\x1b[<9u", "", ""},
		"full reset":      {"\x1b[?2004h\x1b[>1u\x1b[31m\x1bc", "", ""},
	} {
		s := drawn(t, tc.output)
		assert.Equal(t, tc.set, s.modes.set(s.emu.CursorPosition()), name)
		assert.Equal(t, tc.reset, s.modes.reset(s.emu.CursorPosition()), name)
	}
}

func TestATerminalFollowsAScreenThereAndBack(t *testing.T) {
	const modes = "\x1b[?2004h\x1b[>1u\x1b[2;4r\x1b[?6h\x1b[2;3H\x1b[1mx"
	for _, output := range []string{"main" + modes, "main\x1b[>2u\x1b[?1049halt" + modes} {
		s := drawn(t, output)
		terminal := drawn(t, s.Resume())
		assert.Equal(t, s.capture().rows, terminal.capture().rows)
		assert.Equal(t, s.capture().cursor, terminal.capture().cursor)
		assert.Equal(t, s.mainPage().rows, terminal.mainPage().rows)
		assert.Equal(t, s.modes.set(s.capture().cursor), terminal.modes.set(s.capture().cursor))

		terminal.Absorb([]byte(s.Leave()))
		assert.False(t, terminal.modes.alt)
		assert.Empty(t, terminal.modes.set(s.capture().cursor))
	}
}

func TestRecordedOutputIsDrawnButNotAnswered(t *testing.T) {
	s := drawn(t, "")
	for range 3 {
		s.Record([]byte("\x1b[c" + strings.Repeat("\r", maxBacklog) + "x\r\n"))
		assert.Less(t, len(s.backlog), maxBacklog)
	}
	s.Record([]byte("end\x1b[c"))
	assert.Equal(t, "\x1b[4;4R", string(s.Absorb([]byte("\x1b[6n"))))
	assert.Equal(t, []string{"x", "x", "x", "end"}, s.capture().rows)
}

func TestDroppingScrolledLinesChangesNothingInView(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"\r\n", "\r\n", "\r\n", "\n", "\r", "word", "a line that is long enough to wrap", "日",
		"\x1b[m", "\x1b[0m", "\x1b[1m", "\x1b[38;5;9m", "\x1b[44m", "\x1b[K",
	})
	starts := rapid.SampledFrom([]string{"", "old\r\ntext\x1b[H", "\x1b[2;3r", "\x1b[?2004h", "\x1b]9;\n\n\n\n\n\n\a"})
	rapid.Check(t, func(t *rapid.T) {
		output := starts.Draw(t, "start") + strings.Join(rapid.SliceOfN(pieces, 60, 120).Draw(t, "pieces"), "")
		full, shortened := drawn(t, output).capture(), drawn(t, string(dropScrolledLines([]byte(output), 4))).capture()
		full.history, shortened.history = nil, nil
		require.Equal(t, full, shortened)
	})
	assert.Less(t, len(dropScrolledLines([]byte(strings.Repeat("\x1b[1mline\x1b[m\r\n", 1000)), 4)), 200)
}

func TestHistoryIsBoundedOnBothScreens(t *testing.T) {
	s := drawn(t, strings.Repeat("main\r\n", 50)+"\x1b[?1049h"+strings.Repeat("alt\r\n", 50))
	assert.False(t, s.emu.IsAltScreen())
	assert.Len(t, s.capture().history, 5)
	s.Absorb([]byte("\x1b[?1049l"))
	assert.Equal(t, strings.Fields(strings.Repeat("main ", 5)), s.capture().history)
}

func TestShrinkingKeepsTheCursorsLine(t *testing.T) {
	for _, away := range []string{"", "\x1b[?1049h"} {
		s := drawn(t, "1\r\n2\r\n3\r\n> draft"+away)
		s.Resize(10, 2)
		s.Absorb([]byte("\x1b[?1049l!"))
		assert.Equal(t, []string{"3", "> draft!"}, s.capture().rows)
	}
}

func TestTheEmulatorIsPatched(t *testing.T) {
	assert.Equal(t, "kept", drawn(t, "kept\x1b[3J").capture().rows[0])
	assert.Equal(t, "aXc", drawn(t, "a\x1b[sbc\x1b[uX").capture().rows[0])
	assert.Equal(t, strings.Repeat("x", 20), drawn(t, "x\x1b[2000000000b").capture().rows[0])
}

func FuzzAnyOutputCanBeShown(f *testing.F) {
	f.Add("\x1b[4;20H\x1b7\x1b[?1049h", "\x1b8日\x1b[?1049l\x1b[9@", uint8(3))
	f.Fuzz(func(t *testing.T, before, after string, size uint8) {
		s := drawn(t, before+"\x18\x18\x18\x18")
		s.Resize(int(size%32)+1, int(size/32)+1)
		s.Absorb([]byte(after))
		require.Contains(t, s.Resume()+s.Leave()+s.Cover()+s.Leave(), Blank)
		require.Len(t, s.mainPage().rows, int(size/32)+1)
	})
}
