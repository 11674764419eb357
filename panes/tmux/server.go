package tmux

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"ciurma/internal/diag"
	"ciurma/panes/internal/process"
)

const callTimeout = 10 * time.Second

var errGone = errors.New("the tmux server has exited")

// A server is one run of a tmux server. With no socket, it is whichever one
// plain tmux reaches under env.
type server struct {
	env     process.Env
	socket  string
	pid     string
	started string
}

// addressFormat is how a Place names a server.
const addressFormat = "#{socket_path},#{pid},#{start_time}"

// address matches both addressFormat and $TMUX, which ends in a session instead.
var address = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+),(\d+),(-?\d+)$`) })

func parseServer(env []string, text string) server {
	m := address().FindStringSubmatch(text)
	if m == nil {
		return server{env: env}
	}
	return server{env: env, socket: m[1], pid: m[2], started: m[3]}
}

// isSame fails on a later server at the same socket, whose IDs mean other panes.
func (s server) isSame() condition {
	return equal("pid", s.pid).and(equal("start_time", s.started))
}

// holdsCaller reports whether env is that of a pane of this server.
func (s server) holdsCaller() bool {
	caller := parseServer(nil, s.env.Get("TMUX"))
	return caller.socket == s.socket && caller.pid == s.pid
}

func (s server) args(args ...string) []string {
	if s.socket == "" {
		return args
	}
	return append([]string{"-S", s.socket}, args...)
}

// run is the one door to the server. The script goes by standard input, since
// a command line is limited to 16 KiB and splits at any word that ends in ";".
// The words in before, if any, come first on the command line.
func (s server) run(ctx context.Context, sc script, before ...string) (string, error) {
	return s.runFor(ctx, callTimeout, sc, before...)
}

// runFor is run with a timeout of the caller's, or with none if that is zero.
func (s server) runFor(ctx context.Context, timeout time.Duration, sc script, before ...string) (string, error) {
	args := slices.Concat(s.args("-u"), before, []string{"source-file", "-"})
	began := time.Now()
	out, err := s.env.Run(ctx, process.Call{
		Program: "tmux",
		Args:    args,
		Input:   sc.String() + "\n",
		Timeout: timeout,
	})
	if diag.On() {
		logCall(args, sc, out, err, began)
	}
	return out, s.classifyError(err)
}

// classifyError tells a server that has exited from one that cannot be asked.
func (s server) classifyError(err error) error {
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return errNotInstalled()
	case process.StderrContains(err, "no server running", "server exited", "lost server"):
		return errGone
	case !process.StderrContains(err, "error connecting"):
		return err
	case !s.mayBeRunning() && (s.pid != "" || process.StderrContains(err, "No such file")):
		return errGone
	case process.StderrContains(err, "No such file"):
		return fmt.Errorf("%w; if process %s is still tmux, `kill -USR1 %[2]s` brings its socket back", err, s.pid)
	}
	return err
}

func (s server) mayBeRunning() bool {
	pid, err := strconv.Atoi(s.pid)
	return err == nil && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}
