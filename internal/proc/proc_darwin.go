package proc

import (
	"context"
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"

	"ciurma/internal/diag"
)

// SSTOP and SZOMB in sys/proc.h.
const stateSuspended, stateZombie = 4, 5

func fromKernel(k *unix.KinfoProc) process {
	return process{
		pid: int(k.Proc.P_pid), parent: int(k.Eproc.Ppid), name: unix.ByteSliceToString(k.Proc.P_comm[:]),
		zombie: k.Proc.P_stat == stateZombie, suspended: k.Proc.P_stat == stateSuspended,
	}
}

func lookup(pid int) (process, bool) {
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	return fromKernel(k), true
}

func table() []process {
	rows, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	diag.Ignore("list the processes", err)
	all := make([]process, len(rows))
	for i := range rows {
		all[i] = fromKernel(&rows[i])
	}
	return all
}

// SeesAnother returns false: on macOS a path means the same to every process.
func SeesAnother(int, string) bool { return false }

// Args returns a process's command line.
func Args(pid int) []string {
	// The block has their number, the program's path, padding, and then the arguments.
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	if len(data) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(int(binary.NativeEndian.Uint32(data)), len(words))]
}

// Environ returns the process's arguments too, since the kernel gives both as one block.
func Environ(pid int) []string {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return strings.Split(string(data), "\x00")
}

// MountedNoExec reports whether path is on a disk from which no program may be run.
func MountedNoExec(path string) bool {
	var disk unix.Statfs_t
	return unix.Statfs(path, &disk) == nil && disk.Flags&unix.MNT_NOEXEC != 0
}

// AdoptOrphans does nothing: macOS has no subreaper, so a descendant whose
// parent has died can be found only by its mark.
func AdoptOrphans(context.Context) error { return nil }

// FlockHolder returns 0: macOS does not say who holds a flock.
func FlockHolder(string) int { return 0 }

// Flocks returns nothing, for the same reason.
func Flocks() map[int][]string { return nil }
