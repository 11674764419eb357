// Package rundir gives a ciurma process a private folder for as long as it
// lives, for its socket and for files that may hold secrets.
//
// The folder is found by process id alone. Its place does not depend on the
// environment, which a caller could change, and is short enough for a socket.
//
// Whatever tidies /tmp may take files from it. The process can put them off with
// Refresh, and undo their work with Restore.
package rundir

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/proc"
	"ciurma/internal/statefile"
)

// A Dir is the folder of one process.
type Dir string

func base() string { return "/tmp/ciurma-" + strconv.Itoa(os.Getuid()) }

// Of returns the folder that the process pid has, if it has one.
func Of(pid int) Dir { return Dir(filepath.Join(base(), strconv.Itoa(pid))) }

// File returns the path of a file in the folder.
func (d Dir) File(name string) string { return filepath.Join(string(d), name) }

// Socket returns the path at which the folder's process listens.
func (d Dir) Socket() string { return d.File("sock") }

// LockFile returns the path of the lock that the folder's process holds.
func (d Dir) LockFile() string { return d.File("alive") }

// Live reports whether the process that made the folder is still running. Its
// lock says so, or else its socket, which macOS leaves when it removes the lock.
func (d Dir) Live() bool {
	held, _ := statefile.IsHeld(d.LockFile())
	return (held || d.listens()) && checkPrivate(base()) == nil
}

func (d Dir) listens() bool {
	conn, err := net.Dial("unix", d.Socket())
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// A Claim is the caller's own folder, with its socket listening.
type Claim struct {
	Dir
	Listener net.Listener
	alive    *statefile.Held

	mu   sync.Mutex
	kept map[string]keptFile // by path
}

// Open makes the caller's folder.
func Open() (*Claim, error) {
	if err := makeBase(); err != nil {
		return nil, err
	}
	c := &Claim{Dir: Of(os.Getpid()), kept: map[string]keptFile{}}
	c.RemoveIfDead() // an earlier process had this id
	if err := os.Mkdir(string(c.Dir), 0o700); err != nil {
		return nil, err
	}
	var err error
	if c.alive, err = statefile.Hold(c.LockFile()); err != nil {
		return nil, err
	}
	if c.Listener, err = net.Listen("unix", c.Socket()); err != nil {
		c.alive.Release()
		return nil, err
	}
	return c, nil
}

func makeBase() error {
	if err := os.MkdirAll(base(), 0o700); err != nil {
		return err
	}
	return checkPrivate(base())
}

// Close removes the folder.
func (c *Claim) Close() {
	c.Listener.Close()
	diag.Ignore("remove this process's run folder", os.RemoveAll(string(c.Dir)))
	c.alive.Release()
}

// RemoveIfDead removes the folder of a process that was killed.
func (d Dir) RemoveIfDead() {
	if checkPrivate(base()) == nil && !d.Live() {
		diag.Ignore("remove a dead process's run folder", os.RemoveAll(string(d)))
	}
}

// Prune removes the folders of all such processes, and the families that have died out.
func Prune() {
	entries, _ := os.ReadDir(base())
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			prune(pid)
		}
	}
	PruneFamilies()
}

func prune(pid int) {
	if !proc.Exists(pid) || Of(pid).lockIsProof() {
		Of(pid).RemoveIfDead()
	}
}

// lockIsProof reports whether a free lock would show that the folder's process
// has gone. A socket that does not answer is no proof: its queue may be full.
func (d Dir) lockIsProof() bool {
	const setupTime = time.Minute // a new folder is not locked yet
	info, err := os.Lstat(string(d))
	return err == nil && time.Since(info.ModTime()) > setupTime && exists(d.LockFile())
}

// OutOfSight reports whether a live folder belongs to a process that the caller
// cannot see, as from inside a sandbox with process ids of its own.
func OutOfSight() bool {
	entries, _ := os.ReadDir(base())
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		pid, err := strconv.Atoi(entry.Name())
		return err == nil && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) && Of(pid).Live()
	})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func checkPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() || info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%s must be a folder that only you can read: remove it and try again", dir)
	}
	return nil
}
