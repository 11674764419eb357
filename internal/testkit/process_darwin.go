package testkit

import (
	"encoding/binary"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// findProcesses returns the live processes whose environment matches.
func findProcesses(match func(env []string) bool) ([]Process, error) {
	procs, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	if err != nil {
		return nil, err
	}
	var found []Process
	for i := range procs {
		pid := int(procs[i].Proc.P_pid)
		if args, env := procArgs(pid); match(env) {
			found = append(found, Process{PID: pid, Args: args, tmuxServer: isTmuxServer(&procs[i])})
		}
	}
	return found, nil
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
	return words[:argc], words[argc:]
}

// isTmuxServer tells a server from a client by its being a daemon.
func isTmuxServer(p *unix.KinfoProc) bool {
	return unix.ByteSliceToString(p.Proc.P_comm[:]) == "tmux" && p.Eproc.Ppid == 1
}
