//go:build !likemac

package dirwatch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// An eventQueue is an inotify watch that nothing waits on. The kernel queues an
// event before the writer's system call returns, so drain is never behind, as a
// goroutine that forwarded the events could be.
type eventQueue struct {
	fd     int
	path   string
	folder os.FileInfo // what path named when the watch began
	buffer [4096]byte
}

// newEventQueue returns nil if the system has no watch to give.
func newEventQueue(path string) *eventQueue {
	const changes = unix.IN_CREATE | unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_MOVE | unix.IN_DELETE
	folder, err := os.Stat(path)
	if err != nil {
		return nil
	}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil
	}
	q := &eventQueue{fd: fd, path: path, folder: folder}
	if _, err := unix.InotifyAddWatch(fd, path, changes); err != nil {
		q.close()
		return nil
	}
	return q
}

// drain returns the names in the events so far, and whether those tell the whole story.
func (q *eventQueue) drain() (names []string, complete bool) {
	if folder, err := os.Stat(q.path); err != nil || !os.SameFile(folder, q.folder) {
		return nil, false
	}
	for {
		n, err := unix.Read(q.fd, q.buffer[:])
		if err != nil {
			return names, errors.Is(err, unix.EAGAIN)
		}
		for rest := q.buffer[:n]; len(rest) > 0; {
			// An event's header ends with the length of the padded name that follows.
			const header = unix.SizeofInotifyEvent
			length := binary.NativeEndian.Uint32(rest[header-4:])
			if length == 0 { // the queue overflowed, or the folder itself changed
				return nil, false
			}
			names = append(names, string(bytes.TrimRight(rest[header:header+length], "\x00")))
			rest = rest[header+length:]
		}
	}
}

func (q *eventQueue) close() { _ = unix.Close(q.fd) }
