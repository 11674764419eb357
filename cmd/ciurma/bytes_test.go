package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/platform"
	"ciurma/internal/team"
)

func TestBytesThatAreNotUTF8PassAsTheyAre(t *testing.T) {
	t.Parallel()
	if platform.Mac {
		t.Skip("macOS refuses such names for folders")
	}
	const odd = "caf\xe9"
	s := newShip(t)
	s.Dir, s.team.Root = filepath.Join(s.Dir, odd), filepath.Join(s.Home, odd)
	s.Setenv(team.EnvHome, s.team.Root)
	s.Setenv("ODD", odd)
	// note NAME ARG adds what it was given to ~/NAME.
	s.Link("note", s.WriteFile("note", "#!/bin/sh\necho \"$2 $ODD ${PWD##*/}\" >>~/$1\n"))
	s.Link("claude", s.WriteFile("claude", "#!/bin/sh\n"))
	s.WriteFile(filepath.Join(s.team.Root, "ciurma.json"), `{"hooks": {"TeammateSpawn": [{"hooks": [{"type": "command", "command": "note hook ${CLAUDE_PROJECT_DIR##*/}"}]}]}}`)
	awaitNotes := func(name string, n int) {
		t.Helper()
		var notes []byte
		s.Await("the notes of "+name, func() bool {
			notes, _ = os.ReadFile(filepath.Join(s.Home, name))
			return strings.Count(string(notes), "\n") >= n
		})
		require.Equal(t, strings.Repeat(odd+" "+odd+" "+odd+"\n", n), string(notes), name)
	}
	member := []string{"--agent", "command", "--", "sh", "-c", `note $CIURMA_MEMBER "$0"; exec sleep 600`, odd}

	s.Must(append([]string{"start", "--detach"}, member...)...)
	awaitNotes(team.Lead, 1)
	s.Must(append([]string{"spawn", "ann"}, member...)...)
	awaitNotes("hook", 1)
	s.Must("restart", "ann")
	awaitNotes("ann", 2)
	s.Must("stop")
	s.Must("resume", "--detach")
	awaitNotes(team.Lead, 2)
	awaitNotes("ann", 3)

	s.Must("task", "add", "toil", "--run", "note task "+odd)
	s.Must("spawn", "bob", "--agent", "worker")
	awaitNotes("task", 1)

	assert.Contains(t, s.Run("spawn", "cy", "--agent", "claude").Stderr, `caf\xe9" is not UTF-8`)
	s.WriteFile(filepath.Join(s.team.Root, "ciurma.json"), `{"worktreeSetup": "touch `+odd+`"}`)
	assert.Contains(t, s.Run("doctor").Stdout, "ciurma.json: it has bytes that are not UTF-8")
	s.stop()
}
