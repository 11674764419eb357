//go:build darwin || likemac

package proc

import (
	"context"
	"encoding/binary"
	"strings"
)

// Namespace returns "": on macOS a process id means the same to every process.
func Namespace() string { return "" }

// SeesAnother returns false: on macOS a path means the same to every process.
func SeesAnother(int, string) bool { return false }

// Args returns a process's command line.
func Args(pid int) []string {
	// The block has their number, the program's path, padding, and then the arguments.
	data := argumentBlock(pid)
	if len(data) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(int(binary.NativeEndian.Uint32(data)), len(words))]
}

// Environ returns the process's arguments too, since the kernel gives both as one block.
// For Apple's own programs, such as sh and sleep, it gives nothing else.
func Environ(pid int) []string {
	data := argumentBlock(pid)
	return strings.Split(string(data), "\x00")
}

// AdoptOrphans does nothing: macOS has no subreaper, so a descendant whose
// parent has died can be found only by its mark or a Census.
func AdoptOrphans(context.Context) error { return nil }

// FlockHolder returns 0: macOS does not say who holds a flock.
func FlockHolder(string) int { return 0 }

// Flocks returns nothing, for the same reason.
func Flocks() map[int][]string { return nil }
