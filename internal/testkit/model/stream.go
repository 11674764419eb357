package model

import (
	"context"
	"net/http"
	"time"
)

// Ramble has the reply made by the next step begin with words that stream in
// until the gate opens, as those of a long answer do.
func Ramble(until *Gate) Step { return ramble{until} }

type ramble struct{ until *Gate }

func (s ramble) addTo(r *reply) { r.ramble = s.until }

// stream calls write for each piece of the reply's text, and sends that at once.
func (r reply) stream(ctx context.Context, w http.ResponseWriter, write func(piece string)) {
	for rambling := r.ramble != nil; rambling; {
		write("and so on and so forth, ")
		_ = http.NewResponseController(w).Flush() // if the agent has hung up, ctx says so
		select {
		case <-time.After(100 * time.Millisecond):
		case <-r.ramble.open:
			rambling = false
		case <-ctx.Done():
			panic(http.ErrAbortHandler)
		}
	}
	write(r.text)
}
