package main_test

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/proc"
	"ciurma/internal/team"
	"ciurma/internal/testkit"
)

// linger NAME leaves a process in a session of its own, with its id in ~/NAME.pid.
const linger = `#!/bin/sh
echo "$(daemon </dev/null 2>/dev/null &)" >"$HOME/$1.pid"
`

// shipWithJobs is a team in a git repository, with this ciurma.json and these TaskCompleted handlers.
func shipWithJobs(t *testing.T, ciurmaJSON, handlers string) *ship {
	t.Helper()
	s := newShip(t)
	s.installDaemon()
	s.Link("linger", s.WriteFile(filepath.Join(s.Home, "props", "linger"), linger))
	s.WriteFile(filepath.Join(s.team.Root, "ciurma.json"), ciurmaJSON)
	s.WriteFile(filepath.Join(s.team.Root, "settings.json"), `{"hooks": {"TaskCompleted": [{"hooks": [`+handlers+`]}]}}`)
	s.shell("git init -q && git commit -q --allow-empty -m first")
	s.startUnderShell("-- until-file lead-may-go")
	s.Must("task", "add", "toil")
	s.Must("task", "claim", "1", "--as", team.Lead)
	return s
}

// pidOf waits for the id in ~/NAME.pid.
func (s *ship) pidOf(name string) (pid int) {
	s.t.Helper()
	s.Await(name+" to start", func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(s.file("../home/" + name + ".pid")))
		return pid > 0
	})
	return pid
}

func TestWhateverCiurmaStartsEndsWithTheTeam(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*ship){
		"stop":         func(s *ship) { s.Must("stop") },
		"stop --force": func(s *ship) { s.Must("stop", "--force") },
		"stop --force, with the lead process frozen": func(s *ship) { s.freezeSupervisor(); s.Must("stop", "--force") },
		"the lead's exit": func(s *ship) { s.WriteFile("lead-may-go", "") },
		"the orphans":     func(s *ship) { s.signal(s.supervisor(), syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := shipWithJobs(t, `{"orphanGrace": 0, "worktreeSetup": "linger setup",
				"hooks": {"TeammateSpawn": [{"hooks": [{"type": "command", "command": "linger spawn-hook"}]}]}}`,
				`{"type": "command", "command": "echo $PPID >~/caller.pid; echo $$ >~/hook.pid; exec sleep 600"},
				{"type": "command", "command": "linger async-hook; sleep 600", "async": true}`)
			s.WriteFile(".git/hooks/post-checkout", "#!/bin/sh\nlinger checkout-hook\n")
			s.WriteFile(".git/hooks/post-merge", "#!/bin/sh\nlinger merge-hook\n")
			s.Must("spawn", "ann", "--agent", "worker", "--worktree")
			s.shell("cd ~/.claude/ciurma/ship/worktrees/ann && git commit -q --allow-empty -m work")
			s.Must("merge", "ann")
			done := s.begin("task", "done", "1")
			for _, job := range []string{"setup", "spawn-hook", "checkout-hook", "merge-hook", "hook", "async-hook"} {
				require.True(t, proc.Exists(s.pidOf(job)), job)
			}
			s.signal(s.pidOf("caller"), syscall.SIGKILL)
			done()

			end(s)
			s.AwaitNoLeftovers()
		})
	}
}

func TestWhatASetupStartsLastsAsLongAsItsMember(t *testing.T) {
	t.Parallel()
	s := shipWithJobs(t, `{"worktreeSetup": "linger ${PWD##*/}; touch dirty; [ ${PWD##*/} != cy ]"}`, "")
	s.Must("spawn", "ann", "--agent", "worker", "--worktree")
	s.Must("spawn", "bob", "--agent", "worker", "--worktree")
	assert.Equal(t, 1, s.Run("spawn", "cy", "--agent", "worker", "--worktree").Code)
	assert.False(t, proc.Exists(s.pidOf("cy")), "a setup that failed")

	s.signal(s.awaitState("bob", team.Idle).PID, syscall.SIGKILL)
	s.awaitDeath(s.pidOf("bob"))
	s.Must("restart", "ann")
	assert.True(t, proc.Exists(s.pidOf("ann")), "after a restart")
	s.Must("shutdown", "ann")
	s.awaitDeath(s.pidOf("ann"))
}

