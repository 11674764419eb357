package proc

import (
	"bytes"
	"context"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"ciurma/internal/diag"
)

func lookup(pid int) (process, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return process{}, false
	}
	// The state and the parent follow the program's name, which may hold anything.
	open, end := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	fields := bytes.Fields(stat[end+1:])
	if open >= end || len(fields) < 2 {
		return process{}, false
	}
	parent, err := strconv.Atoi(string(fields[1]))
	state := fields[0][0]
	return process{
		pid: pid, parent: parent, name: string(stat[open+1 : end]),
		zombie: state == 'Z', suspended: state == 'T' || state == 't', waiting: state != 'R' && state != 'D',
	}, err == nil
}

func table() []process {
	entries, err := os.ReadDir("/proc")
	diag.Ignore("list the processes", err)
	var all []process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := lookup(pid); ok {
				all = append(all, p)
			}
		}
	}
	return all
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

// MountedNoExec reports whether path is on a disk from which no program may be run.
func MountedNoExec(path string) bool {
	var disk unix.Statfs_t
	return unix.Statfs(path, &disk) == nil && disk.Flags&unix.ST_NOEXEC != 0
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
