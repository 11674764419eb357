//go:build agents

package screenshots

import (
	"fmt"
	"testing"
)

func TestSurvey(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {200, 50}} {
		for _, teammates := range []int{3, 8, 20} {
			name := fmt.Sprintf("%dx%d-%d", size[0], size[1], teammates)
			t.Run(name, func(t *testing.T) { survey(newStudio(t), name, size[0], size[1], teammates) })
		}
	}
}

// survey shows a team of workers, of whom about half have a task in hand.
func survey(s *studio, name string, width, height, teammates int) {
	panes := s.openInTmux(width, height, "ciurma start --team shop --agent command")
	s.AwaitScreen(panes.id, "board")
	s.Must("task", "add", "Lint", "--run", "echo all clean")
	s.Must("task", "add", "Check the licences", "--run", "echo no licence found; exit 2")
	busy := teammates/2 + 1
	for i := range busy {
		s.Must("task", "add", fmt.Sprintf("Test shard %d", i+1), "--run", "echo running 40 tests; sleep 600")
	}
	s.Must("task", "add", "Release", "--after", "2,3", "--run", "true")
	for i := range teammates {
		s.Must("spawn", fmt.Sprintf("worker-%d", i+1), "--agent", "worker")
	}
	s.Must("send", "worker-1", "The release waits for your shard.", "--wait")

	board := s.open("board", width, height, "ciurma board")
	s.shoot("board-"+name, board, dark, fmt.Sprintf("1 failed, %d in progress", busy), "The release waits")
	s.shoot("team-"+name, panes, dark, "The release waits")
	s.Tmux("send-keys", "-t", board.id, "C-t", "Down")
	s.shoot("tasks-"+name, board, light, "▶")
}