func TestAHookThatTheEndCutsShortLetsNothingThrough(t *testing.T) {
	t.Parallel()
	s := shipWithJobs(t, `{}`, `{"type": "command", "command": "echo $$ >~/hook.pid; exec sleep 600"}`)
	done := s.begin("task", "done", "1")
	s.pidOf("hook")
	s.Must("stop")
	assert.Contains(t, done().Stderr, "team ship has ended")
	s.AwaitNoLeftovers()
}

func TestAHookCanStopTheTeam(t *testing.T) {
	t.Parallel()
	s := shipWithJobs(t, `{}`, `{"type": "command", "command": "linger before; ciurma stop && linger after"}`)
	s.Run("task", "done", "1")
	assert.NotEmpty(t, s.file("../home/after.pid"), "the hook went on")
	s.AwaitNoLeftovers()
}

func TestTheEndSparesWhatServesOthers(t *testing.T) {
	t.Parallel()
	s := shipWithJobs(t, `{}`, `{"type": "command", "command": "./hook >/dev/null 2>&1"}`)
	s.WriteFile("hook", `#!/bin/sh
linger ours
env -u CIURMA_JOB_TEAM -u CIURMA_JOB_WORKTREE linger editor
unset TMUX
tmux -L mine new-session -d -P -F '#{pane_pid}' sh >~/shell.pid
printf 'url=https://example.com\nusername=u\npassword=p\n' | git credential-cache --socket ~/git/socket store
ciurma start --team other --teammate-mode in-process --agent command -- sh -c 'echo $$ >~/other.pid; exec sleep 600' &
`)
	s.Must("task", "done", "1")
	other := s.pidOf("other")
	s.Must("stop")

	assert.False(t, proc.Exists(s.pidOf("ours")))
	assert.True(t, proc.Exists(s.pidOf("shell")), "a shell in a tmux server")
	assert.True(t, proc.Exists(s.pidOf("editor")), "what was started without the marks")
	assert.True(t, proc.Exists(other), "another team's lead")
	s.shell("echo url=https://example.com | git credential-cache --socket ~/git/socket get | grep password=p")
}

// A tmux server hands the environment of the hook that started it to every pane.
func TestTheEndSparesWhatTheUserStartsInAHooksTmuxServer(t *testing.T) {
	t.Parallel()
	s := shipWithJobs(t, `{}`, `{"type": "command", "command": "linger ours; tmux -L mine has-session || TMUX= tmux -L mine new-session -d sh"}`)
	s.Must("task", "add", "more")
	s.Must("task", "done", "1")
	s.shell("rm ~/ours.pid; tmux -L mine send-keys 'linger users; ciurma task claim 2 --team ship --as team-lead; ciurma task done 2 --team ship; exit' Enter")
	users, ours := s.pidOf("users"), s.pidOf("ours")
	s.Must("stop")
	assert.True(t, proc.Exists(users))
	assert.False(t, proc.Exists(ours), "left by a hook that was set off in that server")
}

func TestARunThatAHookResumesOutlivesTheHook(t *testing.T) {
	t.Parallel()
	s := shipWithJobs(t, `{}`, `{"type": "command", "command": "ciurma stop && ciurma resume --detach"}`)
	s.Must("task", "done", "1")
	s.awaitState(team.Lead, team.Working)
	s.stop()
}

func TestWhatNotifyCommandLeavesEndsWithTheTeam(t *testing.T) {
	t.Parallel()
	s := shipWithJobs(t, `{"notifyCommand": "linger notify"}`, "")
	s.installStandIn()
	s.Must("spawn", "ann", "--agent", "claude", "--permission-mode", "bypassPermissions")
	s.Must("spawn", "bob", "--agent", "claude")
	s.Must("send", "ann", "this needs approval", "--as", "bob")
	s.pidOf("notify")
	s.stop()
}

func TestTheBoardOfAKilledLeadProcessEndsWithTheTeam(t *testing.T) {
	t.Parallel()
	h := newHelm(t, "100", "30")
	h.lead("-- sleep 600")
	h.Tmux("send-keys", "-t", h.pane, "C-]")
	h.AwaitScreen(h.pane, "ship  running")
	h.signal(h.supervisor(), syscall.SIGKILL)
	h.Await("the board to end", func() bool {
		return !slices.ContainsFunc(h.Leftovers(), func(p testkit.Process) bool { return slices.Contains(p.Args, "board") })
	})
}
