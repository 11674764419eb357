package lead

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/muesli/cancelreader"
	"golang.org/x/term"

	"ciurma/internal/diag"
	"ciurma/panes"
	"ciurma/supervisor/internal/lifecycle"
)

// A console is the lead's terminal. See inline.Console.
type console interface {
	panes.Backend
	Announce(title string, bell bool)
	SetPanel(render func(pane string, cols, rows int) []string)
	Lend(use func())
	HungUp() bool
	Drain(ctx context.Context)
}

// borrowTerminal calls use with the lead's terminal, unless ctx ends while that is awaited.
func (s *supervisor) borrowTerminal(ctx context.Context, use func()) {
	s.console.Lend(func() {
		if ctx.Err() == nil {
			use()
		}
	})
}

// drainConsole waits, as any program does, for the user's terminal to read the last
// of the output. A session of the team's own ends with this process, and needs none.
func (s *supervisor) drainConsole(ctx context.Context) {
	if s.console != nil && !s.Terminal.Session {
		s.console.Drain(ctx)
	}
}

// offerReopen asks the user whether the lead's exit was meant, and reports
// whether the lead is back: by their answer, or by a resume from elsewhere.
func (s *supervisor) offerReopen(lead *member, working []string) (back bool) {
	ctx, cancel := context.WithTimeout(s.ctx, s.settings.OrphanGrace)
	defer cancel()
	go func() {
		defer cancel()
		_, _ = lead.await(ctx, func(p lifecycle.Phase) bool { return !p.Settled() }) // either way, the question is over
	}()
	key := s.askKey(ctx, "re", fmt.Sprintf(
		"\nThe lead has gone (%s) while teammates are still working: %s.\nPress r to reopen the lead, or e to end the team. With no answer, it ends in %s.\n",
		lead.snapshot().Reason, strings.Join(working, ", "), s.settings.OrphanGrace))
	lead.do(func() {
		if key == 'r' {
			lead.goOn = true
			lead.fire(lifecycle.Begin, "")
		}
		back = !lead.life.Phase.Settled()
	})
	return back
}

// askKey shows a question on the lead's terminal, and returns which of keys answers
// it. It returns 0 once ctx has ended, even if the terminal has yet to read the question.
func (s *supervisor) askKey(ctx context.Context, keys, question string) byte {
	answer := make(chan byte, 1)
	go func() {
		var key byte
		s.borrowTerminal(ctx, func() {
			fmt.Print(question)
			key = readKey(ctx, keys)
		})
		answer <- key
	}()
	select {
	case key := <-answer:
		return key
	case <-ctx.Done():
		return 0
	}
}

// readKey waits for one of the given keys, and returns 0 if none comes.
func readKey(ctx context.Context, keys string) byte {
	if ctx.Err() != nil {
		return 0 // the terminal may have been given back
	}
	if cooked, err := term.MakeRaw(int(os.Stdin.Fd())); err == nil {
		defer func() { diag.Ignore("restore the terminal", term.Restore(int(os.Stdin.Fd()), cooked)) }()
	}
	in, err := cancelreader.NewReader(os.Stdin)
	if err != nil {
		diag.Ignore("read the keyboard", err)
		return 0
	}
	defer in.Close()
	defer context.AfterFunc(ctx, func() { in.Cancel() })()
	typed := make([]byte, 256)
	for {
		n, err := in.Read(typed)
		if err != nil {
			return 0
		}
		// A word or a paste that was meant for the lead answers nothing.
		if key := strings.ToLower(strings.TrimSpace(string(typed[:n]))); len(key) == 1 && strings.Contains(keys, key) {
			return key[0]
		}
	}
}
