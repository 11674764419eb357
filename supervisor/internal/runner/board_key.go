package runner

import (
	"context"
	"fmt"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"ciurma/internal/diag"
	"ciurma/internal/hotkey"
	"ciurma/supervisor/internal/wire"
)

const noBoard = "ciurma: the board did not open; run 'ciurma board' in another terminal"

// A boardKey keeps the key that opens the board from the agent. A nil one keeps nothing.
type boardKey struct {
	scanner hotkey.Scanner
	open    func()      // returns once the board has the keyboard, or will not get it
	opening atomic.Bool // true while open runs
}

// newBoardKey returns nil if name is no key.
func newBoardKey(name string, open func()) *boardKey {
	key, err := hotkey.Parse(name)
	if err != nil {
		return nil
	}
	return &boardKey{scanner: hotkey.Scanner{Key: key}, open: open}
}

// filter acts on the key, and returns the input that is the agent's.
func (k *boardKey) filter(input []byte) []byte {
	if k == nil {
		return input
	}
	rest, pressed := k.scanner.Scan(input, k.opening.Load())
	if pressed && k.opening.CompareAndSwap(false, true) {
		go func() {
			defer k.opening.Store(false)
			k.open()
		}()
	}
	return rest
}

// unfinished returns the start of an escape sequence that filter has held back,
// unless more comes from the terminal in time.
func (k *boardKey) unfinished(terminal int) []byte {
	if k == nil || !k.scanner.Waiting() {
		return nil
	}
	var ready unix.FdSet // poll does not work on every tty of macOS
	ready.Set(terminal)
	if n, _ := unix.Select(terminal+1, &ready, nil, nil, new(unix.NsecToTimeval(hotkey.SequenceWait.Nanoseconds()))); n > 0 {
		return nil
	}
	return k.scanner.Flush()
}

// openBoard asks the supervisor for the board, and tells the user if none comes.
func (r *runner) openBoard() {
	err := r.link.askForBoard()
	if err != nil {
		diag.Ignore("open the board", err)
		go r.term.flash(r.term.child.Load(), noBoard)
	}
}

func (l *link) askForBoard() error {
	ctx, cancel := context.WithTimeout(context.Background(), hotkey.OpenTimeout)
	defer cancel()
	l.mu.Lock()
	socket := l.socket
	l.mu.Unlock()
	var opened bool
	if err := wire.Call(ctx, socket, Call{Board: l.hello.Member}, &opened); err != nil || opened {
		return err
	}
	return fmt.Errorf("the supervisor has no way to show it to %s", l.hello.Member)
}
