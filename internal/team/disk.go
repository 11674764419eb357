package team

import (
	"fmt"
	"os"
	"syscall"
)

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
