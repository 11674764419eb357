// Package dirwatch tells a reader which files of a folder it must read again.
//
// Writers need do nothing to help: they may rename, write in place or be killed.
// A change that was made before a call is reported by that call. A file may
// also be reported when it has not changed. Network filesystems are not supported.
package dirwatch

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A scan costs a system call for each file. The kernel's events cost next to
// nothing, but a user may have only so many queues of them. So a Folder takes a
// queue only when it has scanned many files several times running, and soon gives it back.
const (
	manyFiles = 50
	manyScans = 3
	burst     = 5 * time.Second
)

// A Folder remembers how a folder's files stood. It is safe for concurrent use.
type Folder struct {
	path string

	mu      sync.Mutex
	stamps  map[string]stamp // by name
	scans   int              // how many came in quick succession
	scanned time.Time        // when the latest began
	events  *eventQueue      // nil outside a burst of calls
	links   []string         // the files that can change without an event in this folder
}

// New returns a Folder to which every file is new.
func New(path string) *Folder { return &Folder{path: path} }

// Changed returns the names of the files that were made, written or removed
// since the last call that succeeded. A missing folder has no files.
func (f *Folder) Changed() ([]string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if names, ok := f.changedByEvents(); ok {
		return names, nil
	}
	f.dropEvents()
	if time.Since(f.scanned) > burst {
		f.scans = 0
	}
	f.scans, f.scanned = f.scans+1, time.Now()
	if f.scans >= manyScans && len(f.stamps) >= manyFiles {
		f.takeEvents() // before the scan, so that nothing falls between the two
	}
	names, err := f.scan()
	if err != nil {
		f.dropEvents()
	}
	return names, err
}

func (f *Folder) changedByEvents() (names []string, ok bool) {
	if f.events == nil {
		return nil, false
	}
	if names, ok = f.events.drain(); !ok {
		return nil, false
	}
	names = append(names, f.links...)
	slices.Sort(names)
	names, f.links = slices.Compact(names), nil
	for _, name := range names {
		f.restamp(name)
	}
	return names, true
}

func (f *Folder) takeEvents() {
	events := newEventQueue(f.path)
	if events == nil {
		return
	}
	f.events = events
	time.AfterFunc(burst, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.events == events {
			f.dropEvents()
		}
	})
}

func (f *Folder) dropEvents() {
	if f.events != nil {
		f.events.close()
		f.events = nil
	}
}

func (f *Folder) scan() (changed []string, err error) {
	names, err := list(f.path)
	if err != nil {
		return nil, err
	}
	unseen := f.stamps
	f.stamps, f.links = make(map[string]stamp, len(names)), nil
	for _, name := range names {
		if now := f.restamp(name); now == (stamp{}) || now != unseen[name] {
			changed = append(changed, name)
		}
		delete(unseen, name)
	}
	return slices.AppendSeq(changed, maps.Keys(unseen)), nil
}

func list(path string) ([]string, error) {
	dir, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}

// A stamp differs after any change to its file. The zero stamp promises nothing.
type stamp struct {
	inode   uint64
	size    int64
	changed unix.Timespec // which no program can set, unlike the time of modification
}

// restamp records how a file stands now.
func (f *Folder) restamp(name string) stamp {
	var stat unix.Stat_t
	now := time.Now()
	err := unix.Lstat(filepath.Join(f.path, name), &stat)
	switch kind := stat.Mode & unix.S_IFMT; {
	case errors.Is(err, fs.ErrNotExist):
		delete(f.stamps, name)
	case err != nil || kind == unix.S_IFLNK || kind == unix.S_IFREG && stat.Nlink > 1:
		f.stamps[name], f.links = stamp{}, append(f.links, name)
	case sameTick(stat.Ctim, now):
		f.stamps[name] = stamp{}
	default:
		f.stamps[name] = stamp{stat.Ino, stat.Size, stat.Ctim}
	}
	return f.stamps[name]
}

// sameTick reports whether a file that changed again now could be given the same time.
func sameTick(changed unix.Timespec, now time.Time) bool {
	tick := 50 * time.Millisecond
	if changed.Nsec == 0 { // the filesystem may count in whole seconds
		tick = 2 * time.Second
	}
	return now.Sub(time.Unix(changed.Unix())) < tick
}
