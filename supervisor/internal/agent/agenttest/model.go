package agenttest

import (
	"context"
	"fmt"
	"strings"
	"sync"
)

// question is a prompt that a released model answers with how often it has been
// asked, so that no earlier turn's answer can pass for the answer to it.
const question = "How often have I asked?"

func answerTo(questions int) string { return fmt.Sprintf("You have asked %d times.", questions) }

// A Reply is what the model makes of one request. One of its fields is set.
type Reply struct {
	Answer  string // its final answer
	Failure string // an API error
	Edit    string // the path of a file that it wants to edit
	Aborted bool   // the CLI hung up first
}

// A Model is the language model behind a stand-in. It holds each request until the suite replies.
type Model struct {
	requests chan request
	released chan struct{} // closed by release
	release  func()        // has it answer every request by itself, those that it holds included

	mu       sync.Mutex
	received string // the new text of every request so far
}

type request struct {
	text   string // what is new since the last one
	answer string // the model's own, once it is released
	reply  chan Reply
}

func newModel() *Model {
	released := make(chan struct{})
	return &Model{requests: make(chan request, 100), released: released, release: sync.OnceFunc(func() { close(released) })}
}

func (m *Model) send(text string) request {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.received += text + "\n"
	r := request{text: text, answer: answerTo(strings.Count(m.received, question)), reply: make(chan Reply, 1)}
	m.requests <- r
	return r
}

func (m *Model) await(ctx context.Context, r request) Reply {
	select {
	case <-ctx.Done():
	case reply := <-r.reply:
		return reply
	case <-m.released:
	}
	switch {
	case ctx.Err() != nil:
		return Reply{Aborted: true}
	case len(r.reply) > 0:
		return <-r.reply
	}
	return Reply{Answer: r.answer}
}

// timesSent counts how often a text has been sent to the model as new.
func (m *Model) timesSent(text string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Count(m.received, text)
}
