package model

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"sync"
)

// A Step is one thing that the model does. Each answers one request, except a
// [Gate], a [Ramble] and an [Input], which change the step after them.
type Step interface {
	addTo(r *reply)
}

// Args are the arguments of a tool call.
type Args map[string]any

// Say ends the turn with a final answer.
func Say(answer string) Step { return say(answer) }

// Tool calls one of the agent's tools by the agent's own name for it.
func Tool(name string, args Args) Step { return call{kind: ownTool, name: name, args: args} }

// Team calls a tool of the MCP server "team".
func Team(name string, args Args) Step { return call{kind: teamTool, name: name, args: args} }

// Shell runs a command with the agent's shell tool.
func Shell(command string) Step { return call{kind: shellTool, command: command} }

// Fail answers with an HTTP error, and answers the agent's retries likewise.
// Status 400 ends the turn at once in all three agents. Only 429 and 529 invite a retry.
func Fail(status int, message string) Step { return failure{status, message} }

// Input has the reply made by the next step report so many tokens in place of InputTokens.
func Input(tokens int) Step { return input(tokens) }

// A reply is the answer to one request.
type reply struct {
	gates   []*Gate
	ramble  *Gate
	input   int
	text    string
	call    *call
	failure *failure
}

// wait reports whether every gate opened before the agent gave up.
func (r reply) wait(ctx context.Context) bool {
	for _, gate := range r.gates {
		select {
		case <-gate.open:
		case <-ctx.Done():
			return false
		}
	}
	return true
}

func (r reply) inputTokens() int { return cmp.Or(r.input, InputTokens) }

type input int

func (n input) addTo(r *reply) { r.input = int(n) }

type say string

func (s say) addTo(r *reply) {
	if r.text != "" {
		r.text += "\n"
	}
	r.text += string(s)
}

type toolKind int

const (
	ownTool toolKind = iota
	teamTool
	shellTool
)

type call struct {
	kind    toolKind
	name    string
	args    Args
	command string
}

func (c call) addTo(r *reply) { r.call = &c }

type failure struct {
	status  int
	message string
}

func (f failure) addTo(r *reply) { r.failure = &f }

// write uses a body that all three APIs' clients understand.
func (f failure) write(w http.ResponseWriter) {
	const overloaded = 529
	w.Header().Set("X-Should-Retry", strconv.FormatBool(f.status == http.StatusTooManyRequests || f.status == overloaded))
	writeJSON(w, f.status, object{"type": "error", "error": object{"type": "api_error", "message": f.message}})
}

// A Gate is a step that keeps a member working: the reply made by the next
// step is held until Open. If the agent hangs up first, that reply is lost.
type Gate struct {
	open chan struct{}
	once sync.Once
}

// NewGate returns a closed gate. Several scripts may share one.
func NewGate() *Gate { return &Gate{open: make(chan struct{})} }

// Open lets replies through, now and from now on.
func (g *Gate) Open() { g.once.Do(func() { close(g.open) }) }

func (g *Gate) addTo(r *reply) { r.gates = append(r.gates, g) }
