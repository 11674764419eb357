package inline

import (
	"context"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/hotkey"
)

// A keyboard is the goroutine that reads the terminal.
type keyboard struct {
	cancel  context.CancelFunc
	stopped chan struct{}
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
	scanner := hotkey.Scanner{Key: c.key}
	buf := make([]byte, 4096)
	for ctx.Err() == nil {
		var timeout time.Duration
		if scanner.Waiting() {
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
		typed := c.filterHotkey(&scanner, buf[:n])
		if len(typed) > 0 {
			p := c.inputPane.Load()
			p.send(ctx, p.withoutPanel(typed))
		}
	}
}

// filterHotkey acts on the key and returns the rest of the input.
func (c *Console) filterHotkey(scanner *hotkey.Scanner, input []byte) []byte {
	switch {
	case c.opts.OnKey == nil:
		return input
	case len(input) == 0:
		return scanner.Flush()
	}
	rest, pressed := scanner.Scan(input)
	if pressed {
		select {
		case c.presses <- struct{}{}:
		default:
		}
	}
	return rest
}

func (c *Console) handleKeyPresses() {
	for {
		select {
		case <-c.presses:
			c.opts.OnKey()
		case <-c.live.Done():
			return
		}
	}
}
