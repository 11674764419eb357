package team

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"ciurma/internal/hooks"
	"ciurma/internal/plain"
	"ciurma/internal/statefile"
	"ciurma/panes"
)

// formatVersion is that of everything under ciurma/<team>/.
const formatVersion = 1

// ErrNoTeam means that no team has the name.
var ErrNoTeam = errors.New("no such team")

// Meta is what ciurma keeps about a team as a whole.
type Meta struct {
	Version   int       `json:"version"`
	SessionID string    `json:"sessionId"`
	Dir       string    `json:"dir"`
	StartedAt time.Time `json:"startedAt"` // by start or the latest resume
	EndedAt   time.Time `json:"endedAt,omitzero"`
	Branch    string    `json:"branch,omitempty"` // that Dir was on at StartedAt
	Prompt    string    `json:"prompt,omitempty"` // the Excerpt of start's, or else of its crew's

	RanBefore time.Duration `json:"ranBefore,omitempty"` // how long it had run by the latest resume

	Supervisor   int         `json:"supervisor"` // its pid, which finds its socket; never proof of life
	TeammateMode string      `json:"teammateMode,omitempty"`
	Place        panes.Place `json:"place"`
	Hooks        hooks.Set   `json:"hooks"`

	Folders     []string      `json:"folders,omitempty"` // the crew's, which the lead may spawn in
	FolderHooks []FolderHooks `json:"folderHooks,omitempty"`

	Paused       string           `json:"paused,omitempty"` // why, if it is
	MaxTokens    int64            `json:"maxTokens,omitempty"`
	FormerTokens Tokens           `json:"retiredTokens,omitzero"` // spent by members whose names were used again
	Approved     []BypassDelivery `json:"cleared,omitempty"`      // what the user allowed to reach members in bypass mode

	// Crew is what is kept of the crew that the team began as. Forming is true until all
	// of that is up, and meanwhile no model gets mail and no worker takes a task.
	Crew    *Crew `json:"crew,omitempty"`
	Forming bool  `json:"forming,omitempty"`

	// External marks a team that another program runs. Only Dir and StartedAt are known then.
	External bool `json:"-"`
}

// Excerpt returns what is kept of a first prompt: enough to know the team by, on one safe line.
func Excerpt(prompt string) string { return plain.Short(prompt, 200) }

// Ended reports whether the team was brought to an orderly end.
func (m Meta) Ended() bool { return !m.EndedAt.IsZero() }

func (t Team) metaFile() string { return t.privatePath("team.json") }

// writeMeta stores the team's description. The caller holds the lock.
func (t Team) writeMeta(m Meta) error { return statefile.WriteJSON(t.metaFile(), m) }

// Meta reads the team's description.
func (t Team) Meta() (Meta, error) {
	var m Meta
	err := statefile.ReadJSON(t.metaFile(), maxFile, &m)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return t.externalMeta()
	case err != nil:
		return m, err
	case m.Version > formatVersion:
		return m, fmt.Errorf("team %s was made by a newer ciurma (format %d): upgrade to use it", t.Name, m.Version)
	case m.Ended():
		// Another program may have taken up the name since.
		if c, err := t.readConfig(); err == nil && c.LeadSessionID != m.SessionID {
			return t.externalMeta()
		}
	}
	return m, nil
}

func (t Team) externalMeta() (Meta, error) {
	c, err := t.readConfig()
	if errors.Is(err, fs.ErrNotExist) {
		return Meta{}, fmt.Errorf("%w: %s ('ciurma teams' lists them)", ErrNoTeam, t.Name)
	}
	m := Meta{External: true, StartedAt: time.UnixMilli(c.CreatedAt)}
	if len(c.Members) > 0 {
		m.Dir = c.Members[0].Cwd
	}
	return m, err
}

// liveMeta is Meta for a caller who means to change something.
func (t Team) liveMeta() (Meta, error) {
	m, err := t.Meta()
	if err == nil && m.Ended() {
		err = Refusef("team %s has ended: bring it back with 'ciurma resume --team %[1]s'", t.Name)
	}
	return m, err
}

// OwnMeta is Meta for what only a team that ciurma runs can do.
func (t Team) OwnMeta() (Meta, error) {
	m, err := t.liveMeta()
	if err == nil && m.External {
		err = t.refuseExternal()
	}
	return m, err
}

func (t Team) refuseExternal() error {
	return Refusef("team %s is run by another program, and this needs ciurma's supervisor: only teams, status, send and task work on it", t.Name)
}

// MetaLost reports whether the description of a team of ciurma's is missing or
// damaged, while there is a record of its lead to make it anew from.
func (t Team) MetaLost() bool {
	_, lost := t.remadeMeta()
	return lost
}

func (t Team) remadeMeta() (_ Meta, lost bool) {
	if statefile.ReadJSON(t.metaFile(), maxFile, &Meta{}) == nil {
		return Meta{}, false
	}
	lead, err := t.readMember(Lead)
	meta := Meta{Version: formatVersion, SessionID: lead.Place.Tag, Dir: lead.Dir, StartedAt: lead.JoinedAt, Place: lead.Place}
	c, damage := t.readConfig()
	return meta, err == nil && (damage != nil || c.LeadSessionID == meta.SessionID) // or else another program has taken up the name
}

// UpdateMeta changes the description of a team that ciurma runs.
func (t Team) UpdateMeta(ctx context.Context, change func(*Meta) error) error {
	defer t.Changed()
	return t.lockedWithin(ctx, func() error {
		m, err := t.OwnMeta()
		if err != nil {
			return err
		}
		if err := change(&m); err != nil {
			return err
		}
		return t.writeMeta(m)
	})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
