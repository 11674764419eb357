package inline

import (
	"context"
	"sync/atomic"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/hotkey"
)

// A keyboard is the goroutine that reads the terminal.
type keyboard struct {
	cancel  context.CancelFunc
	stopped chan struct{}
}

// A keyFilter takes Options.Key out of the input. Each keyboard has its own, so
// that nothing typed after a Lend is dropped for a press from before it.
type keyFilter struct {
	hotkey.Scanner
	last *press // nil until there is one
}

// A press is one keystroke of Options.Key.
type press struct {
	at      time.Time
	handled atomic.Bool // true once OnKey has returned
}

// opening reports whether OnKey is still opening something, which typing is meant for.
func (p *press) opening() bool {
	return p != nil && !p.handled.Load() && time.Since(p.at) < hotkey.OpenTimeout
}

// startKeyboard starts reading the terminal, unless that is under way.
func (c *Console) startKeyboard() {
	if c.keyboard != nil || c.closed || c.reserved {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	k := &keyboard{cancel: cancel, stopped: make(chan struct{})}
	c.keyboard = k
	go func() {
		defer close(k.stopped)
		c.readKeys(ctx)
	}()
}

// stopKeyboard returns once no read of the terminal is pending.
func (c *Console) stopKeyboard() {
	if c.keyboard == nil {
		return
	}
	c.keyboard.cancel()
	c.term.interrupt()
	<-c.keyboard.stopped
	c.keyboard = nil
}

// readKeys never takes c.mu, so Ctrl-C gets through a flood of output.
func (c *Console) readKeys(ctx context.Context) {
	filter := keyFilter{Scanner: hotkey.Scanner{Key: c.key}}
	buf := make([]byte, 4096)
	for ctx.Err() == nil {
		var timeout time.Duration
		if filter.Waiting() {
			timeout = hotkey.SequenceWait
		}
		n, err := c.term.read(buf, timeout)
		if err != nil {
			diag.Ignore("read the terminal", err)
			if c.opts.OnHangUp != nil {
				c.opts.OnHangUp()
			}
			return
		}
		typed := c.filterHotkey(&filter, buf[:n])
		if len(typed) > 0 {
			p := c.inputPane.Load()
			p.send(ctx, p.withoutPanel(typed))
		}
	}
}

// filterHotkey acts on the key and returns the rest of the input.
func (c *Console) filterHotkey(filter *keyFilter, input []byte) []byte {
	switch {
	case c.opts.OnKey == nil:
		return input
	case len(input) == 0:
		return filter.Flush()
	}
	rest, pressed := filter.Scan(input, filter.last.opening())
	if pressed {
		p := &press{at: time.Now()}
		select {
		case c.presses <- p:
			filter.last = p
		default:
		}
	}
	return rest
}

func (c *Console) handleKeyPresses() {
	for {
		select {
		case p := <-c.presses:
			c.opts.OnKey()
			p.handled.Store(true)
		case <-c.live.Done():
			return
		}
	}
}
