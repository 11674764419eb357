package runner

import (
	"os"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatIsTypedWhileTheBoardOpensDoesNotReachTheAgent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opens, shown := 0, make(chan struct{})
		key := newBoardKey("ctrl+g", func() {
			opens++
			<-shown
		})
		filter := func(input string) string { return string(key.filter([]byte(input))) }

		assert.Equal(t, "draft", filter("draft\x07y\r"), "a slow line brings several keys at once")
		assert.Empty(t, filter("y\r"))
		assert.Empty(t, filter("\x1b[103;5u"), "the key again, as kitty sends it")
		assert.Equal(t, "\x1b[3;1R", filter("\x1b[3;1R"), "a reply of the terminal's")
		assert.Equal(t, "\x1b[200~a paste\x1b[201~", filter("\x1b[200~a ")+filter("paste")+filter("\x1b[201~"))
		close(shown)
		synctest.Wait()
		assert.Equal(t, "y\r", filter("y\r"))
		assert.Equal(t, 1, opens)
	})
}

func TestEscAndAPasteThatHoldsTheKeyReachTheAgentAtOnce(t *testing.T) {
	key := newBoardKey("ctrl+]", func() {})
	for _, input := range []string{"\x1b", "\x1b[200~a\x1d", "\x1d\x1b[93;5u", "b\x1b[201~", "\x1b"} {
		assert.Equal(t, input, string(key.filter([]byte(input))))
		assert.False(t, key.scanner.Waiting(), "after %q", input)
	}
}

func TestHalfASequenceIsNotKeptFromTheAgent(t *testing.T) {
	silent, w, err := os.Pipe()
	require.NoError(t, err)
	defer silent.Close()
	defer w.Close()
	key := newBoardKey("ctrl+]", nil)

	assert.Empty(t, key.filter([]byte("\x1b["))) // Alt+[
	assert.Equal(t, "\x1b[", string(key.unfinished(int(silent.Fd()))))
}
