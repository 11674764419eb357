package iterm2

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ciurma/panes/internal/text"
)

const (
	leadRole     = "lead"
	teammateRole = "teammate"
)

// A mark says what a session is to the team. Someone else's has the zero mark.
type mark struct {
	role string
	name string // a teammate's name, or what the lead's session was called before Label
	pid  int    // the process id of a teammate's program; 0 until it has started
	tty  string // that program's terminal; an earlier release left it out
}

// answersTo reports whether this is the session that a caller means by its ID and this name.
func (m mark) answersTo(name string) bool {
	return m.role == leadRole || m.role == teammateRole && (name == "" || name == m.name)
}

func (m mark) String() string {
	return fmt.Sprintf("%s:%s:%d:%s", m.role, url.QueryEscape(m.name), m.pid, url.QueryEscape(m.tty))
}

func parseMark(value string) mark {
	parts := strings.Split(value+":", ":")
	if len(parts) < 4 || parts[0] != leadRole && parts[0] != teammateRole {
		return mark{}
	}
	name, _ := url.QueryUnescape(parts[1])
	pid, _ := strconv.Atoi(parts[2])
	tty, _ := url.QueryUnescape(parts[3])
	return mark{role: parts[0], name: name, pid: pid, tty: tty}
}

// A member is a session of the team.
type member struct {
	id string
	mark
}

// marks reads and writes one team's marks. Reading one takes a call, so it
// remembers them: a session's ID is never used again.
type marks struct {
	it2      *client
	variable string
	known    sync.Map // of session ID to mark
}

func newMarks(it2 *client, tag string) *marks {
	return &marks{it2: it2, variable: "user.ciurma_" + text.Key(tag)}
}

// get returns the zero mark for a session that does not exist.
func (ms *marks) get(ctx context.Context, id string) (mark, error) {
	m, ok := ms.known.Load(id)
	if !ok {
		value, err := ms.it2.getVar(ctx, id, ms.variable)
		if err != nil && !errors.Is(err, errNoSession) {
			return mark{}, err
		}
		m, _ = ms.known.LoadOrStore(id, parseMark(value))
	}
	return m.(mark), nil
}

func (ms *marks) set(ctx context.Context, id string, m mark) error {
	ms.remember(id, m)
	return ms.it2.setVar(ctx, id, ms.variable, m.String())
}

// remember notes a mark without telling iTerm2.
func (ms *marks) remember(id string, m mark) { ms.known.Store(id, m) }

// forget makes get ask again.
func (ms *marks) forget(id string) { ms.known.Delete(id) }

// forgetOthers is forget for each session that had no mark: another process may have given it one since.
func (ms *marks) forgetOthers() {
	for id := range ms.known.Range {
		ms.known.CompareAndDelete(id, mark{})
	}
}

// sequence returns the escape sequence that marks the session it is printed in.
func (ms *marks) sequence(m mark) string {
	return "\x1b]1337;SetUserVar=" + strings.TrimPrefix(ms.variable, "user.") + "=" + base64.StdEncoding.EncodeToString([]byte(m.String())) + "\a"
}

// learn reads the marks of those sessions that it has not read yet.
func (ms *marks) learn(ctx context.Context, ids []string) error {
	return inParallel(ids, func(id string) error {
		_, err := ms.get(ctx, id)
		return err
	})
}

// members returns the sessions that are known to be the team's.
func (ms *marks) members() (members []member) {
	for id, m := range ms.known.Range {
		if m := m.(mark); m.role != "" {
			members = append(members, member{id.(string), m})
		}
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Or(cmp.Compare(a.pid, b.pid), cmp.Compare(a.id, b.id)) })
	return members
}
