//go:build bench && linux

package bench_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
)

func tenTimes(t *testing.T) (rows []row) {
	usual, large := newSizedTeam(t, 5, 100, 0), newSizedTeam(t, 50, 1000, 100_000)
	command := func(args ...string) func(rig) time.Duration {
		return func(r rig) time.Duration { return r.clock("ciurma", args...) }
	}
	for _, m := range []struct {
		name    string
		measure func(rig) time.Duration
		limit   float64
	}{
		{"send", rig.timeSend, 1.3},
		{"task claim ID", rig.timeClaim, 1.3},
		{"task claim", rig.timeClaimNext, 10},
		{"task list", command("task", "list"), 10},
		{"status", command("status"), 10},
	} {
		var took [2]series
		for range 15 {
			for i, r := range []rig{usual, large} {
				took[i].add(m.measure(r))
				r.settleBriefly()
			}
		}
		rows = append(rows, row{"`" + m.name + "` at ten times the size", "ms", took[1], "the usual size", took[0], atMostTimes(m.limit)})
	}
	return rows
}

func newSizedTeam(t testing.TB, teammates, tasks, pastMessages int) rig {
	names := []string{"bob"}
	for len(names) < teammates {
		names = append(names, fmt.Sprint("mate", len(names)))
	}
	r := newTeam(t, names...)
	r.addTasks(tasks)
	r.addHistory(pastMessages)
	r.settle()
	return r
}

// addHistory writes what that many delivered messages would have left.
func (r rig) addHistory(messages int) {
	var lines bytes.Buffer
	for i := range messages {
		e := team.Event{Time: time.Now(), Kind: team.EventMessage, From: "mate1", To: "bob", ID: fmt.Sprint(i), Text: "The schema has three tables."}
		require.NoError(r.t, json.NewEncoder(&lines).Encode(e))
	}
	history, err := os.OpenFile(filepath.Join(r.team().Root, "ciurma", teamName, "history.jsonl"), os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(r.t, err)
	defer history.Close()
	_, err = lines.WriteTo(history)
	require.NoError(r.t, err)
	require.NoError(r.t, history.Sync())
}
