//go:build !likemac

package proc

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func lookup(pid int) (process, bool) { return readStat(pid) }

// Namespace names the set of process ids that the caller sees, or is "" if there is only one.
func Namespace() string {
	name, _ := os.Readlink("/proc/self/ns/pid")
	return name
}

// SeesAnother reports whether path leads to a different file for the process
// than for the caller, as it may in a container. The path must hold no links.
func SeesAnother(pid int, path string) bool {
	theirs, err := os.Stat("/proc/" + strconv.Itoa(pid) + "/root" + path)
	if err != nil {
		return false
	}
	ours, err := os.Stat(path)
	return err != nil || !os.SameFile(theirs, ours)
}

// Args returns a process's command line.
func Args(pid int) []string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}

// Environ returns the environment that a process was started with.
func Environ(pid int) []string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return strings.Split(string(data), "\x00")
}

// AdoptOrphans keeps every descendant of the caller a descendant, whatever
// session it moves to, and reaps the adopted ones until ctx is done.
func AdoptOrphans(ctx context.Context) error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	died := make(chan os.Signal, 1)
	signal.Notify(died, syscall.SIGCHLD)
	go func() {
		defer signal.Stop(died)
		for {
			select {
			case <-ctx.Done():
				return
			case <-died:
				reapUnclaimed()
			}
		}
	}()
	return nil
}

// reapUnclaimed reaps the dead children that nobody waits for. Waiting for any
// child would steal exit statuses from os/exec, which collects its own at once.
func reapUnclaimed() {
	const claimWithin = 2 * time.Second
	before := deadChildren()
	time.Sleep(claimWithin)
	if len(before) == 0 {
		return
	}
	for _, pid := range deadChildren() {
		if slices.Contains(before, pid) {
			_, _ = syscall.Wait4(pid, nil, syscall.WNOHANG, nil)
		}
	}
}

func deadChildren() []int {
	var info unix.Siginfo
	if err := unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil); err != nil || info.Signo == 0 {
		return nil
	}
	var pids []int
	for _, p := range table() {
		if p.zombie && p.parent == os.Getpid() {
			pids = append(pids, p.pid)
		}
	}
	return pids
}
