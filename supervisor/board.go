package supervisor

import (
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/term"

	"ciurma/internal/environ"
	"ciurma/internal/team"
)

// showBoard lends the lead's terminal to 'ciurma board', which as this
// process's child is the user's and not the lead's.
func (s *supervisor) showBoard(env []string) {
	s.console.Lend(func() {
		// The board leaves the terminal as it found it. If that were cooked, a key
		// typed just after it closes would be echoed onto the lead's screen.
		_, _ = term.MakeRaw(int(os.Stdin.Fd()))
		cmd := exec.CommandContext(s.ctx, s.executable(), "board", "--team", s.Team.Name, "--overlay", s.config.BoardKey)
		cmd.Env = environ.With(env, team.EnvHome+"="+s.Team.Root)
		if name := s.viewed.Load(); name != nil {
			cmd.Env = environ.With(cmd.Env, EnvViewed+"="+*name)
		}
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
		cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, time.Second
		if err := cmd.Run(); err != nil && s.ctx.Err() == nil {
			s.Team.Log(team.EventProblem, "", "the board failed: %v", err)
		}
	})
}
