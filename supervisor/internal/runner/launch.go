package runner

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"ciurma/internal/lossless"
	"ciurma/internal/plain"
	"ciurma/internal/proc"
	"ciurma/internal/statefile"
)

// ErrCancelled means that the launch was taken by another process, or given up.
var ErrCancelled = errors.New("this launch is no longer wanted")

// LaunchCheckInterval is how often one who waits for a launched process to call
// looks whether it has exited instead.
const LaunchCheckInterval = 100 * time.Millisecond

// A LaunchFile is the path of a private file that tells a new process what to do.
//
// That process is started by a terminal, which reports neither its exit nor its
// last words. So its id and its standard error go to a log beside the file.
type LaunchFile string

func (f LaunchFile) log() string { return string(f) + ".log" }

// Write leaves v in the file, for a new process to take.
func (f LaunchFile) Write(v any) error {
	data, err := lossless.Marshal(v)
	if err != nil {
		return err
	}
	// The blank line takes room for the log now, in case the disk is about to fill.
	if err := os.WriteFile(f.log(), []byte("\n"), 0o600); err != nil {
		return err
	}
	return statefile.Publish(string(f), data)
}

// Command returns the command line that has 'ciurma subcommand' take the file.
func (f LaunchFile) Command(ciurma, subcommand string) []string {
	const logged = `exec 2>>"$1"; echo $$ >&2; shift; exec "$@"`
	return []string{"/bin/sh", "-c", logged, "sh", f.log(), ciurma, subcommand, string(f)}
}

// Take reads the file into v and deletes it. Of several who try, one succeeds.
func (f LaunchFile) Take(v any) error {
	const limit = 64 << 20
	err := statefile.ReadJSON(string(f), limit, v)
	if err == nil {
		err = os.Remove(string(f))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return ErrCancelled
	}
	return err
}

// Gone reports whether the file has been taken or removed.
func (f LaunchFile) Gone() bool {
	_, err := os.Stat(string(f))
	return err != nil
}

// Exited reports whether the process that Command started has come and gone,
// and what it said.
func (f LaunchFile) Exited() (lastWords string, exited bool) {
	if pid, _ := f.readLog(); pid == 0 || proc.Exists(pid) {
		return "", false
	}
	return cmp.Or(f.Said(), "it said nothing, so it may have been killed"), true // only now is the log complete
}

// Said returns, in one line, what the process has written to its standard error.
func (f LaunchFile) Said() string {
	_, said := f.readLog()
	return plain.Short(strings.TrimPrefix(said, "ciurma: "), 500)
}

// readLog returns no id until the process has started.
func (f LaunchFile) readLog() (pid int, said string) {
	data, _ := os.ReadFile(f.log())
	first, said, _ := strings.Cut(strings.TrimSpace(string(data)), "\n")
	pid, _ = strconv.Atoi(first)
	return pid, said
}

// Remove removes the log, and the file if nobody took it.
func (f LaunchFile) Remove() {
	_ = os.Remove(string(f))
	_ = os.Remove(f.log())
}
