package supervisor

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/muesli/cancelreader"
	"golang.org/x/term"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/lifecycle"
)

// attendLead returns when the team must end: it was told to, or its lead has
// gone and is not to be reopened.
func (s *supervisor) attendLead() {
	lead, _ := s.member(team.Lead)
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.leadDown:
		}
		working := s.workingTeammates()
		if !s.Watched || len(working) == 0 || lead.finishedScript() || !s.offerReopen(lead, working) {
			return
		}
	}
}

// finishedScript reports whether the lead was a script that ran to its end, which is no accident.
func (m *member) finishedScript() (finished bool) {
	m.do(func() { finished = m.isScript() && m.exit.Wanted })
	return finished
}

func (m *member) isScript() bool {
	return m.record.Kind == team.Command && len(m.record.Options.Args) > 0
}

func (s *supervisor) workingTeammates() (names []string) {
	v, _ := s.Team.View() // a team that cannot be read is better ended
	for _, m := range v.Members {
		if m.Name != team.Lead && m.State.Busy() {
			names = append(names, m.Name)
		}
	}
	return names
}

// offerReopen asks the user whether the lead's exit was meant, and reports
// whether the lead is back: by their answer, or by a resume from elsewhere.
func (s *supervisor) offerReopen(lead *member, working []string) bool {
	ctx, cancel := context.WithTimeout(s.ctx, s.config.OrphanGrace)
	defer cancel()
	go func() {
		defer cancel()
		_, _ = lead.await(ctx, func(p lifecycle.Phase) bool { return !p.Settled() })
	}()
	var key byte
	s.console.Lend(func() {
		fmt.Printf("\nThe lead has gone (%s) while teammates are still working: %s.\nPress r to reopen the lead, or e to end the team. With no answer, it ends in %s.\n",
			lead.snapshot().Reason, strings.Join(working, ", "), s.config.OrphanGrace)
		key = readKey(ctx, "re")
	})
	back := false
	lead.do(func() {
		if key == 'r' {
			lead.goOn = true
			lead.fire(lifecycle.Begin, "")
		}
		back = !lead.life.Phase.Settled()
	})
	return back
}

// readKey waits for one of the given keys, and returns 0 if none comes.
func readKey(ctx context.Context, keys string) byte {
	if cooked, err := term.MakeRaw(int(os.Stdin.Fd())); err == nil {
		defer func() { _ = term.Restore(int(os.Stdin.Fd()), cooked) }()
	}
	in, err := cancelreader.NewReader(os.Stdin)
	if err != nil {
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

func (s *supervisor) reopen(_ context.Context, a team.Actor, _ none) (none, error) {
	if s.ctx.Err() != nil {
		<-s.ended // and then the caller can resume it
		return none{}, errEnding
	}
	lead, err := s.member(team.Lead)
	if err != nil {
		return none{}, err
	}
	lead.do(func() {
		if !a.Person || !lead.life.Phase.Settled() {
			err = team.Refusef("team %s is already running: see it with 'ciurma attach --team %[1]s'", s.Team.Name)
			return
		}
		lead.goOn = true
		lead.fire(lifecycle.Begin, "")
	})
	return none{}, err
}

// EnvViewed tells a board that the board key opened whose screen it covers.
const EnvViewed = "CIURMA_VIEWED"
