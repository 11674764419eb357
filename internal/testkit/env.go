package testkit

import (
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"

	"ciurma/internal/environ"
	"ciurma/internal/platform"
)

// marker is the variable by which a world knows its processes.
const marker = "TESTKIT_WORLD"

// environment is the allow-list: nothing in it comes from the test's own.
func (w *World) environment() []string {
	return []string{
		marker + "=" + w.root,
		"HOME=" + w.Home,
		"PATH=" + w.searchPath(),
		"TMPDIR=" + w.tempDir(),
		"TMUX_TMPDIR=" + w.root,
		"LANG=C.UTF-8",
		"TERM=xterm-256color",
		"SHELL=/bin/sh",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test",
		"GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test",
		"GIT_COMMITTER_EMAIL=test@example.com",
		"GORACE=atexit_sleep_ms=0 log_path=" + w.raceLog(),
	}
}

// tempDir makes $TMPDIR, which on a Mac is long, leads through a link and ends in a slash.
func (w *World) tempDir() string {
	if !platform.Mac {
		return w.mkdir("tmp")
	}
	w.mkdir("private/folders/zz/n0000000/T")
	require.NoError(w.t, os.Symlink("private", filepath.Join(w.root, "var")))
	return w.root + "/var/folders/zz/n0000000/T/"
}

// Setenv sets a variable for commands started from now on. A tmux server that
// is already running keeps the environment that it started with.
func (w *World) Setenv(key, value string) { w.Env = environ.With(w.Env, key+"="+value) }

// Getenv returns a variable of the world, or "" if it has none by that name.
func (w *World) Getenv(key string) string { return environ.Get(w.Env, key) }
