package board

import (
	"slices"

	"ciurma/cmd/internal/preview"
	"ciurma/internal/effect"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

// A request is an approval, laid out for reading.
type request struct {
	supervisor.Approval
	*layout // a new one is made when a file that it would edit has changed
}

// A layout is a preview, with the rows that it last gave. Only bubbletea's loop touches those.
type layout struct {
	*preview.Preview
	width, needed int
	rows          []string
}

// newRequest lays out a request of the member who works in dir.
func newRequest(a supervisor.Approval, dir string, reader team.Actor) request {
	return request{a, &layout{Preview: preview.New(a, dir, reader)}}
}

func (r request) is(kind effect.Kind) bool { return effect.Kind(r.Kind) == kind }

// rowsOf is preview.Rows, without the work of a large diff at each redraw.
func (m *model) rowsOf(r request, width int) (rows []string, needed int) {
	if width = max(width, 1); width != r.width {
		r.width = width
		r.rows, r.needed = r.Rows(width, !m.monochrome)
	}
	return r.rows, r.needed
}

func (q queue) index(id string) int {
	return slices.IndexFunc(q.requests, func(r request) bool { return r.ID == id })
}

func (q queue) contains(id string) bool { return q.index(id) >= 0 }

// renew returns the queue of those that wait now. It keeps the layouts that are still true.
func (q queue) renew(waiting []supervisor.Approval, v team.View, reader team.Actor) queue {
	var renewed queue
	for _, a := range waiting {
		if i := q.index(a.ID); i >= 0 && !q.requests[i].Stale() && slices.Equal(q.requests[i].Rules, a.Rules) {
			renewed.requests = append(renewed.requests, q.requests[i])
		} else {
			renewed.requests = append(renewed.requests, newRequest(a, v.Member(a.Member).Dir, reader))
		}
	}
	return renewed
}
