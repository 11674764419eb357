package team

import (
	"fmt"
	"os"
	"syscall"

	"ciurma/internal/diag"
	"ciurma/internal/statefile"
)

// reserveSize is room for the writes of a team's end: each is a whole file.
const reserveSize = 512 << 10

// reserveFile holds room on the disk while the team runs.
func (t Team) reserveFile() string { return t.privatePath("reserve") }

// ReserveRoom sets aside what it takes to end the team on a full disk, if that can be had.
func (t Team) ReserveRoom() {
	diag.Ignore("reserve room", statefile.Publish(t.reserveFile(), make([]byte, reserveSize)))
}

// ReleaseRoom gives that room up, for the last writes to use.
func (t Team) ReleaseRoom() { diag.Ignore("release room", os.RemoveAll(t.reserveFile())) }

// checkRoom reports a full disk. Nobody can then write down what they are
// doing, so what the files say of it may no longer be true.
func (t Team) checkRoom() error {
	var disk syscall.Statfs_t
	if syscall.Statfs(t.privatePath(), &disk) != nil || disk.Blocks == 0 {
		return nil
	}
	free := disk.Bavail
	if os.Geteuid() == 0 {
		free = disk.Bfree
	}
	if free > 0 && (disk.Files == 0 || disk.Ffree > 0) {
		return nil
	}
	return fmt.Errorf("the disk of %s is full, so states may be out of date: free some room, and what is owed will be written", t.Root)
}
