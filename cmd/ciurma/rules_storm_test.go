package main_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/inbox"
	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/internal/testkit"
)

// teamOnDisk returns a world whose team has files and no process.
func teamOnDisk(t *testing.T) (*testkit.World, *teamtest.Fixture) {
	t.Helper()
	w := testkit.NewWorld(t)
	w.InstallCiurma()
	w.Setenv(team.EnvHome, t.TempDir())
	return w, teamtest.At(t, team.Team{Root: w.Getenv(team.EnvHome), Name: "shop"}, w.Dir)
}

// runUntilKilled runs ciurma, and kills it if it outlasts its time. It reports
// whether it ran to its end; any other failure is the test's.
func runUntilKilled(t *testing.T, w *testkit.World, lifetime time.Duration, args ...string) (stdout []byte, finished bool) {
	var out, remarks bytes.Buffer
	cmd := w.Command("ciurma", args...)
	cmd.Stdout, cmd.Stderr = &out, &remarks
	if !assert.NoError(t, cmd.Start()) {
		return nil, false
	}
	defer time.AfterFunc(lifetime, func() { _ = cmd.Process.Kill() }).Stop()
	err := cmd.Wait()
	if cmd.ProcessState.Exited() {
		assert.NoError(t, err, "ciurma %q: %s", args, &remarks)
	}
	return out.Bytes(), err == nil
}

// A killer picks lifetimes around the time that a command takes under the
// present load, so that about half of them are cut short.
type killer struct {
	mu    sync.Mutex
	usual time.Duration
}

func (k *killer) run(t *testing.T, w *testkit.World, args ...string) ([]byte, bool) {
	k.mu.Lock()
	lifetime := k.usual/2 + rand.N(k.usual)
	k.mu.Unlock()
	stdout, finished := runUntilKilled(t, w, lifetime, args...)
	k.mu.Lock()
	defer k.mu.Unlock()
	if finished {
		k.usual -= k.usual / 8
	} else {
		k.usual += k.usual / 8
	}
	return stdout, finished
}

func TestNoSendIsLostWhileSendersAndTheReaderAreKilled(t *testing.T) {
	t.Parallel()
	const senders, rounds = 32, 4
	w, shop := teamOnDisk(t)
	shop.AddMember("reader", team.Command)

	sent := make([][]string, senders) // the ids that each was given, in order
	sending := killer{usual: 200 * time.Millisecond}
	var storm sync.WaitGroup
	for sender := range senders {
		storm.Go(func() {
			for round := range rounds {
				args := []string{"send", "reader", fmt.Sprint(sender, " ", round)}
				var id []byte
				var finished bool
				if (sender+round)%2 == 0 {
					id, finished = sending.run(t, w, args...)
				} else {
					id, finished = runUntilKilled(t, w, testkit.Timeout, args...)
					assert.True(t, finished, "a send was held up")
				}
				if finished {
					sent[sender] = append(sent[sender], strings.TrimSpace(string(id)))
				}
			}
		})
	}
	calm := make(chan struct{})
	go func() {
		defer close(calm)
		storm.Wait()
	}()

	var arrived []string
	texts := map[string]string{}
	take := func(stdout []byte, _ bool) {
		var batch []inbox.Message
		_ = json.Unmarshal(stdout, &batch) // A reader killed in mid-print has acknowledged nothing.
		for _, m := range batch {
			if id, repeated := texts[m.Text]; repeated {
				assert.Equal(t, id, m.ID, "a repeat keeps its id")
				continue
			}
			texts[m.Text], arrived = m.ID, append(arrived, m.ID)
		}
	}
	reading := killer{usual: 200 * time.Millisecond}
	for raging := true; raging; {
		select {
		case <-calm:
			raging = false
		default:
			take(reading.run(t, w, "inbox", "--as", "reader", "--json"))
		}
	}
	take([]byte(w.Must("inbox", "--as", "reader", "--json")), true)

	for sender, ids := range sent {
		require.NotEmpty(t, ids)
		own := slices.DeleteFunc(slices.Clone(arrived), func(id string) bool { return !slices.Contains(ids, id) })
		assert.Equal(t, ids, own, "sender %d", sender)
	}
	assert.Empty(t, shop.Unread("reader"))
	assert.Empty(t, shop.Unread(team.Lead), "nothing was reported damaged")
}

func TestOfRacingClaimProcessesOneWins(t *testing.T) {
	t.Parallel()
	w, shop := teamOnDisk(t)
	id := shop.Add("the one", team.Edit{})
	results := map[string]*testkit.Result{}
	for name := range strings.FieldsSeq("a b c d e f") {
		shop.AddMember(name, team.Command)
		results[name] = &testkit.Result{}
	}
	var racing sync.WaitGroup
	for name, result := range results {
		racing.Go(func() { *result = w.Run("task", "claim", id, "--as", name) })
	}
	racing.Wait()
	_, winner := shop.StatusAndOwner(id)
	require.Contains(t, results, winner)
	for name, result := range results {
		want := testkit.Result{Stderr: "ciurma: task 1 is already claimed by " + winner + "\n", Code: 3}
		if name == winner {
			want = testkit.Result{Stdout: "1\n"}
		}
		assert.Equal(t, want, *result, name)
	}
}
