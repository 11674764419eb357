package outputlog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/plain"
)

func TestWhatWasDrawnOverHasOnlyItsLastForm(t *testing.T) {
	t.Parallel()
	long, many := strings.Repeat("a 語 ", 300)+"end", strings.Repeat("line\n", 500)
	for name, c := range map[string]struct{ raw, want string }{
		"plain lines":         {"ok\tparser\r\n10%\r100%\r\n", "ok\tparser\n100%"},
		"backspaces":          {"wait |\b/\b-\bdone\r\n", "wait done"},
		"the cursor goes up":  {"top\r\n⠋ a\r\n⠋ b\r\n\x1b[2A\x1b[2K⠙ a\r\n\x1b[2K⠙ b\r\n\x1b[2A\x1b[Jboth done\r\n", "top\nboth done"},
		"a column":            {"✻ Thinking\x1b[1G✽\x1b[1G\x1b[KAnswer", "Answer"},
		"a saved cursor":      {"step \x1b[s1\x1b[u2\x1b[u3", "step 3"},
		"a full screen":       {"$ top\r\n\x1b[?1049h\x1b[2;1Hload 1\x1b[1;1Htitle\x1b[2;6H2\x1b[?1049lbye", "$ top\ntitle\nload 2\nbye"},
		"a cleared screen":    {"one\r\n\x1b[H\x1b[2J\x1b[3Jone\r\ntwo", "one\ntwo"},
		"questions and marks": {"\x1b[6n\x1b[c\x1b]52;c;eA==\a\x1b[31mx\by", "y"},
		"a long line":         {"x\b" + long + "\r\nnext", long + "\nnext"},
		"many lines":          {"x\b" + many + "last", many + "last"},
	} {
		assert.Equal(t, c.want, render([]byte(c.raw)), name)
	}
}

func FuzzNothingThatIsRenderedActsOnATerminal(f *testing.F) {
	for _, seed := range []string{"\x1b[999;999H語\x1b[999@", "\x1b[9;2r\x1b[999S\x1bM", "\x1b[200;300r\x1b[999L\n", "a\x1b[999b", "\xc2\u009b2J\x1b["} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		text := render([]byte("\b" + raw))
		assert.Equal(t, plain.Text(text), text)
	})
}
