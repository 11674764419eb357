package board

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"ciurma/internal/hooks/job"
	"ciurma/internal/plain"
	"ciurma/internal/team"
)

const (
	landingOutputKept = 256 << 10
	landingRedraw     = 200 * time.Millisecond
)

// A landing is one that was started from the board. It goes on when its page is closed.
type landing struct {
	page *page
	stop context.CancelCauseFunc

	mu     sync.Mutex
	output job.Tail

	shown  string // the output that is on the page
	end    *landingEnded
	missed bool // it ended while its page was closed, which has not been opened since
}

// A landingEnded is what came of a landing.
type landingEnded struct {
	results team.Landings
	err     error
}

func (l *landing) running() bool { return l != nil && l.end == nil }

func (l *landing) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.output.Write(p)
}

func (l *landing) written() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.output.String()
}

func (m *model) watchingLanding() bool { return m.landing.running() && m.page == m.landing.page }

func (m *model) landSelected() {
	if m.selected.kind == memberRow && m.selected.id != team.Lead {
		m.askLand(m.selected.id)
	} else {
		m.askLand(team.All)
	}
}

// askLand takes a teammate's name, or team.All. It leads back to a landing whose end has not been seen.
func (m *model) askLand(name string) {
	if l := m.landing; l.running() || l != nil && l.missed {
		m.page, l.missed = l.page, false
		return
	}
	subject := "the branch of " + name
	if name == team.All {
		subject = "every teammate's branch"
	}
	m.confirm("Land "+subject+"? Your branch moves unless a check fails. A check runs that code as you.", func() tea.Cmd {
		return m.startLanding(name, subject)
	})
}

func (m *model) startLanding(name, subject string) tea.Cmd {
	ctx, stop := context.WithCancelCause(m.ctx)
	l := &landing{stop: stop, output: job.Tail{Limit: landingOutputKept}}
	l.page = &page{title: "Landing " + subject, layOut: func(width int) []string { return m.landingLines(l, width) }}
	m.landing, m.page = l, l.page
	m.pending++
	ended := make(chan tea.Msg, 1)
	m.lands.Go(func() {
		defer stop(nil)
		results, err := m.land(m.actor, ctx, team.LandRequest{Names: []string{name}, Output: l})
		ended <- landingEnded{results, err}
	})
	return tea.Batch(func() tea.Msg { return <-ended }, m.nextLandingTick())
}

// A landingTick comes while a landing runs, to show its output.
type landingTick struct{}

func (m *model) nextLandingTick() tea.Cmd {
	if !m.landing.running() {
		return nil
	}
	return tea.Tick(landingRedraw, func(time.Time) tea.Msg { return landingTick{} })
}

// followLanding brings the page up to date. It stays at the end, unless the user has scrolled away from that.
func (m *model) followLanding() {
	l := m.landing
	if l == nil || m.page != l.page {
		return
	}
	if output := l.written(); output != l.shown {
		l.shown = output
		l.page.renew(l.page.unseen() == 0)
	}
}

func (m *model) finishLanding(end landingEnded) tea.Cmd {
	l := m.landing
	l.end, l.shown = &end, l.written()
	l.page.renew(true)
	l.missed = m.page != l.page
	var outcomes []string
	for _, result := range end.results {
		outcomes = append(outcomes, result.Name+": "+string(result.Outcome))
	}
	if l.missed {
		outcomes = append(outcomes, "L shows the landing")
	}
	if end.err == nil && end.results.Err() != nil {
		end.err = errors.New(plain.Reasons(outcomes...))
	}
	return m.finishAction(actionResult{report: plain.Reasons(outcomes...), err: end.err, pending: true})
}

func (m *model) askStopLanding() {
	l := m.landing
	m.confirm("Stop the landing? What has landed stays.", func() tea.Cmd {
		l.stop(errors.New("you stopped the landing"))
		return nil
	})
}

func (m *model) landingLines(l *landing, width int) []string {
	lines := wrap(l.shown, width)
	switch {
	case l.end == nil:
		return lines
	case len(l.end.results) > 0:
		return slices.Concat(lines, []string{""}, m.landingTable(l.end.results, width))
	case l.end.err != nil:
		return append(lines, wrap("Nothing landed: "+l.end.err.Error(), width)...)
	}
	return append(lines, wrap("No teammate has a worktree, so there is nothing to land.", width)...)
}

// landingTable cuts no reason short: one that is too long for its column goes on below.
func (m *model) landingTable(results team.Landings, width int) []string {
	titles, rows := results.Table()
	columns := make([]column, len(titles))
	for i, title := range titles {
		columns[i] = column{title: title, maxWidth: max(width/3, 15)}
		for _, row := range rows {
			columns[i].cells = append(columns[i].cells, plain.Line(row[i]))
		}
	}
	last := len(columns) - 1
	columns[last-1].dropOrder = 1
	grid := newTable(width, columns)
	reasons := columns[last].cells
	lines := []string{m.paint(grey, grid.titles())}
	for i, result := range results {
		fg, parts := red, wrap(reasons[i], grid.lastWidth())
		if result.Outcome.Good() {
			fg = green
		}
		reasons[i] = parts[0]
		lines = append(lines, m.paint(fg, grid.line(i)))
		for _, part := range parts[1:] {
			lines = append(lines, strings.Repeat(" ", width-grid.lastWidth())+m.paint(fg, part))
		}
	}
	return lines
}
