//go:build bench && linux

package bench_test

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
)

// A desk is a person's terminal, attached to a tmux in which one program fills the window.
type desk struct {
	rig
	terminal *os.File
	done     beacon
}

// newDesks runs a script as a teammate and bare. It says "echo >done" once it is up.
func newDesks(t *testing.T, script string) (ours, bare desk) {
	withTeam, plain := newTeam(t), newRig(t)
	ours, bare = desk{rig: withTeam, done: withTeam.beacon("done")}, desk{rig: plain, done: plain.beacon("done")}
	ours.Must("spawn", "bob", "--agent", "command", "--", "sh", "-c", script)
	bare.open("sh", "-c", script)
	for _, d := range []*desk{&ours, &bare} {
		d.done.await()
		d.attach()
	}
	ours.Tmux("resize-pane", "-Z", "-t", ours.member("bob").Pane)
	ours.settle()
	return ours, bare
}

func (d *desk) attach() {
	client := d.Command("tmux", "attach")
	terminal, err := pty.StartWithSize(client, &pty.Winsize{Cols: 200, Rows: 50})
	require.NoError(d.t, err)
	d.terminal = terminal
	hangUp := func() { _ = client.Process.Kill() } // It may have ended already.
	timer := time.AfterFunc(2*testkit.Timeout, hangUp)
	d.t.Cleanup(func() {
		timer.Stop()
		hangUp()
		_ = client.Wait()
		terminal.Close()
	})
	d.Await("tmux to attach", func() bool { return d.Tmux("list-clients") != "" })
}

func (d desk) press(keys string) time.Time {
	pressed := time.Now()
	_, err := d.terminal.WriteString(keys)
	require.NoError(d.t, err)
	return pressed
}

func throughput(t *testing.T) []row {
	const line = "ok  \x1b[32mciurma/inbox\x1b[0m 0.512s coverage: 93.1% of statements in ./inbox/... \n"
	output := strings.Repeat(line, 100_000)
	ours, bare := newDesks(t, "echo >done; while read -r _; do cat output; echo >done; done")
	desks := []desk{ours, bare}
	for _, d := range desks {
		d.WriteFile("output", output)
		go func() { _, _ = io.Copy(io.Discard, d.terminal) }()
	}
	var speed [2]series
	for range 7 {
		for i, d := range desks {
			took := d.done.since(d.press("\r"))
			speed[i] = append(speed[i], float64(len(output))/(1<<20)/took.Seconds())
			d.settleBriefly()
		}
	}
	return []row{{"output through the runner", "MiB/s", speed[0], "bare in tmux", speed[1], atLeastTimes(0.8)}}
}

func keyEcho(t *testing.T) []row {
	ours, bare := newDesks(t, "stty raw -echo; echo >done; exec cat")
	var took [2]series
	for key := 'Ā'; key < 'Ā'+100; key++ { // Each is new, so no redraw passes for its echo.
		for i, d := range []desk{ours, bare} {
			took[i].add(d.echo(string(key)))
			time.Sleep(10 * time.Millisecond)
		}
	}
	return []row{{"a key's echo through the runner", "ms", took[0], "bare in tmux", took[1], atMostMore(1)}}
}

func (d desk) echo(key string) time.Duration {
	var shown []byte
	chunk := make([]byte, 64<<10)
	pressed := d.press(key)
	for !bytes.Contains(shown, []byte(key)) {
		n, err := d.terminal.Read(chunk)
		require.NoError(d.t, err)
		shown = append(shown, chunk[:n]...)
	}
	return time.Since(pressed)
}
