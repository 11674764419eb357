package command

import (
	"context"
	"strings"
	"sync"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/plain"
	"ciurma/internal/poll"
	"ciurma/supervisor/internal/agent"
)

const (
	tailBytes = 2 << 10
	// wordsInterval is the least time between two looks at the output, however much there is.
	wordsInterval = 500 * time.Millisecond
)

// A talker is a session whose last line of output stands for its last words.
type talker struct {
	session
	grown chan struct{}

	mu   sync.Mutex
	tail []byte

	reporting sync.Mutex // keeps the reports in order, without holding up the output
	said      string
}

func newTalker(ctx context.Context, s session) *talker {
	t := &talker{session: s, grown: make(chan struct{}, 1)}
	go func() {
		for ctx.Err() == nil {
			select {
			case <-t.grown:
				t.report()
				_ = poll.Sleep(ctx, wordsInterval) // the loop sees that ctx has ended
			case <-ctx.Done():
			}
		}
	}()
	return t
}

// Output implements agent.Watcher.
func (t *talker) Output(p []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tail = append(t.tail, p[max(len(p)-tailBytes, 0):]...)
	t.tail = append(t.tail[:0], t.tail[max(len(t.tail)-tailBytes, 0):]...)
	bell.Nudge(t.grown)
}

// Close implements agent.Closer.
func (t *talker) Close() { t.report() }

func (t *talker) report() {
	t.reporting.Lock()
	defer t.reporting.Unlock()
	t.mu.Lock()
	text := plain.Output(t.tail)
	t.mu.Unlock()
	if line := text[strings.LastIndexByte(text, '\n')+1:]; line != t.said {
		t.said = line
		t.host.Report(agent.Said{Text: line})
	}
}
