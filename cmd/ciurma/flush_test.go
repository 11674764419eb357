package main_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/diag"
	"ciurma/internal/team"
)

// logs returns the diagnostic logs of all the team's processes.
func (s *ship) logs() string {
	files, _ := filepath.Glob(filepath.Join(s.Dir, "logs", "*")) // the pattern is sound
	var all strings.Builder
	for _, file := range files {
		all.WriteString(s.file(filepath.Join("logs", filepath.Base(file))))
	}
	return all.String()
}

// fullFlushes counts the flushes that would have emptied a Mac's whole drive.
func (s *ship) fullFlushes() int { return strings.Count(s.logs(), "msg=flush form=full") }

func TestOnlyMailAndNewTasksFlushTheWholeDrive(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	s.Setenv(diag.EnvDir, "logs")
	s.shell("git init -q . && echo logs >.gitignore && git add . && git commit -qm Begin")
	s.Must("start", "--detach", "--agent", "command")
	flushesOf := func(commands ...string) int {
		before := s.fullFlushes()
		for _, command := range commands {
			s.Must(strings.Fields(command)...)
		}
		return s.fullFlushes() - before
	}

	assert.Equal(t, 1, flushesOf("task add schema"))
	assert.Equal(t, 2, flushesOf("spawn ana --prompt hello --task 1 --worktree --agent command -- sleep 600"), "the prompt and the assignment")
	assert.Equal(t, 0, flushesOf("inbox --as ana", "task claim 1 --as ana", "task done 1 --as ana"))
	assert.Equal(t, 1, flushesOf("send ana hello", "inbox --as ana"))

	assert.Equal(t, 0, flushesOf("spawn wes --agent worker"))
	s.awaitState("wes", team.Idle)
	before := s.fullFlushes()
	s.Must("task", "add", "build", "--after", "1", "--run", "true")
	s.Await("wes to tell the lead", func() bool { return strings.Contains(s.logs(), "from=wes to=team-lead") })
	assert.Equal(t, 2, s.fullFlushes()-before, "the new task, and the notice that it is done")
	s.stop()
}
