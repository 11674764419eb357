package proc

import (
	"time"

	"golang.org/x/sys/unix"

	"ciurma/internal/diag"
)

// SSTOP and SZOMB in sys/proc.h.
const stateSuspended, stateZombie = 4, 5

func fromKernel(k *unix.KinfoProc) process {
	session, _ := unix.Getsid(int(k.Proc.P_pid)) // a zombie has none
	return process{
		session: max(session, 0), started: time.Duration(k.Proc.P_starttime.Nano()),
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

// now reads the clock by which the kernel dates a process's start.
func now() time.Duration { return time.Duration(time.Now().UnixNano()) }

func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid") // without it, start times still tell most boots apart
	return id
}

func argumentBlock(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return data
}

// MountedNoExec reports whether path is on a disk from which no program may be run.
func MountedNoExec(path string) bool {
	var disk unix.Statfs_t
	return unix.Statfs(path, &disk) == nil && disk.Flags&unix.MNT_NOEXEC != 0
}
