package team

import (
	"os"
	"sync"
	"time"

	"ciurma/internal/plain"
)

const (
	// outputChunk is how much terminal output one file holds. Two are kept.
	outputChunk = 256 << 10

	// A write of floodSize or more is taken for part of a flood, which is
	// logged in pieces of floodBatch, at most floodDelay late.
	floodSize  = 1 << 10
	floodBatch = 64 << 10
	floodDelay = 20 * time.Millisecond
)

// An OutputLog keeps the latest of what a member wrote to its terminal. It is
// a file, so it outlives a runner that is killed. Its writes never fail: a
// full disk must not stop the member's screen.
type OutputLog struct {
	path string

	mu      sync.Mutex
	file    *os.File
	size    int
	pending []byte
}

// RecordOutput starts the log of a new run. The last run's is kept behind it.
func (t Team) RecordOutput(name string) *OutputLog {
	log := &OutputLog{path: t.memberFile(name, "output")}
	log.rotate()
	return log
}

func (l *OutputLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first := len(l.pending) == 0
	switch l.pending = append(l.pending, p...); {
	case len(p) < floodSize || len(l.pending) >= floodBatch:
		l.flush()
	case first:
		time.AfterFunc(floodDelay, func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.flush()
		})
	}
	return len(p), nil
}

func (l *OutputLog) flush() {
	if len(l.pending) == 0 {
		return
	}
	if l.size >= outputChunk || !exists(l.path) {
		l.rotate()
	}
	n, _ := l.file.Write(l.pending)
	l.size, l.pending = l.size+n, l.pending[:0]
}

func (l *OutputLog) rotate() {
	_ = l.file.Close()
	_ = os.Rename(l.path, l.path+".1")
	l.file, _ = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	l.size = 0
}

// Close writes what is pending, and closes the file.
func (l *OutputLog) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flush()
	_ = l.file.Close()
}

// Output returns what is kept of a member's terminal output, as plain text.
func (t Team) Output(name string) string {
	return plain.Output(t.rawOutput(name))
}

// LastOutput returns the last few lines of Output.
func (t Team) LastOutput(name string) string {
	const enough, lines = 32 << 10, 20
	raw := t.rawOutput(name)
	return plain.Tail(plain.Output(raw[max(0, len(raw)-enough):]), lines)
}

func (t Team) rawOutput(name string) []byte {
	older, _ := os.ReadFile(t.memberFile(name, "output.1"))
	newer, _ := os.ReadFile(t.memberFile(name, "output"))
	return append(older, newer...)
}
