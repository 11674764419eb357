package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/outputlog"
	"ciurma/internal/proc"
	"ciurma/internal/team"
	"ciurma/internal/testkit"
)

func TestSupervision(t *testing.T) {
	t.Parallel()
	testkit.Scripts(t, "testdata/supervision", installProps)
}

// props are the programs that the supervision tests find on PATH.
var props = map[string]string{
	// until-file NAME lasts until the test makes that file.
	"until-file": `#!/bin/sh
echo "waiting for $1"
until [ -e "$1" ]; do sleep 0.05; done
`,
	// pid-of NAME prints the id of a member's agent, and fails if it has none.
	"pid-of": `#!/bin/sh
ciurma status --json | tr -d ' \n' | sed -n 's/.*"name":"'"$1"'"[^}]*"pid":\([1-9][0-9]*\).*/\1/p' | grep .
`,
	// lead-process TEAM prints the id of a team's supervisor.
	"lead-process": `#!/bin/sh
sed -n 's/.*"supervisor": *\([1-9][0-9]*\).*/\1/p' "${CIURMA_HOME:-$HOME/.claude}/ciurma/$1/team.json" | grep .
`,
	// signal NAME PID is kill, which not every system has as a program.
	"signal": "#!/bin/sh\nexec /bin/sh -c 'kill -s \"$0\" \"$1\"' \"$@\"\n",
}

func installProps(w *testkit.World) {
	for name, script := range props {
		w.Link(name, w.WriteFile(filepath.Join(w.Home, "props", name), script))
	}
}

// standInClaude is not Claude Code. It is the least that passes for a
// model-driven member: it does not come up while the file "hold" exists, keeps a
// transcript, and then neither reads its mail nor answers a shutdown request.
const standInClaude = `#!/bin/sh
while [ $# -gt 0 ]; do
	case $1 in --session-id | --resume) how=$1 id=$2 ;; esac
	shift
done
echo "$how $id" >>"$CIURMA_MEMBER.runs"
echo "the stand-in is loading"
while [ -e hold ]; do sleep 0.05; done
echo '{"type":"user","message":{"role":"user","content":"hello"}}' >>"$id.jsonl"
echo '{"hook_event_name":"SessionStart","session_id":"'$id'","transcript_path":"'$PWD/$id.jsonl'"}' | ciurma hook >/dev/null
{
	echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"stand-in","version":"1"}}}'
	echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
	echo '{"jsonrpc":"2.0","id":2,"method":"tools/list"}'
	sleep 600
} | ciurma mcp >/dev/null
`

// A ship is a world with the team "ship" in it, watched from outside.
type ship struct {
	*testkit.World
	t    *testing.T
	team team.Team
}

// newShip makes the world, and leaves the start to the test.
func newShip(t *testing.T) *ship {
	t.Helper()
	w := testkit.NewWorld(t)
	w.InstallCiurma()
	installProps(w)
	w.Setenv(team.EnvTeam, "ship")
	return &ship{World: w, t: t, team: team.Team{Root: filepath.Join(w.Home, ".claude"), Name: "ship"}}
}

// launchedShip is a detached team whose lead is a shell, and which can spawn the stand-in.
func launchedShip(t *testing.T) *ship {
	t.Helper()
	s := newShip(t)
	s.Link("claude", s.WriteFile(filepath.Join(s.Home, "props", "claude"), standInClaude))
	s.Must("start", "--detach", "--agent", "command")
	return s
}

// begin starts a ciurma command, and returns the way to wait for its result.
func (s *ship) begin(args ...string) (finish func() testkit.Result) {
	s.t.Helper()
	var stdout, stderr strings.Builder
	cmd := s.Command("ciurma", args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	require.NoError(s.t, cmd.Start())
	return func() testkit.Result {
		s.t.Helper()
		s.awaitDeath(cmd.Process.Pid)
		if err := cmd.Wait(); err != nil {
			require.ErrorAs(s.t, err, new(*exec.ExitError))
		}
		return testkit.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	}
}

// member is one row of 'ciurma status', or the zero row if there is no such member.
func (s *ship) member(name string) team.MemberStatus {
	status, _ := s.team.Status(s.t.Context()) // a team that is not there yet has no rows
	if i := slices.IndexFunc(status.Members, func(m team.MemberStatus) bool { return m.Name == name }); i >= 0 {
		return status.Members[i]
	}
	return team.MemberStatus{}
}

// awaitState also waits for the process and the pane of a member that is alive.
func (s *ship) awaitState(name string, state team.State) (m team.MemberStatus) {
	s.t.Helper()
	s.Await(name+" to be "+string(state), func() bool {
		m = s.member(name)
		return m.State == state && (!state.Alive() || m.PID > 0 && m.Pane != "")
	})
	return m
}

func (s *ship) awaitTeam(condition team.Condition) {
	s.t.Helper()
	s.Await("the team to be "+string(condition), func() bool {
		v, _ := s.team.View()
		return v.Condition == condition
	})
}

func (s *ship) awaitDeath(pid int) {
	s.t.Helper()
	s.Await("a process to end", func() bool { return !proc.Exists(pid) })
}

func (s *ship) awaitPanes(n int) {
	s.t.Helper()
	s.Await("the right number of panes", func() bool { return len(s.Panes()) == n })
}

func (s *ship) awaitOutput(name, text string) {
	s.t.Helper()
	s.Await(name+" to print "+text, func() bool { return strings.Contains(outputlog.Read(s.team.OutputFile(name)), text) })
}

// awaitFile returns once a file of the project holds the text.
func (s *ship) awaitFile(name, text string) {
	s.t.Helper()
	s.Await(name+" to hold "+text, func() bool { return strings.Contains(s.file(name), text) })
}

func (s *ship) file(name string) string {
	content, _ := os.ReadFile(filepath.Join(s.Dir, name)) // one that is missing is empty
	return string(content)
}

func (s *ship) remove(name string) {
	s.t.Helper()
	require.NoError(s.t, os.RemoveAll(filepath.Join(s.Dir, name)))
}

func (s *ship) signal(pid int, sig syscall.Signal) {
	s.t.Helper()
	require.Greater(s.t, pid, 1)
	require.NoError(s.t, syscall.Kill(pid, sig))
}

func (s *ship) supervisor() int {
	s.t.Helper()
	meta, err := s.team.Meta()
	require.NoError(s.t, err)
	return meta.Supervisor
}

// toldLead returns what ciurma itself has put in the lead's inbox about a member.
func (s *ship) toldLead(name string) (texts []string) {
	mail, _ := s.team.Mail(team.Lead) // one that cannot be read tells nothing
	for _, m := range mail {
		if m.From == team.System && strings.HasPrefix(m.Text, name+" ") {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

// taskOwner returns the owner of the team's first task.
func (s *ship) taskOwner() string {
	s.t.Helper()
	task, err := s.team.Task("1")
	require.NoError(s.t, err)
	return task.Owner
}

// stop ends the team, and checks that nothing is left once that has returned.
func (s *ship) stop() {
	s.t.Helper()
	s.Must("stop")
	s.AwaitNoLeftovers()
	require.NoDirExists(s.t, filepath.Dir(s.team.InboxDir()))
}
