package proc

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"ciurma/internal/diag"
)

func readStat(pid int) (process, bool) {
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

// MountedNoExec reports whether path is on a disk from which no program may be run.
func MountedNoExec(path string) bool {
	var disk unix.Statfs_t
	return unix.Statfs(path, &disk) == nil && disk.Flags&unix.ST_NOEXEC != 0
}
