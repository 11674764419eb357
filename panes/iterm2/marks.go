package iterm2

import (
	"context"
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
	name string // a teammate's name, or what the lead's session was called before
	pid  int    // the process id of a teammate's program; 0 until it has started
}

// answersTo reports whether this is the session that a caller means by its ID and this name.
func (m mark) answersTo(name string) bool {
	return m.role == leadRole || m.role == teammateRole && (name == "" || name == m.name)
}

func (m mark) String() string {
	return fmt.Sprintf("%s:%s:%d", m.role, url.QueryEscape(m.name), m.pid)
}

func parseMark(value string) mark {
	parts := strings.Split(value, ":")
	if len(parts) != 3 || parts[0] != leadRole && parts[0] != teammateRole {
		return mark{}
	}
	name, _ := url.QueryUnescape(parts[1])
	pid, _ := strconv.Atoi(parts[2])
	return mark{role: parts[0], name: name, pid: pid}
}

// A member is a session of the team.
type member struct {
	session
	mark
}

// marks reads and writes one team's marks. Reading one takes a call, so it
// remembers them: a session's ID is never used again.
type marks struct {
	it2      client
	variable string
	known    sync.Map // of session ID to mark
}

func newMarks(it2 client, tag string) *marks {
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
	ms.known.Store(id, m)
	return ms.it2.setVar(ctx, id, ms.variable, m.String())
}

// forget makes get ask again, to see what other processes have marked since.
func (ms *marks) forget() { ms.known.Clear() }

// membersOf returns those of the sessions that are the team's.
func (ms *marks) membersOf(ctx context.Context, all sessions) ([]member, error) {
	members := make([]member, len(all))
	err := inParallel(all, func(i int, s session) error {
		m, err := ms.get(ctx, s.ID)
		members[i] = member{s, m}
		return err
	})
	return slices.DeleteFunc(members, func(m member) bool { return m.role == "" }), err
}
