package tmux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"ciurma/panes/internal/process"
)

// The values of a team's mark.
const (
	leadRole       = "lead"
	teammatePrefix = "teammate:" // and the name, escaped
)

// A pane is what the server said about one pane, and about where it is.
type pane struct {
	id    string
	index int
	role  string // the value of our mark, if it has one

	sidebar bool   // see sidebarOption
	atShell bool   // its foreground program is the default shell
	command string // what it was started with; empty for the default, which is a shell

	window       string
	windowIndex  int
	windowLayout string
	labelsAt     string // "top", "bottom" or "off"
	zoomed       bool
	windowOurs   bool // see openedOption
	borrowed     bool // a team has replaced the border options of the window

	session     string
	attached    bool
	sessionOurs bool // OpenSession made it for this team
}

func (p pane) isLead() bool     { return p.role == leadRole }
func (p pane) isTeammate() bool { return strings.HasPrefix(p.role, teammatePrefix) }
func (p pane) isOurs() bool     { return p.isLead() || p.isTeammate() }

// answersTo reports whether this is the pane that a caller means by its ID and
// this name. After a restart of tmux and a resume, an old ID may be another teammate's.
func (p pane) answersTo(name string) bool {
	return p.isLead() || p.isTeammate() && (name == "" || name == p.name())
}

// isNewerThan goes by the IDs, which a server counts up.
func (p pane) isNewerThan(other pane) bool {
	return cmp.Or(cmp.Compare(len(p.id), len(other.id)), cmp.Compare(p.id, other.id)) > 0
}

func (p pane) isInOurSession() bool { return p.sessionOurs }

func (p pane) name() string {
	name, _ := url.QueryUnescape(strings.TrimPrefix(p.role, teammatePrefix))
	return name
}

func teammateRole(name string) string { return teammatePrefix + url.QueryEscape(name) }

// fields pairs each format with where its value goes. No value is empty or holds a space.
func (p *pane) fields(mark string) (formats []string, values []any) {
	field := func(format string, value any) { formats, values = append(formats, format), append(values, value) }
	field("#{pane_id}", &p.id)
	field("#{pane_index}", &p.index)
	field("#{?"+mark+",#{"+mark+"},none}", &p.role)
	field(string(equal(sidebarOption, mark)), &p.sidebar)
	field("#{m:*/#{pane_current_command},#{default-shell}}", &p.atShell)
	field("#{window_id}", &p.window)
	field("#{window_index}", &p.windowIndex)
	field("#{window_layout}", &p.windowLayout)
	field("#{pane-border-status}", &p.labelsAt)
	field("#{window_zoomed_flag}", &p.zoomed)
	field(string(equal(openedOption, mark)), &p.windowOurs)
	field("#{?"+borrowedOption+",1,0}", &p.borrowed)
	field("#{session_id}", &p.session)
	field("#{?session_attached,1,0}", &p.attached)
	field(string(equal(ownerOption, mark)), &p.sessionOurs)
	return formats, values
}

// commandFormat ends a pane's line, since it may be empty or hold spaces.
// tmux may put quotes around it.
const commandFormat = `#{?#{==:#{s/"//:pane_start_command},#{s/"//:default-command}},,#{pane_start_command}}`

// A snapshot is every window of a server, each once, in the server's order.
type snapshot []window

// snapshot lists the panes of the server. One that is gone has none.
func (b *Backend) snapshot(ctx context.Context) (snapshot, error) {
	if b.server.socket == "" {
		return nil, fmt.Errorf("%q does not name a tmux server", b.place.Server)
	}
	formats, _ := new(pane).fields(b.mark)
	list := cmd("list-panes", "-a", "-F", answerPrefix+strings.Join(formats, " ")+"\t"+commandFormat)
	out, err := b.server.run(ctx, script{when("", b.server.isSame(), list)})
	if errors.Is(err, errGone) || process.StderrContains(err, "no current target") {
		return nil, nil // the latter is a server with no sessions
	}
	if err != nil {
		return nil, err
	}
	return parseSnapshot(out, b.mark)
}

func parseSnapshot(output, mark string) (snapshot, error) {
	var all snapshot
	for _, line := range answers(output) {
		var p pane
		line, p.command, _ = strings.Cut(line, "\t")
		_, values := p.fields(mark)
		if _, err := fmt.Sscan(line, values...); err != nil {
			return nil, fmt.Errorf("read pane %q: %w", line, err)
		}
		all = all.with(p)
	}
	return all, nil
}

func (s snapshot) with(p pane) snapshot {
	if _, seen := s.pane(p.id); seen {
		return s // a window that is linked into several sessions is listed for each
	}
	if last := len(s) - 1; last >= 0 && s[last].id() == p.window {
		s[last] = append(s[last], p)
		return s
	}
	return append(s, window{p})
}

func (s snapshot) panes(keep func(pane) bool) []pane {
	return slices.DeleteFunc(slices.Concat(s...), func(p pane) bool { return !keep(p) })
}

func (s snapshot) pane(id string) (pane, bool) {
	for _, w := range s {
		if p, ok := w.pane(id); ok {
			return p, true
		}
	}
	return pane{}, false
}

// ours returns the windows that the team arranges, the lead's first. A window
// that the user has moved a teammate to is not among them.
func (s snapshot) ours() []window {
	var lead, rest []window
	for _, w := range s {
		switch {
		case slices.ContainsFunc(w, pane.isLead):
			lead = append(lead, w)
		case slices.ContainsFunc(w, pane.isTeammate) && w[0].borrowed:
			rest = append(rest, w)
		}
	}
	return append(lead, rest...)
}

// nextIndex returns the index for a new window after all those of a session.
func (s snapshot) nextIndex(session string) string {
	last := 0
	for _, w := range s {
		if w[0].session == session {
			last = max(last, w[0].windowIndex)
		}
	}
	return strconv.Itoa(last + 1)
}
