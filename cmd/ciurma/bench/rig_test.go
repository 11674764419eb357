//go:build bench && linux

package bench_test

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
)

const teamName = "crew"

// A rig is a world with ciurma in it, and instruments.
type rig struct {
	*testkit.World
	t testing.TB
}

func newRig(t testing.TB) rig {
	r := rig{testkit.NewWorld(t), t}
	r.InstallCiurma()
	return r
}

// newTeam starts a team whose lead, and each of whose teammates, does nothing.
func newTeam(t testing.TB, teammates ...string) rig {
	r := newRig(t)
	r.open("ciurma", "start", "--team", teamName, "--teammate-mode", "tmux", "--agent", "command", "--", "cat")
	r.awaitState(team.Lead, team.Working)
	for _, name := range teammates {
		r.Must("spawn", name, "--agent", "command", "--", "cat")
	}
	return r
}

// open runs a program in the first pane of the world's tmux.
func (r rig) open(command ...string) {
	r.Tmux(append([]string{"new-session", "-d", "-x", "200", "-y", "50", "-c", r.Dir, "env"}, command...)...)
}

func (r rig) team() team.Team {
	return team.Team{Root: filepath.Join(r.Home, ".claude"), Name: teamName}
}

func (r rig) actor(name string) team.Actor {
	actor, err := team.Caller{Name: team.User, Person: true}.Actor(r.team(), name)
	require.NoError(r.t, err)
	return actor
}

// member returns a member's status, which is zero while there is none.
func (r rig) member(name string) team.MemberStatus {
	var status team.Status
	if result := r.Run("status", "--json"); result.Code == 0 {
		require.NoError(r.t, json.Unmarshal([]byte(result.Stdout), &status))
	}
	if i := slices.IndexFunc(status.Members, func(m team.MemberStatus) bool { return m.Name == name }); i >= 0 {
		return status.Members[i]
	}
	return team.MemberStatus{}
}

func (r rig) awaitState(name string, state team.State) {
	r.Await(name+" to be "+string(state), func() bool { return r.member(name).State == state })
}

// clock times a program from its start to its exit, with its output discarded.
func (r rig) clock(program string, args ...string) time.Duration {
	cmd := r.Command(program, args...)
	started := time.Now()
	err := cmd.Run()
	took := time.Since(started)
	require.NoError(r.t, err, "%s %q", program, args)
	return took
}

// begin starts a ciurma command, and returns when that was and how to see it out.
func (r rig) begin(args ...string) (started time.Time, finish func()) {
	cmd := r.Command("ciurma", args...)
	started = time.Now()
	require.NoError(r.t, cmd.Start())
	return started, func() { require.NoError(r.t, cmd.Wait(), "ciurma %q", args) }
}

// A beacon is a named pipe in the project's folder, by which a program says that it has got somewhere.
type beacon struct {
	t     testing.TB
	pipe  *os.File
	lines *bufio.Reader
}

func (r rig) beacon(name string) beacon {
	path := filepath.Join(r.Dir, name)
	require.NoError(r.t, syscall.Mkfifo(path, 0o600))
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { pipe.Close() })
	return beacon{r.t, pipe, bufio.NewReader(pipe)}
}

// await returns the next line, and when it came.
func (b beacon) await() (line string, at time.Time) {
	require.NoError(b.t, b.pipe.SetReadDeadline(time.Now().Add(testkit.Timeout)))
	line, err := b.lines.ReadString('\n')
	at = time.Now()
	require.NoError(b.t, err)
	return line, at
}

// since returns how long after a moment the next line came.
func (b beacon) since(moment time.Time) time.Duration {
	_, at := b.await()
	return at.Sub(moment)
}
