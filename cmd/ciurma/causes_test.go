package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
)

// fails runs a command that has to fail, and to name the cause.
func (s *ship) fails(cause string, args ...string) {
	s.t.Helper()
	result := s.Run(args...)
	assert.NotZero(s.t, result.Code, args)
	assert.Contains(s.t, result.Stderr, cause, args)
}

func TestALeadThatCannotStartSaysWhyInEveryMode(t *testing.T) {
	t.Parallel()
	const cause = `names "/no/such/shell"`
	for _, flags := range []string{"--detach", "--teammate-mode=tmux", "--teammate-mode=in-process"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			h := newHelm(t, "300", "40")
			h.WriteFile("lead", "#!/no/such/shell\n")
			h.fails(cause, "start", flags, "--agent", "command", "--", "./lead")
			h.run("ciurma start " + flags + " --agent command -- ./lead")
			h.AwaitScreen(h.pane, cause)
		})
	}
}

func TestATeammateThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	s := launchedShip(t)
	spawn := []string{"spawn", "ann", "--agent", "command", "--", "./program"}
	program := s.WriteFile("program", "echo hello\n")
	s.fails("program: it is not executable", spawn...)
	require.NoError(t, os.Chmod(program, 0o700))
	s.fails("a script with no #! line", spawn...)
	s.WriteFile("program", "#!/bin/sh\r\n")
	s.fails(`names "/bin/sh\r"`, spawn...)

	require.NoError(t, os.Chmod(filepath.Join(s.Home, "props", "claude"), 0o600))
	s.fails("claude: it is not executable", "spawn", "ann", "--agent", "claude")

	s.Must("spawn", "bob", "--agent", "worker")
	s.Must("shutdown", "bob")
	s.Tmux("set-environment", "-g", "GOMEMLIMIT", "plenty") // no runner gets as far as calling
	s.fails("malformed GOMEMLIMIT", "spawn", "ann", "--agent", "worker")
	s.fails("malformed GOMEMLIMIT", "restart", "bob")
	s.stop()
}

func TestAToolThatCannotBeRunIsNotCalledMissing(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	for _, tool := range []string{"tmux", "git"} {
		require.NoError(t, os.WriteFile(filepath.Join(s.Dir, tool), nil, 0o600))
	}
	run := func(args string) string {
		output, _ := s.Command("sh", "-c", `c=$(command -v ciurma); PATH=$PWD "$c" `+args).CombinedOutput()
		return string(output)
	}
	assert.Contains(t, run("start --detach --agent command -- /bin/sh"), "tmux: it is not executable")
	assert.Contains(t, run("doctor"), "git: it is not executable")
}

func TestAnEnvironmentThatIsTooLargeIsNamed(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	s.WriteFile("settings.json", `{"env": {"HUGE": "`+strings.Repeat("x", 1<<20-100)+`"}}`)
	s.fails("the largest is $HUGE", "start", "--detach", "--agent", "command", "--settings", "settings.json")
}

// A pane has the environment of the tmux server, which may keep ciurma itself from running.
func TestALeadProcessThatExitsBeforeItCallsSaysWhy(t *testing.T) {
	t.Parallel()
	h := newHelm(t, "80", "24")
	h.Tmux("set-environment", "-g", "GOMEMLIMIT", "plenty")
	h.fails("malformed GOMEMLIMIT", "start", "--detach", "--agent", "command")
}

func TestATeamRunsWithItsRootOnANoExecMount(t *testing.T) {
	t.Parallel()
	testkit.WithPrivateMounts(t, func(t *testing.T) {
		s := newShip(t)
		testkit.Mount(t, s.team.Root, 64<<20, testkit.NoExec)
		assert.Regexp(t, `warn +root +.* mounted noexec`, s.Run("doctor").Stdout)
		s.Must("start", "--detach", "--agent", "command")
		s.Must("spawn", "ann", "--agent", "worker")
		s.awaitState("ann", team.Idle)
		s.fails("mounted noexec", "spawn", "bob", "--agent", "command", "--", s.WriteFile(filepath.Join(s.team.Root, "script"), "#!/bin/sh\n"))
		s.stop()
	})
}
