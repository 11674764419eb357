//go:build compat

package compat_test

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
)

func TestNoCommandOrFlagIsGone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testkit.Binary(t))
	for _, cmd := range releasedCommands(t) {
		if !w.hasCommand(cmd.Path) {
			t.Errorf("gone: ciurma %s", cmd)
			continue
		}
		for _, flag := range cmd.Flags {
			if result := w.help(cmd.Path, flag); result.Code != 0 {
				t.Errorf("gone: ciurma %s %s\n%s", cmd, flag, result.Stderr)
			}
		}
	}
}

// A command is one entry of what listcommands prints.
type command struct {
	Path  []string
	Flags []string
}

func (c command) String() string { return strings.Join(c.Path, " ") }

func releasedCommands(t *testing.T) (commands []command) {
	t.Helper()
	out, err := exec.Command(released(t, "listcommands")).Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(out, &commands))
	require.NotEmpty(t, commands)
	return commands
}

// help has ciurma parse a command line without running it.
func (w *world) help(path []string, flags ...string) testkit.Result {
	w.t.Helper()
	return w.Run(slices.Concat(path, []string{"--help"}, flags)...)
}

// hasCommand cannot go by the exit code alone: for a subcommand that it does
// not know, cobra succeeds with the help of the parent.
func (w *world) hasCommand(path []string) bool {
	w.t.Helper()
	if len(path) == 0 {
		return true
	}
	own, parent := w.help(path), w.help(path[:len(path)-1])
	return own.Code == 0 && own.Stdout != parent.Stdout
}
