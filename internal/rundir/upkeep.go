package rundir

import (
	"errors"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/statefile"
)

const (
	// refreshAfter is well within the three days for which macOS leaves an unused file.
	refreshAfter = 24 * time.Hour
	// removalTime lets a remover finish: a file that came back sooner would fail it.
	removalTime = 200 * time.Millisecond
)

// Refresh marks the folder's files as used, if that was last done over a day ago.
// Otherwise it costs one stat, so it suits a caller that is awake anyway.
func (c *Claim) Refresh() {
	lock, err := os.Lstat(c.LockFile())
	if err != nil || time.Since(lock.ModTime()) < refreshAfter {
		return
	}
	now := time.Now()
	if err := os.Chtimes(c.LockFile(), now, now); err != nil {
		diag.Ignore("mark a file as used", err)
		return // or each mark would wake a watcher, to make the next
	}
	_ = filepath.WalkDir(string(c.Dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			// Only as read, since an agent may act on a change.
			diag.Ignore("mark a file as used", os.Chtimes(path, now, time.Time{}))
		}
		return nil
	})
}

// A keptFile is the copy from which Restore makes a file or a folder again.
type keptFile struct {
	mode    fs.FileMode
	content []byte
}

// Keep has Restore bring back folder, which is the claim's or lies in it, and the
// files that it holds now. An empty file is taken for a signal, and left out.
func (c *Claim) Keep(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.kept[folder] = keptFile{mode: fs.ModeDir}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		c.kept[path] = keptFile{info.Mode(), content}
	}
	return nil
}

// Forget undoes Keep.
func (c *Claim) Forget(folder string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.kept, func(path string, _ keptFile) bool { return path == folder || filepath.Dir(path) == folder })
}

// Watched returns the paths to watch for a loss. An inner folder is not among
// them: kqueue cannot watch one that holds a link to a socket, as Codex's does.
func (c *Claim) Watched() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	paths := []string{string(c.Dir)}
	for path, file := range c.kept {
		if !file.mode.IsDir() {
			paths = append(paths, path)
		}
	}
	return paths
}

// Intact reports whether the folder still has its lock, its socket and what is kept.
func (c *Claim) Intact() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.alive.Intact() && exists(c.Socket()) && len(c.lost()) == 0
}

// lost returns what is kept and missing, each folder before its files. The caller holds mu.
func (c *Claim) lost() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.kept)), exists)
}

// Restore makes again whatever Intact misses. If that includes the socket, it
// runs serve on the new Listener, in a goroutine. Connections that are open stay so.
// It must not run at the same time as Intact or Close.
func (c *Claim) Restore(serve func(net.Listener)) error {
	time.Sleep(removalTime)
	if err := makeBase(); err != nil {
		return err
	}
	if err := os.MkdirAll(string(c.Dir), 0o700); err != nil {
		return err
	}
	return errors.Join(c.restoreLock(), c.restoreSocket(serve), c.restoreKept())
}

func (c *Claim) restoreLock() error {
	if c.alive.Intact() {
		return nil
	}
	alive, err := statefile.Hold(c.LockFile())
	if err != nil {
		return err
	}
	c.alive.Release()
	c.alive = alive
	return nil
}

func (c *Claim) restoreSocket(serve func(net.Listener)) error {
	if exists(c.Socket()) {
		return nil
	}
	c.Listener.Close()
	listener, err := net.Listen("unix", c.Socket())
	if err != nil {
		return err
	}
	c.Listener = listener
	go serve(listener)
	return nil
}

func (c *Claim) restoreKept() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, path := range c.lost() {
		err = errors.Join(err, c.kept[path].restore(path))
	}
	return err
}

func (f keptFile) restore(path string) error {
	if f.mode.IsDir() {
		return os.Mkdir(path, 0o700)
	}
	if err := statefile.Publish(path, f.content); err != nil {
		return err
	}
	return os.Chmod(path, f.mode)
}
