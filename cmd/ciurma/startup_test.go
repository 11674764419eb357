package main_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/testkit"
)

// Some terminal libraries run 'tmux info' as they load. Every runner and every
// command typed in a pane would pay for it.
func TestStartingInAPaneAsksTmuxNothing(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorld(t)
	w.InstallCiurma()
	spy := w.WriteFile("spy/tmux", "#!/bin/sh\ntouch asked\n")
	w.Tmux("new-session", "-d", "-c", w.Dir, "sh", "-c", "PATH="+filepath.Dir(spy)+":$PATH ciurma --version; cat")
	w.AwaitScreen(w.Panes()[0], "ciurma version")
	assert.NoFileExists(t, filepath.Join(w.Dir, "asked"))
}
