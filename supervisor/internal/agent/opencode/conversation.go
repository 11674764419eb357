package opencode

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"ciurma/internal/bell"
)

// OpenCode has no way to hide a conversation that can be typed in, and --continue opens
// whichever was updated last. So a teammate's are marked as archived, which tells them from
// the user's, and after each change to one the user's latest is marked as updated.

// A conversationChange leaves alone what it leaves out.
type conversationChange struct {
	Title    string          `json:"title,omitempty"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
	Time     struct {
		Archived int64 `json:"archived"`
	} `json:"time,omitzero"`
}

func (c *client) change(ctx context.Context, id string, change conversationChange) (changed conversation, err error) {
	err = c.call(ctx, http.MethodPatch, conversationPath(id), change, &changed)
	return changed, err
}

// latestConversation returns the latest that the filter matches and that is not archived, or a zero one.
func (c *client) latestConversation(ctx context.Context, filter url.Values) (conversation, error) {
	var list []conversation
	err := c.get(ctx, "/session?roots=true&limit=1000&"+filter.Encode(), &list)
	for _, found := range list {
		if found.Time.Archived == 0 {
			return found, err
		}
	}
	return conversation{}, err
}

// setAside marks a conversation as a teammate's. It serves the teammate even if that fails.
func (c *client) setAside(ctx context.Context, id string) {
	var change conversationChange
	change.Time.Archived = time.Now().UnixMilli()
	archived, err := c.change(ctx, id, change)
	if err == nil {
		err = c.touchLatest(ctx, archived.Path)
	}
	logIgnored("set a conversation aside", err)
}

// touchLatest dates the user's latest conversation in a folder anew, by writing back its metadata.
func (c *client) touchLatest(ctx context.Context, path string) error {
	latest, err := c.latestConversation(ctx, url.Values{"path": {path}})
	if err != nil || latest.ID == "" {
		return err
	}
	if latest.Metadata == nil {
		latest.Metadata = json.RawMessage("{}")
	}
	_, err = c.change(ctx, latest.ID, conversationChange{Metadata: latest.Metadata})
	return err
}

// untitleLead gives a new conversation of the lead's the kind of title that OpenCode replaces at the
// first prompt. It cannot have one from the start, since the screen then sets no title for Output to see.
func (s *session) untitleLead(id string) {
	if !s.spec.IsTeammate() {
		_, err := s.api.change(s.ctx, id, conversationChange{Title: "New session - " + time.Now().UTC().Format("2006-01-02T15:04:05.000Z")})
		logIgnored("leave a conversation's title to OpenCode", err)
	}
}

func (s *session) onConversationCreated(c conversation) {
	s.created[c.ID] = c.Time.Created
	if c.ParentID == "" && s.spec.IsTeammate() {
		go s.api.setAside(s.ctx, c.ID)
	}
	s.onConversation(c)
}

func (s *session) onConversation(c conversation) {
	if c.ParentID != "" {
		s.subagents[c.ID] = true
	} else if c.Time.Archived != 0 && s.spec.IsTeammate() {
		s.asidePath = c.Path
		bell.Nudge(s.asideUpdated)
	}
}

// keepUsersLatest keeps the user's latest conversation ahead of the teammate's, until the run ends.
func (s *session) keepUsersLatest() {
	for {
		select {
		case <-s.asideUpdated:
			s.mu.Lock()
			path := s.asidePath
			s.mu.Unlock()
			logIgnored("keep the user's conversation the latest", s.api.touchLatest(s.ctx, path))
		case <-s.ctx.Done():
			return
		}
	}
}

// countTokens counts a reply that this run asked for. A fork's copies are older than the fork.
func (s *session) countTokens(m message) {
	if m.Role == "assistant" && m.Time.Created >= max(s.mail.since, s.created[m.SessionID]) {
		s.tokens.Count(m.ID, m.Tokens.count())
	}
}
