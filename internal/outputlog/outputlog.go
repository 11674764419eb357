// Package outputlog keeps the latest of what a member wrote to its terminal. It
// is a file, so it outlives a runner that is killed.
package outputlog

import (
	"os"
	"sync"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/plain"
)

const (
	// fileSize is how much terminal output one file holds. Two are kept.
	fileSize = 256 << 10

	// A write of floodSize or more is taken for part of a flood, which is
	// logged in pieces of floodBatch, at most floodDelay late.
	floodSize  = 1 << 10
	floodBatch = 64 << 10
	floodDelay = 20 * time.Millisecond
)

// A Log is the writing end. Its writes never fail: a full disk must not stop
// the member's screen.
type Log struct {
	path string

	mu      sync.Mutex
	file    *os.File
	size    int
	pending []byte
}

// Create starts the log of a new run. The last run's is kept behind it.
func Create(path string) *Log {
	log := &Log{path: path}
	log.rotate()
	return log
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first := len(l.pending) == 0
	l.pending = append(l.pending, p...)
	switch {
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

func (l *Log) flush() {
	if len(l.pending) == 0 {
		return
	}
	if _, err := os.Lstat(l.path); err != nil || l.size >= fileSize {
		l.rotate()
	}
	n, _ := l.file.Write(l.pending)
	l.size, l.pending = l.size+n, l.pending[:0]
}

func (l *Log) rotate() {
	_ = l.file.Close()
	_ = os.Rename(l.path, l.path+".1")
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	diag.Ignore("open the output log", err)
	l.file, l.size = file, 0
}

// Close writes what is pending, and closes the file.
func (l *Log) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flush()
	_ = l.file.Close()
}

// Read returns what is kept of the output, as plain text.
func Read(path string) string { return plain.Output(readRaw(path)) }

// Since is Read without an older file that was last written before a moment.
func Since(path string, moment time.Time) string {
	if older, err := os.Stat(path + ".1"); err == nil && older.ModTime().After(moment) {
		return Read(path)
	}
	raw, _ := os.ReadFile(path) // as in readRaw
	return plain.Output(raw)
}

// Tail returns the last few lines of it.
func Tail(path string) string { return tail(readRaw(path)) }

// TailOfRun is Tail with nothing of the run before.
func TailOfRun(path string) string {
	raw, _ := os.ReadFile(path) // as in readRaw
	return tail(raw)
}

func tail(raw []byte) string {
	const enough, lines = 32 << 10, 20
	return plain.Tail(plain.Output(raw[max(0, len(raw)-enough):]), lines)
}

// readRaw takes a file that cannot be read for an empty one.
func readRaw(path string) []byte {
	older, _ := os.ReadFile(path + ".1")
	newer, _ := os.ReadFile(path)
	return append(older, newer...)
}
