package worker

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

// startWork has a worker run the ready tasks, and returns its reports, which end with its turn.
func startWork(t *testing.T, actor team.Actor) <-chan report {
	t.Helper()
	dir, err := os.MkdirTemp("", "w") //nolint:usetesting // a socket's path must be short
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	listener, err := net.Listen("unix", filepath.Join(dir, "s"))
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	reports := make(chan report, 100)
	go wire.Serve(listener, func(_ struct{}, conn *wire.Conn) {
		defer close(reports)
		for r := range wire.Values[report](conn) {
			reports <- r
		}
	})
	runner, err := wire.Dial(listener.Addr().String(), struct{}{})
	require.NoError(t, err)
	w := &worker{HelperCall: agent.HelperCall{Actor: actor, Runner: runner, Stdout: io.Discard}}
	go func() {
		defer runner.Close()
		w.work(t.Context(), t.Context())
	}()
	return reports
}

func TestACommandWaitsAMomentForItsBlockersResult(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana")
	require.NoError(t, c.SaveActivity("ana", team.Activity{State: team.Working, Turn: 1, InTurn: true}))
	_, err := c.As("ana").Complete(t.Context(), c.Add("schema", team.Edit{}))
	require.NoError(t, err)
	c.Add("read", team.Edit{After: &[]string{"1"}, Run: new("grep -o 'three tables' '" + filepath.Join(c.Root, "tasks/shop/1.json") + "'")})

	for r := range startWork(t, c.AddMember("wes", team.Worker)) {
		if r.Reason == "task 2 waits a moment for the result of task 1" {
			assert.NoError(t, c.As("ana").SettleResults(t.Context(), 1, "three tables"))
		}
	}
	task, err := c.Task("2")
	require.NoError(t, err)
	assert.Equal(t, "three tables", task.Notes.Result.Text)
}
