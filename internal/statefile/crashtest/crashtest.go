// Package crashtest runs parts of a test in real processes, which can race, be
// killed and run out of disk. Each is the test binary, started again.
package crashtest

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	roleVariable = "CRASHTEST_ROLE"
	lineTimeout  = time.Minute
)

// Roles are what a child can be asked to do, by name. When a role returns, its
// child prints "done" or "error: " and the error.
type Roles map[string]func(args []string) error

// Main is a TestMain. In a child it runs a role; otherwise it runs the tests,
// with property tests quick and seeded unless the -rapid flags say otherwise.
func Main(m *testing.M, roles Roles) {
	if role := os.Getenv(roleVariable); role != "" {
		runRole(roles[role])
		return
	}
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "30", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value) // The flags exist only where rapid is imported.
	}
	m.Run()
}

func runRole(role func([]string) error) {
	go func() { // Standard input ends when the parent does.
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	if err := role(os.Args[1:]); err != nil {
		fmt.Println("error:", err)
		return
	}
	fmt.Println("done")
}

// Pause prints "paused" and waits, in a child, to be killed.
func Pause() error {
	fmt.Println("paused")
	select {}
}

// FillDisk makes this process's writes fail once a file reaches size bytes.
func FillDisk(size uint64) error {
	return syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: size})
}

// DropRoot makes file modes apply to this process, if they did not.
func DropRoot() error {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil
	}
	return syscall.Setuid(nobody)
}

// Flock holds a flock on a file or folder until the test ends, as another
// program might. It creates a file if there is nothing at path.
func Flock(t *testing.T, path string) {
	t.Helper()
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		file, err = os.Create(path)
	}
	require.NoError(t, err)
	t.Cleanup(func() { _ = file.Close() })
	require.NoError(t, syscall.Flock(int(file.Fd()), syscall.LOCK_EX))
}

// Child is a running role.
type Child struct {
	// Lines is its output. It closes after the child has exited and been reaped.
	Lines <-chan string

	process *os.Process
}

// Start runs a role. The child ends with the test at the latest.
func Start(t *testing.T, role string, args ...string) *Child {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(self, args...)
	cmd.Env = []string{roleVariable + "=" + role, "GORACE=atexit_sleep_ms=0 halt_on_error=1", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
	_, err = cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(t, cmd.Start())

	lines := make(chan string, 64)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(output); scanner.Scan(); {
			lines <- scanner.Text()
		}
		_ = cmd.Wait()
	}()
	child := &Child{Lines: lines, process: cmd.Process}
	t.Cleanup(child.Kill)
	return child
}

// Next waits for the child's next line.
func (c *Child) Next(t *testing.T) string {
	t.Helper()
	select {
	case line, ok := <-c.Lines:
		require.True(t, ok, "the child exited without another line")
		return line
	case <-time.After(lineTimeout):
		require.FailNow(t, "the child printed nothing", "waited %v", lineTimeout)
		return ""
	}
}

// Strike sends SIGKILL, and leaves the child's last lines to be read.
func (c *Child) Strike() {
	_ = c.process.Kill()
}

// Kill sends SIGKILL and returns once the child is gone.
func (c *Child) Kill() {
	c.Strike()
	for open := true; open; {
		_, open = <-c.Lines
	}
}
