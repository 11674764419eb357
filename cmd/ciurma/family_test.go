package main_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/proc"
	"ciurma/internal/team"
)

// litter leaves three orphans that are deaf to HUP and TERM, and have no environment to be known by.
const litter = `#!/bin/sh
trap '' HUP TERM
orphan() { env -i "$@" </dev/null >/dev/null 2>&1 & echo $! >"$HOME/$CIURMA_MEMBER-$1.pid"; }
orphan sleep 600
orphan tail -f /dev/null
orphan sh -c 'for i in 1 2 3 4 5 6; do sleep 100; done'
`

// orphansOf returns what litter has left for a member. The world does not know them, so the test's end kills them.
func (s *ship) orphansOf(name string) (pids []int) {
	s.t.Helper()
	for _, program := range []string{"sleep", "tail", "sh"} {
		pids = append(pids, s.pidOf(name+"-"+program))
	}
	seen := proc.Family{Includes: func(pid int) bool { return slices.Contains(pids, pid) }}.Census()
	s.t.Cleanup(func() { proc.Family{Known: []proc.Census{seen}}.End(0) })
	return pids
}

// killCiurma kills the supervisor and the runners before any of them can react. It needs startUnderShell.
func (s *ship) killCiurma() {
	s.t.Helper()
	supervisor := s.supervisor()
	s.freezeSupervisor()
	for _, runner := range s.team.Runners() {
		s.signal(runner, syscall.SIGKILL)
		s.awaitDeath(runner)
	}
	s.signal(supervisor, syscall.SIGKILL)
	s.awaitTeam(team.TeamCrashed)
}

func TestOrphansEndWithTheirMember(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		end      func(*ship)
		teamEnds bool
	}{
		"stop":         {func(s *ship) { s.Must("stop") }, true},
		"stop --force": {func(s *ship) { s.freezeSupervisor(); s.Must("stop", "--force") }, true},
		"shutdown":     {func(s *ship) { s.Must("shutdown", "ann") }, false},
		"a crash":      {func(s *ship) { s.signal(s.member("ann").PID, syscall.SIGKILL) }, false},
		"runner's end": {func(s *ship) { s.signal(proc.Parent(s.member("ann").PID), syscall.SIGKILL) }, false},
		"clean":        {func(s *ship) { s.killCiurma(); s.Must("clean") }, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShip(t)
			s.Link("litter", s.WriteFile("litter", litter))
			s.startUnderShell("-- sh -c 'litter; exec sleep 600'")
			s.Must("spawn", "ann", "--agent", "worker")
			s.Must("task", "add", "make a mess", "--run", "litter")
			s.Must("wait")
			s.awaitState("ann", team.Idle)
			anns, leads := s.orphansOf("ann"), s.orphansOf(team.Lead)
			require.True(t, proc.Exists(anns[0]))

			c.end(s)

			for _, pid := range anns {
				s.awaitDeath(pid)
			}
			for _, pid := range leads {
				assert.Equal(t, !c.teamEnds, proc.Exists(pid), "the lead's %s", proc.Describe(pid))
			}
			s.Must("stop")
			s.AwaitNoLeftovers()
		})
	}
}

func TestWhatAHookLeavesInItsSessionEndsWithTheTeam(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	s.WriteFile(filepath.Join(s.team.Root, "settings.json"),
		`{"hooks": {"TaskCreated": [{"hooks": [{"type": "command", "command": "sleep 600 >/dev/null 2>&1 & echo $! >~/left.pid"}]}]}}`)
	s.Must("start", "--detach", "--agent", "command")
	s.Must("task", "add", "toil")
	require.True(t, proc.Exists(s.pidOf("left")))
	s.stop()
}

func TestAnOrphanWithNoEnvironmentIsNotTheUser(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	s.startUnderShell("")
	s.WriteFile("impostor", `trap '' HUP
echo $$ >~/impostor.pid
for try in 1 2; do
	until-file try$try
	ciurma trust >said 2>&1
	echo "exit $?: $(cat said)" >result$try
done
`)
	s.Must("spawn", "ann", "--agent", "command", "--", "sh", "-c", `(env -i HOME="$HOME" PATH="$PATH" sh impostor >/dev/null &); exec sleep 600`)
	s.pidOf("impostor")
	try := func(n int) string {
		s.WriteFile(fmt.Sprint("try", n), "")
		s.awaitFile(fmt.Sprint("result", n), "exit")
		return s.file(fmt.Sprint("result", n))
	}

	assert.Contains(t, try(1), "only the user may trust")
	s.killCiurma()
	assert.Contains(t, try(2), "only the user may trust", "with its runner gone")
	s.Must("trust")
	s.stop()
}
