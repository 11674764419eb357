package testkit

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// findProcesses returns the live processes whose environment matches.
func findProcesses(match func(env []string) bool) ([]Process, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var found []Process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || !match(procStrings(pid, "environ")) {
			continue
		}
		found = append(found, Process{
			PID:        pid,
			Args:       procStrings(pid, "cmdline"),
			tmuxServer: procStrings(pid, "comm")[0] == "tmux: server\n",
		})
	}
	return found, nil
}

// procStrings reads a NUL-separated file of /proc. That of a zombie, of another
// user's process or of one that has just ended reads as one empty string.
func procStrings(pid int, file string) []string {
	data, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), file))
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}
