// Package wire carries JSON values between ciurma's processes over a unix socket.
// Strings arrive as they were sent, even if they are not UTF-8.
package wire

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net"
	"sync"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/lossless"
)

// sendTimeout keeps a frozen peer from freezing the sender too.
const sendTimeout = 5 * time.Second

// A Conn is one connection. Any goroutine may Send; one at a time may Receive.
type Conn struct {
	conn    net.Conn
	decoder *json.Decoder
	sending sync.Mutex
}

func wrap(conn net.Conn) *Conn {
	return &Conn{conn: conn, decoder: json.NewDecoder(conn)}
}

// Dial connects to the socket at path and sends the opening value.
func Dial(path string, opening any) (*Conn, error) {
	conn, err := net.DialTimeout("unix", path, sendTimeout)
	if err != nil {
		return nil, err
	}
	c := wrap(conn)
	if err := c.Send(opening); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Call sends one request and waits for its reply. When ctx is done it hangs
// up, which withdraws the request.
func Call(ctx context.Context, path string, request, reply any) error {
	c, err := Dial(path, request)
	if err != nil {
		return err
	}
	defer c.Close()
	defer context.AfterFunc(ctx, c.Close)()
	if err = c.Receive(reply); err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Serve reads the opening value of each connection and calls handle on a
// goroutine of its own, until the listener is closed.
func Serve[T any](l net.Listener, handle func(opening T, c *Conn)) {
	for {
		conn, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			diag.Ignore("accept a connection", err)
			time.Sleep(100 * time.Millisecond) // out of descriptors, which passes
			continue
		}
		go func() {
			c := wrap(conn)
			defer c.Close()
			var opening T
			if c.Receive(&opening) == nil {
				handle(opening, c)
			}
		}()
	}
}

// Send writes one value.
func (c *Conn) Send(v any) error {
	data, err := lossless.Marshal(v)
	if err != nil {
		return err
	}
	c.sending.Lock()
	defer c.sending.Unlock()
	_ = c.conn.SetWriteDeadline(time.Now().Add(sendTimeout))
	_, err = c.conn.Write(append(data, '\n'))
	return err
}

// Receive reads one value into v.
func (c *Conn) Receive(v any) error {
	var data json.RawMessage
	if err := c.decoder.Decode(&data); err != nil {
		return err
	}
	return lossless.Unmarshal(data, v)
}

// UntilHangup returns a context that also ends when the peer hangs up. Nothing
// more can be received after it is called.
func (c *Conn) UntilHangup(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, c.conn)
	}()
	return ctx
}

// Close hangs up.
func (c *Conn) Close() { _ = c.conn.Close() }

// Values yields what the peer sends, until it hangs up.
func Values[T any](c *Conn) iter.Seq[T] {
	return func(yield func(T) bool) {
		for {
			var v T
			if c.Receive(&v) != nil || !yield(v) {
				return
			}
		}
	}
}
