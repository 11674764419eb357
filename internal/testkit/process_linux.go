package testkit

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"ciurma/internal/platform"
)

func listProcesses() ([]Process, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var all []Process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		all = append(all, Process{
			PID:        pid,
			Args:       procStrings(pid, "cmdline"),
			tmuxServer: procStrings(pid, "comm")[0] == "tmux: server\n",
			env:        visibleEnv(pid),
		})
	}
	return all, nil
}

// visibleEnv withholds, in a build like a Mac's, what macOS would.
func visibleEnv(pid int) []string {
	if platform.Mac && strings.HasPrefix(procLink(pid, "exe"), "/usr/bin/") {
		return nil
	}
	return procStrings(pid, "environ")
}

func workingDir(pid int) string { return procLink(pid, "cwd") }

// procStrings reads a NUL-separated file of /proc. That of a zombie, of another
// user's process or of one that has just ended reads as one empty string.
func procStrings(pid int, file string) []string {
	data, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), file))
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}

// procLink reads a link of /proc, which for such a process is empty.
func procLink(pid int, link string) string {
	target, _ := os.Readlink(filepath.Join("/proc", strconv.Itoa(pid), link))
	return target
}
