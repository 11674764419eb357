package opencode

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"ciurma/internal/spelling"
	"ciurma/internal/team"
	"ciurma/internal/worktree/globs"
	"ciurma/supervisor/internal/agent"
)

// A teammate's conversations are archived, which ciurma's --continue and OpenCode's web app
// respect. Its own --continue and picker go by the date alone, so between runs they are backdated too.

func conversationPath(id string) string { return "/session/" + url.PathEscape(id) }

// hasConversation reports whether OpenCode still has a conversation.
func (c *client) hasConversation(ctx context.Context, id string) (bool, error) {
	if id == "" {
		return false, nil
	}
	err := c.get(ctx, conversationPath(id), nil)
	if errors.Is(err, errNotFound) {
		return false, nil
	}
	return err == nil, err
}

// createConversation makes a conversation and returns its id.
func (c *client) createConversation(ctx context.Context, title string) (string, error) {
	var made conversation
	err := c.call(ctx, http.MethodPost, "/session", map[string]string{"title": title}, &made)
	if err == nil && made.ID == "" {
		err = errors.New("its new session has no id")
	}
	return made.ID, err
}

// A conversationChange leaves alone what it leaves out.
type conversationChange struct {
	Title string `json:"title,omitempty"`
	Time  struct {
		Archived int64 `json:"archived"`
	} `json:"time,omitzero"`
}

func (c *client) change(ctx context.Context, id string, change conversationChange) error {
	return c.call(ctx, http.MethodPatch, conversationPath(id), change, nil)
}

// latestConversation returns the id of the folder's latest that is not archived, if it has one.
func (c *client) latestConversation(ctx context.Context, dir string) (string, error) {
	var list []conversation
	err := c.get(ctx, "/session?roots=true&limit=1000&directory="+url.QueryEscape(dir), &list)
	for _, found := range list {
		if found.Time.Archived == 0 {
			return found.ID, err
		}
	}
	return "", err
}

// checkConversation refuses one that the user named and that cannot go on in dir.
// OpenCode runs a conversation in the folder where it began, and sends its events only there.
func (c *client) checkConversation(ctx context.Context, id, dir string) error {
	var found conversation
	err := errNotFound
	if strings.HasPrefix(id, "ses") { // to any other id, OpenCode answers with an internal error
		err = c.get(ctx, conversationPath(id), &found)
	}
	switch {
	case errors.Is(err, errNotFound):
		return team.Refusef("OpenCode has no conversation %.70q: 'opencode session list' lists those that it has", id)
	case err == nil && found.Directory != "" && !spelling.Same(globs.Resolve(found.Directory), globs.Resolve(dir)):
		return team.Refusef("OpenCode goes on with conversation %s only in %s: spawn it with that --dir, and with no worktree", id, found.Directory)
	}
	return err
}

// archive marks a conversation, which can be typed in all the same.
func (c *client) archive(ctx context.Context, id string) {
	var change conversationChange
	change.Time.Archived = time.Now().UnixMilli()
	logIgnored("archive a conversation", c.change(ctx, id, change))
}

// Tidy implements agent.Tidier. OpenCode's API has no way to set a date.
func (s *session) Tidy(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ids := slices.Sorted(maps.Keys(s.aside)); ids != nil {
		query := fmt.Sprintf("UPDATE session SET time_updated = 0 WHERE id IN (%s)", sqlList(ids))
		logIgnored("backdate conversations", agent.RunSubcommand(ctx, s.spec, "db", query))
	}
}

// reportConversation names the one that a later run should resume.
func (s *session) reportConversation() {
	s.host.Report(agent.ConversationChanged{ID: s.current, Aside: s.aside[s.current]})
}

// untitleLead gives a new conversation of the lead's the kind of title that OpenCode replaces at the
// first prompt. It cannot have one from the start, since the screen then sets no title for Output to see.
func (s *session) untitleLead(id string) {
	if !s.spec.IsTeammate() {
		title := "New session - " + time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
		logIgnored("leave a conversation's title to OpenCode", s.api.change(s.ctx, id, conversationChange{Title: title}))
	}
}

func (s *session) onConversationCreated(c conversation) {
	s.created[c.ID] = c.Time.Created
	if c.ParentID == "" && c.ID != s.current {
		go s.writeWhereabouts()
	}
	if c.ParentID == "" && s.spec.IsTeammate() {
		s.aside[c.ID] = true
		if c.ID == s.current { // mail has gone there ahead of this event
			s.reportConversation()
		}
		go s.api.archive(s.ctx, c.ID)
	}
	s.onConversation(c)
}

func (s *session) onConversation(c conversation) {
	if c.ParentID != "" {
		s.subagents[c.ID] = true
	}
}
