package agent

import (
	"context"
	"sync"
	"time"
)

// A Monitor is a session's lock, on which goroutines can also wait for its
// state to change. A change that someone may wait for goes through Update.
type Monitor struct {
	sync.Mutex
	changed chan struct{} // closed at the next Update; nil if nobody has waited since the last
}

// Update runs change with the lock held, and wakes those who wait.
func (m *Monitor) Update(change func()) {
	m.Lock()
	defer m.Unlock()
	change()
	if m.changed != nil {
		close(m.changed)
		m.changed = nil
	}
}

// Await waits until cond, which is called with the lock held, is true. It reports false once ctx has ended.
func (m *Monitor) Await(ctx context.Context, cond func() bool) bool {
	for ctx.Err() == nil {
		met, changed := m.check(cond)
		if met {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return false
}

// AwaitFor is Await with a time limit.
func (m *Monitor) AwaitFor(ctx context.Context, limit time.Duration, cond func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return m.Await(ctx, cond)
}

func (m *Monitor) check(cond func() bool) (met bool, changed <-chan struct{}) {
	m.Lock()
	defer m.Unlock()
	if m.changed == nil {
		m.changed = make(chan struct{})
	}
	return cond(), m.changed
}
