package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
)

var (
	// systemDirs hold the programs that any shell script expects.
	systemDirs = []string{"/usr/bin", "/bin", "/usr/sbin", "/sbin"}
	// optionalTools are taken from wherever the test's own PATH has them.
	optionalTools = []string{"git", "go", "make", "node"}
	// hidden programs are found in a world only once a test installs them.
	hidden = []string{"claude", "codex", "opencode", "gemini", "ciurma", "it2"}
)

// Link puts the program at target on the world's PATH under the given name,
// in place of any other by that name.
func (w *World) Link(name, target string) {
	w.t.Helper()
	link := filepath.Join(w.mkdir("bin"), name)
	require.NoError(w.t, os.RemoveAll(link))
	require.NoError(w.t, os.Symlink(target, link))
}

func (w *World) linkTools() {
	w.t.Helper()
	tmux, err := exec.LookPath("tmux")
	require.NoError(w.t, err, "the tests need tmux: run scripts/need.sh tmux")
	w.Link("tmux", tmux)
	for _, name := range optionalTools {
		if tool, err := exec.LookPath(name); err == nil {
			w.Link(name, tool)
		}
	}
	if _, err := exec.LookPath("setsid"); err != nil {
		w.WriteFile(filepath.Join(w.mkdir("bin"), "setsid"), setsid)
	}
}

// setsid stands in for that program on a Mac, which has only the system call.
const setsid = `#!/usr/bin/perl
use POSIX ();
exit if getpgrp == $$ && fork;
POSIX::setsid() >= 0 && exec { $ARGV[0] } @ARGV;
die "setsid: $!\n";
`

func (w *World) searchPath() string {
	dirs := []string{w.mkdir("bin")}
	for _, dir := range systemDirs {
		dirs = append(dirs, w.withoutHidden(dir))
	}
	return strings.Join(dirs, ":")
}

// withoutHidden returns dir or, if it holds a hidden program, a folder of
// links to everything else in it.
func (w *World) withoutHidden(dir string) string {
	w.t.Helper()
	holds := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	if !slices.ContainsFunc(hidden, holds) {
		return dir
	}
	entries, err := os.ReadDir(dir)
	require.NoError(w.t, err)
	mirror := w.mkdir(filepath.Join("system", dir))
	for _, entry := range entries {
		if name := entry.Name(); !slices.Contains(hidden, name) {
			require.NoError(w.t, os.Symlink(filepath.Join(dir, name), filepath.Join(mirror, name)))
		}
	}
	return mirror
}

// keepPathInLoginShells undoes /etc/profile, which would give a pane's shell
// the machine's PATH.
func (w *World) keepPathInLoginShells() {
	w.WriteFile(filepath.Join(w.Home, ".profile"), fmt.Sprintf("export PATH='%s'\n", w.Getenv("PATH")))
}

// lookPath is exec.LookPath in the given PATH.
func lookPath(name, path string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return found, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}
