package testkit

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

func listProcesses() ([]Process, error) {
	procs, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	if err != nil {
		return nil, err
	}
	all := make([]Process, len(procs))
	for i := range procs {
		pid := int(procs[i].Proc.P_pid)
		args, env := procArgs(pid)
		all[i] = Process{PID: pid, Args: args, env: env, tmuxServer: isTmuxServer(&procs[i])}
	}
	return all, nil
}

// procArgs reads kern.procargs2: the number of arguments, the executable's
// path, padding, the arguments and the environment. A zombie has none.
func procArgs(pid int) (args, env []string) {
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return nil, nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	argc := min(int(binary.NativeEndian.Uint32(data)), len(words))
	if !slices.ContainsFunc(words[argc:], func(word string) bool { return word != "" }) {
		return words[:argc], nil
	}
	return words[:argc], words[argc:]
}

// workingDir is proc_pidinfo with PROC_PIDVNODEPATHINFO, as in sys/proc_info.h.
// It returns "" for a process that has ended.
func workingDir(pid int) string {
	const callPIDInfo, vnodePathInfo = 2, 9
	var dirs struct {
		current, _ struct {
			_    [152]byte
			path [1024]byte
		}
	}
	_, _, _ = syscall.Syscall6(syscall.SYS_PROC_INFO, callPIDInfo, uintptr(pid), vnodePathInfo, 0, uintptr(unsafe.Pointer(&dirs)), unsafe.Sizeof(dirs))
	return unix.ByteSliceToString(dirs.current.path[:])
}

// isTmuxServer tells a server from a client by its being a daemon.
func isTmuxServer(p *unix.KinfoProc) bool {
	return unix.ByteSliceToString(p.Proc.P_comm[:]) == "tmux" && p.Eproc.Ppid == 1
}
