package team

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"ciurma/internal/lossless"
	"ciurma/internal/statefile"
)

// config is teams/<team>/config.json, in Claude Code's format.
type config struct {
	Name          string        `json:"name"`
	CreatedAt     int64         `json:"createdAt"`
	LeadAgentID   string        `json:"leadAgentId"`
	LeadSessionID string        `json:"leadSessionId"`
	LeadProcess   *leadProcess  `json:"leadProcess,omitempty"`
	Members       []rosterEntry `json:"members"`
	extra         statefile.Extra
}

// leadProcess is written by Claude Code only.
type leadProcess struct {
	PID       int    `json:"pid"`
	PIDSpace  string `json:"pidSpace,omitempty"`
	ClaimedAt int64  `json:"claimedAt,omitempty"`
	ProcStart string `json:"procStart,omitempty"`
}

// A rosterEntry is one of config.json's members.
type rosterEntry struct {
	AgentID          string   `json:"agentId"`
	Name             string   `json:"name"`
	AgentType        string   `json:"agentType,omitempty"`
	Color            string   `json:"color,omitempty"`
	JoinedAt         int64    `json:"joinedAt"`
	PaneID           string   `json:"tmuxPaneId"`
	Subscriptions    []string `json:"subscriptions"`
	Model            string   `json:"model,omitempty"`
	Prompt           string   `json:"prompt,omitempty"`
	PlanModeRequired *bool    `json:"planModeRequired,omitempty"`
	Cwd              string   `json:"cwd"`
	BackendType      string   `json:"backendType,omitempty"`
	extra            statefile.Extra
}

type (
	bareConfig      config
	bareRosterEntry rosterEntry
)

func (c config) MarshalJSON() ([]byte, error) { return statefile.Encode((*bareConfig)(&c), c.extra) }

func (s rosterEntry) MarshalJSON() ([]byte, error) {
	return statefile.Encode((*bareRosterEntry)(&s), s.extra)
}

func (c *config) UnmarshalJSON(data []byte) (err error) {
	c.extra, err = statefile.Decode(data, (*bareConfig)(c))
	return err
}

func (s *rosterEntry) UnmarshalJSON(data []byte) (err error) {
	s.extra, err = statefile.Decode(data, (*bareRosterEntry)(s))
	return err
}

func (t Team) readConfig() (config, error) {
	var c config
	err := statefile.ReadJSON(t.configFile(), maxFile, &c)
	return c, err
}

// guest describes a member that another program put on the roster.
func (s rosterEntry) guest() Member {
	return Member{
		Name: s.Name, Kind: Guest, Color: s.Color, Dir: s.Cwd, Phase: PhaseRunning,
		JoinedAt: time.UnixMilli(s.JoinedAt), Options: Options{Model: s.Model}, PaneID: s.PaneID,
	}
}

// fill fills an entry from the member's record, and keeps what others wrote in it.
// Its strings are as they will be read back, so that an entry that is up to date compares equal.
func (s rosterEntry) fill(t Team, m Member) rosterEntry {
	s.AgentID, s.Name, s.JoinedAt, s.Cwd = m.Name+"@"+t.Name, m.Name, m.JoinedAt.UnixMilli(), lossless.AsDecoded(m.Dir)
	if s.Subscriptions == nil {
		s.Subscriptions = []string{}
	}
	if m.Name == Lead {
		s.AgentType, s.PaneID, s.BackendType = Lead, "leader", "in-process"
		return s
	}
	s.AgentType, s.Color, s.Model, s.Prompt = m.Role, m.Color, lossless.AsDecoded(m.Options.Model), cmp.Or(m.Prompt, s.Prompt)
	s.PaneID, s.BackendType = m.PaneID, m.Place.Backend
	s.PlanModeRequired = new(m.Options.Mode == ModePlan)
	return s
}

// updateRoster brings config.json in line with the members' records: those who
// are down leave it, and guests stay. The caller holds the lock. It reports
// what was wrong with a file that it had to make anew.
func (t Team) updateRoster(meta Meta, members []Member) (damage, err error) {
	if err := os.MkdirAll(t.InboxDir(), 0o700); err != nil {
		return nil, err
	}
	err = statefile.DirLocked(t.configFile(), func() error {
		var c config
		if c, damage = t.readConfig(); damage != nil {
			if err := t.keepDamagedConfig(); err != nil {
				return err
			}
			c = config{CreatedAt: meta.StartedAt.UnixMilli()}
		}
		before, _ := statefile.Marshal(c)
		c.Name, c.LeadAgentID, c.LeadSessionID = t.Name, Lead+"@"+t.Name, meta.SessionID
		for _, m := range members {
			c.setMember(t, m)
		}
		after, err := statefile.Marshal(c)
		if err != nil || bytes.Equal(before, after) {
			return err
		}
		return statefile.Write(t.configFile(), after)
	})
	return damage, err
}

func (c *config) setMember(t Team, m Member) {
	i := slices.IndexFunc(c.Members, func(s rosterEntry) bool { return s.Name == m.Name })
	switch listed := m.Name == Lead || !m.Phase.Down(); {
	case listed && i < 0:
		c.Members = append(c.Members, rosterEntry{}.fill(t, m))
	case listed:
		c.Members[i] = c.Members[i].fill(t, m)
	case i >= 0:
		c.Members = slices.Delete(c.Members, i, i+1)
	}
}

// keepDamagedConfig keeps a copy of a config.json that is about to be replaced.
func (t Team) keepDamagedConfig() error {
	data, err := os.ReadFile(t.configFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = os.MkdirAll(t.privatePath("damaged"), 0o700)
	}
	if err != nil {
		return err
	}
	return statefile.Write(t.privatePath("damaged", fmt.Sprintf("config.%d.json", time.Now().UnixNano())), data)
}
