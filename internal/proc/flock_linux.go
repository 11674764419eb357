//go:build !likemac

package proc

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// FlockHolder returns the process that holds an exclusive flock on path, or 0.
func FlockHolder(path string) int {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0
	}
	want := fmt.Sprintf("%02x:%02x:%d", unix.Major(stat.Dev), unix.Minor(stat.Dev), stat.Ino)
	for pid, file := range flocksIn("/proc/locks") {
		if file == want {
			return pid
		}
	}
	return 0
}

// Flocks returns the files on which each process holds an exclusive flock. One
// that has been removed is listed under the path that it had.
func Flocks() map[int][]string {
	held := map[int][]string{}
	for pid := range flocksIn("/proc/locks") {
		if _, seen := held[pid]; !seen {
			held[pid] = flockedBy(pid)
		}
	}
	return held
}

func flockedBy(pid int) (paths []string) {
	dir := "/proc/" + strconv.Itoa(pid)
	descriptors, _ := os.ReadDir(filepath.Join(dir, "fd")) // Another user's cannot be read.
	for _, fd := range descriptors {
		for range flocksIn(filepath.Join(dir, "fdinfo", fd.Name())) {
			path, _ := os.Readlink(filepath.Join(dir, "fd", fd.Name()))
			paths = append(paths, strings.TrimSuffix(path, " (deleted)"))
		}
	}
	return paths
}

// flocksIn yields the holder, and the device and inode, of each exclusive flock
// in one of the kernel's listings.
func flocksIn(listing string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		text, _ := os.ReadFile(listing)
		for line := range strings.Lines(string(text)) {
			// A waiter's line has an arrow before FLOCK.
			f := strings.Fields(strings.TrimPrefix(line, "lock:"))
			if len(f) <= 5 || f[1] != "FLOCK" || f[3] != "WRITE" {
				continue
			}
			pid, _ := strconv.Atoi(f[4])
			if !yield(pid, f[5]) {
				return
			}
		}
	}
}
