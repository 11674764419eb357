// Package inline runs a team in one terminal, with no multiplexer.
//
// Each pane is a program on a PTY of its own, and is hung up when this process
// ends. One pane is shown: it has the keyboard, but for one key, and its output
// reaches the terminal as it was written, but for what would disturb a panel
// under it. The others draw on emulated screens.
//
// The lead has the terminal's main screen and scrollback, as if it ran bare.
// Teammates are shown on the alternate screen and have no scrollback. Images
// are not redrawn.
//
// A terminal that is not being read holds up only a borrower, and the shown
// pane once that is 8 MiB ahead. It gets all of the output when it reads again.
package inline

import (
	"cmp"
	"context"
	"os"
	"sync"
	"sync/atomic"

	"ciurma/internal/hotkey"
	"ciurma/panes"
)

const defaultKey = "ctrl+]"

// Options configure a Console.
type Options struct {
	// In and Out are the terminal. With neither, no pane is ever shown and
	// each is 120 columns by 40 rows.
	In, Out *os.File

	// Env is the programs' environment. Nil means this process's.
	Env []string

	// Team and Tag are reported by Place.
	Team, Tag string

	// Lead names the lead's pane, for a team whose teammates may open before it.
	// If it is empty, the first pane is the lead's.
	Lead string

	// Key is the one key that no pane gets, such as "ctrl+g". Empty means "ctrl+]".
	Key string

	// OnKey is called when Key is pressed, on a goroutine of its own and never
	// twice at once. Until it returns, and for at most five seconds, what is typed
	// reaches no pane. When it is nil, Key is a key like any other.
	OnKey func()

	// OnHangUp, if set, is called when the terminal has gone away. It must not block.
	OnHangUp func()
}

// A Console owns a terminal and the panes that take turns on it. Its methods
// are safe for concurrent use.
type Console struct {
	opts Options
	key  hotkey.Key
	term *terminal // nil when headless

	presses   chan *press     // a press of key that OnKey has yet to handle
	live      context.Context // ends once Shut has seen every pane go
	end       context.CancelFunc
	shown     atomic.Pointer[pane] // the pane on the terminal, if any; changed only under mu
	inputPane atomic.Pointer[pane] // a copy of focus that the keyboard's goroutine reads without mu
	lending   sync.Mutex
	shut      func() error

	mu          sync.Mutex // guards the rest, and writing to the terminal
	closed      bool
	size        size // the terminal's
	resized     bool // the terminal has been resized since the panes were fitted to it
	renderPanel func(pane string, cols, rows int) []string
	opened      int       // how many teammates' panes there have been
	lead        *pane     // kept after it ends, for its last output
	teammates   []*pane   // in the order they were opened
	focus       *pane     // the pane to show, whenever the terminal is not lent
	keyboard    *keyboard // nil while it is not being read
	reserved    bool      // a borrower has the keyboard, and has or awaits the screen
	loan        loan
	caption     caption
	midSequence bool // the terminal is in the middle of a long escape sequence
}

var _ panes.Backend = (*Console)(nil)

// HungUp reports whether the console had a terminal, and that has gone away.
func (c *Console) HungUp() bool { return c.term != nil && c.term.hungUp() }

// CheckKey reports why key cannot be Options.Key, if it cannot.
func CheckKey(key string) error {
	_, err := hotkey.Parse(cmp.Or(key, defaultKey))
	return err
}

// New puts the terminal in raw mode, until Shut.
func New(opts Options) (*Console, error) {
	key, err := hotkey.Parse(cmp.Or(opts.Key, defaultKey))
	if err != nil {
		return nil, err
	}
	c := &Console{opts: opts, key: key, size: headless, presses: make(chan *press, 1)}
	c.live, c.end = context.WithCancel(context.Background())
	c.shut = sync.OnceValue(c.shutDown)
	if opts.In == nil && opts.Out == nil {
		return c, nil
	}
	if c.term, err = openTerminal(opts.In, opts.Out); err != nil {
		return nil, err
	}
	c.size = c.term.size()
	c.term.print(saveTitle)
	go c.followResizes()
	go c.handleKeyPresses()
	return c, nil
}

// Shut hangs up every pane, waits for the programs, and leaves the terminal as
// New found it, with the lead's last output on it. It does not wait for a
// borrower, or for a terminal that is slow or not being read: see Drain. A terminal
// that has gone away is no error, nor is a second call.
func (c *Console) Shut() error { return c.shut() }

// Drain waits until the terminal has read all output so far, or has gone away,
// or ctx has ended. What it has not read when the process exits is lost.
func (c *Console) Drain(ctx context.Context) {
	if c.term != nil {
		c.term.queue.Drain(ctx)
	}
}

func (c *Console) shutDown() error {
	c.mu.Lock()
	c.closed = true
	c.stopKeyboard()
	all := c.all()
	c.mu.Unlock()

	for _, p := range all {
		p.hangUp()
	}
	for _, p := range all {
		<-p.gone
	}
	c.end()

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lead != nil {
		defer c.lead.screen.Close()
	}
	if c.term == nil {
		return nil
	}
	c.endLoan()
	c.syncTerminal()
	c.term.print(restoreTitle)
	return c.term.close()
}
