//go:build agents

// Package screenshots stages real teams and takes pictures of them. It is
// written as tests to have their worlds; scripts/screenshots.sh runs it.
package screenshots

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
)

var out = flag.String("out", "", "the folder for the pictures")

// A studio is a world whose project is ~/shop.
type studio struct {
	*testkit.World
	t *testing.T
}

func newStudio(t *testing.T) *studio {
	if *out == "" {
		t.Skip("scripts/screenshots.sh runs this")
	}
	s := &studio{testkit.NewWorld(t), t}
	s.Dir = filepath.Join(s.Home, "shop")
	require.NoError(t, os.Mkdir(s.Dir, 0o700))
	s.InstallCiurma()
	s.Setenv("PS1", "$ ")
	s.WriteFile(filepath.Join(s.Home, ".tmux.conf"), "set -g status off\nset -g focus-events on\nset -g default-terminal tmux-256color\n")
	t.Cleanup(func() { s.Run("stop", "--force") })
	return s
}

// A terminal is a tmux session of one pane, or that pane.
type terminal struct {
	id            string
	width, height int
}

func (s *studio) open(name string, width, height int, command string) terminal {
	x, y := strconv.Itoa(width), strconv.Itoa(height)
	id := s.Tmux("new-session", "-d", "-s", name, "-x", x, "-y", y, "-P", "-F", "#{pane_id}", command)
	s.Tmux("resize-window", "-t", id, "-x", x, "-y", y) // Or it takes the size of any client.
	return terminal{id, width, height}
}

// openInTmux runs a command in tmux, and returns the terminal that tmux draws
// on. Only there do the borders exist.
func (s *studio) openInTmux(width, height int, command string) terminal {
	s.open("work", width, height, command)
	return s.open("camera", width, height, "unset TMUX; exec tmux attach -t work")
}

// shoot takes a picture once the terminal shows all of the texts.
func (s *studio) shoot(name string, term terminal, th theme, texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		s.AwaitScreen(term.id, text)
	}
	capture := s.Tmux("capture-pane", "-p", "-e", "-N", "-t", term.id)
	require.NotContains(s.t, capture, filepath.Base(filepath.Dir(s.Home)), "a picture must not show the scratch folder")
	require.NotRegexp(s.t, "hook error|not connected", capture, "the machine was slow: try again")

	render := exec.Command("rsvg-convert", "--output", filepath.Join(*out, name+".png"))
	render.Stdin = strings.NewReader(th.svg(capture, term.width, term.height))
	output, err := render.CombinedOutput()
	require.NoError(s.t, err, "%s", output)
}
