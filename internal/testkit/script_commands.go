package testkit

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func scriptAwait(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) < 2 {
		ts.Fatalf("usage: [!] await REGEXP PROGRAM [ARG...]")
	}
	pattern, err := regexp.Compile("(?m)" + args[0])
	ts.Check(err)
	if _, err := lookPath(args[1], ts.Getenv("PATH")); err != nil {
		ts.Fatalf("%v", err)
	}
	var stdout, stderr string
	arrived := eventually(func() bool {
		stdout, stderr = execUnlogged(ts, args[1:])
		return pattern.MatchString(stdout) != neg
	})
	fmt.Fprint(ts.Stdout(), stdout)
	fmt.Fprint(ts.Stderr(), stderr)
	if !arrived {
		ts.Fatalf("still waiting after %v", Timeout)
	}
}

// execUnlogged takes the output by way of files, which keeps hundreds of
// attempts out of the script's log.
func execUnlogged(ts *testscript.TestScript, command []string) (stdout, stderr string) {
	out := filepath.Join(scriptWorld(ts).root, "await")
	exitCode(ts, append([]string{"/bin/sh", "-c", `exec "$@" >"$0.out" 2>"$0.err"`, out}, command...))
	return ts.ReadFile(out + ".out"), ts.ReadFile(out + ".err")
}

func scriptStatus(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM [ARG...]")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	if got := exitCode(ts, args[1:]); got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

func exitCode(ts *testscript.TestScript, command []string) int {
	err := ts.Exec(command[0], command[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

func scriptSetvar(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: setvar NAME")
	}
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

func scriptNoLeftovers(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 0 {
		ts.Fatalf("usage: no-leftovers")
	}
	if w := scriptWorld(ts); !eventually(w.isEmpty) {
		ts.Fatalf("left after %v: panes %v, processes %q", Timeout, w.Panes(), w.Leftovers())
	}
}

func scriptWorld(ts *testscript.TestScript) *World { return ts.Value(worldKey{}).(*World) }
