// Package rundir gives a ciurma process a private folder for as long as it
// lives, for its socket and for files that may hold secrets.
//
// The folder is found by process id alone. Its place does not depend on the
// environment, which a caller could change, and is short enough for a socket.
package rundir

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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

// Live reports whether the process that made the folder is still running.
func (d Dir) Live() bool {
	held, _ := statefile.IsHeld(d.LockFile())
	return held && checkPrivate(base()) == nil
}

// A Claim is the caller's own folder, with its socket listening.
type Claim struct {
	Dir
	Listener net.Listener
	alive    *statefile.Held
}

// Open makes the caller's folder.
func Open() (*Claim, error) {
	if err := makeBase(); err != nil {
		return nil, err
	}
	c := &Claim{Dir: Of(os.Getpid())}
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

// Intact reports whether the folder still has its lock and its socket, which
// whatever tidies /tmp may remove.
func (c *Claim) Intact() bool {
	_, err := os.Lstat(c.Socket())
	return err == nil && c.alive.Intact()
}

// Restore makes the folder, its lock and its socket again. Once it succeeds
// there is a new Listener to serve. Connections that are open stay so.
func (c *Claim) Restore() error {
	const removalTime = 200 * time.Millisecond // a file that came back sooner would fail the remover
	time.Sleep(removalTime)
	if err := makeBase(); err != nil {
		return err
	}
	if err := os.MkdirAll(string(c.Dir), 0o700); err != nil {
		return err
	}
	if !c.alive.Intact() {
		alive, err := statefile.Hold(c.LockFile())
		if err != nil {
			return err
		}
		c.alive.Release()
		c.alive = alive
	}
	c.Listener.Close() // which removes its socket, if that is still there
	listener, err := net.Listen("unix", c.Socket())
	if err != nil {
		return err
	}
	c.Listener = listener
	return nil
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

// Prune removes the folders of all such processes.
func Prune() {
	const setupTime = time.Minute // a new folder is not locked yet
	entries, _ := os.ReadDir(base())
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if info, err := entry.Info(); err == nil && (!proc.Exists(pid) || time.Since(info.ModTime()) > setupTime) {
			Of(pid).RemoveIfDead()
		}
	}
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
