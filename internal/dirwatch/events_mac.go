//go:build darwin || likemac

package dirwatch

// An eventQueue cannot be had on macOS, where kqueue sees a write in place only
// through a descriptor for each file. Every call scans the folder there.
type eventQueue struct{}

func newEventQueue(string) *eventQueue { return nil }

func (*eventQueue) drain() (names []string, complete bool) { return nil, false }

func (*eventQueue) close() {}
