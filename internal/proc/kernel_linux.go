package proc

import (
	"bytes"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"ciurma/internal/diag"
)

// tick is the unit of the times in /proc.
const tick = 10 * time.Millisecond

// readStat keeps off the heap. A runner calls it for each of the machine's
// processes, again and again, and the garbage would be much of its memory.
func readStat(pid int) (process, bool) {
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return process{}, false
	}
	defer unix.Close(fd)
	var buffer [1024]byte // twice what the fields up to the start time can take
	size, err := unix.Read(fd, buffer[:])
	if err != nil {
		return process{}, false
	}
	stat := buffer[:size]
	// These fields follow the program's name, which may hold anything.
	const stateField, parentField, sessionField, threadsField, startField = 0, 1, 3, 17, 19
	open, end := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	var fields [startField + 1][]byte
	rest := bytes.TrimSpace(stat[end+1:])
	for i := range fields {
		fields[i], rest, _ = bytes.Cut(rest, []byte(" "))
	}
	if open >= end || len(fields[startField]) == 0 {
		return process{}, false
	}
	number := func(field int) int {
		n, _ := strconv.Atoi(string(fields[field]))
		return n
	}
	state := fields[stateField][0] // of the first thread, which others can outlive
	return process{
		pid: pid, parent: number(parentField), session: number(sessionField),
		started: time.Duration(number(startField)) * tick, name: string(stat[open+1 : end]),
		zombie:    state == 'Z' && number(threadsField) <= 1,
		suspended: state == 'T' || state == 't', waiting: state != 'R' && state != 'D' && state != 'Z',
	}, true
}

// now reads the clock by which the kernel dates a process's start.
func now() time.Duration {
	var sinceBoot unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &sinceBoot) // every kernel that Go runs on has it
	return time.Duration(sinceBoot.Nano())
}

func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // without it, start times still tell most boots apart
	return string(bytes.TrimSpace(id))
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

// MountedNoExec reports whether path is on a disk from which no program may be run.
func MountedNoExec(path string) bool {
	var disk unix.Statfs_t
	return unix.Statfs(path, &disk) == nil && disk.Flags&unix.ST_NOEXEC != 0
}
