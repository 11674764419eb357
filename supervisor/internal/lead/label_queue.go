package lead

import (
	"slices"
	"time"

	"ciurma/internal/team"
	"ciurma/panes"
)

const (
	// labelDelay lets a burst of changes, such as a spawn, cost one call to the terminal.
	labelDelay = 150 * time.Millisecond
	// labelCost is the rest after each label, so that a team of any size gets four a second.
	labelCost     = 250 * time.Millisecond
	labelsAtOnce  = 2
	activityYield = 3 * time.Second // how much longer a label waits if only its activity is out of date
)

// A paneLabel is a label, and where it goes.
type paneLabel struct {
	panes.Label
	place panes.Place
	gist  string // what it says that matters more than the member's activity
}

// A labelQueue knows what each pane shows, and whose turn it is.
type labelQueue struct {
	shown  map[panes.Pane]shownLabel
	failed map[panes.Pane]bool // these are tried again at the team's next change
}

type shownLabel struct {
	paneLabel
	at time.Time
}

// keepLabels keeps the labels true. It has a goroutine to itself, since a terminal may be slow.
// Once every label is, it sleeps until the team changes.
func (s *supervisor) keepLabels(states <-chan teamState) {
	q := labelQueue{shown: map[panes.Pane]shownLabel{}, failed: map[panes.Pane]bool{}}
	for {
		var latest teamState
		select {
		case latest = <-states:
		case <-s.ctx.Done():
			return
		}
		clear(q.failed)
		s.sleep(labelDelay)
		for s.ctx.Err() == nil {
			select {
			case latest = <-states:
				clear(q.failed)
			default:
			}
			due := q.next(s.labels(latest))
			if len(due) == 0 {
				break
			}
			q.record(due, s.showLabels(due))
			s.sleep(time.Duration(len(due)) * labelCost)
		}
	}
}

// next returns the first few of the wanted labels that are not shown yet, and forgets
// every other pane. Those shown longest ago come first, so that none waits for ever.
func (q *labelQueue) next(wanted []paneLabel) []paneLabel {
	shown := make(map[panes.Pane]shownLabel, len(wanted))
	for _, l := range wanted {
		shown[l.Pane] = q.shown[l.Pane]
	}
	q.shown = shown
	due := slices.DeleteFunc(wanted, func(l paneLabel) bool { return shown[l.Pane].Label == l.Label || q.failed[l.Pane] })
	slices.SortStableFunc(due, func(a, b paneLabel) int { return q.turnOf(a).Compare(q.turnOf(b)) })
	return due[:min(len(due), labelsAtOnce)]
}

func (q *labelQueue) turnOf(l paneLabel) time.Time {
	switch last := q.shown[l.Pane]; {
	case last.gist == l.gist:
		return last.at.Add(activityYield)
	case l.Pane.Name == team.Lead:
		return time.Time{} // it says what waits for the user
	default:
		return last.at
	}
}

func (q *labelQueue) record(tried []paneLabel, failed []panes.Label) {
	for _, l := range tried {
		last := shownLabel{l, time.Now()}
		if slices.Contains(failed, l.Label) {
			last.paneLabel, q.failed[l.Pane] = q.shown[l.Pane].paneLabel, true
		}
		q.shown[l.Pane] = last
	}
}
