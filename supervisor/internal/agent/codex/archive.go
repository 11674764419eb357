package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"ciurma/internal/diag"
	"ciurma/supervisor/internal/agent"
)

// A teammate's conversations are archived between its runs, which keeps them out of
// 'codex resume --last' and the picker. Codex cannot go on with one that is archived.

// archiveTimeout leaves a runner that is stopping the time to exit.
const archiveTimeout = 2 * time.Second

// noteAside takes note of a conversation that the screen has opened with method, if it is a teammate's own.
func (s *session) noteAside(method string, o openResult) {
	if method == "thread/start" && s.spec.IsTeammate() || method == "thread/fork" && s.aside[o.Thread.ForkedFromID] {
		s.aside[o.Thread.ID] = true
	}
}

// Close implements agent.Closer.
func (s *session) Close() {
	s.mu.Lock()
	aside := maps.Clone(s.aside)
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(s.ctx, archiveTimeout)
	defer cancel()
	for id := range aside {
		diag.Ignore("archive a conversation", callAbout(ctx, s.spec, "thread/archive", id))
	}
}

// unarchive brings back the conversation that the run is to resume, if Codex still has it.
func unarchive(ctx context.Context, spec agent.Spec) error {
	if !spec.Resume.Aside || resumable(spec.Resume) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	err := callAbout(ctx, spec, "thread/unarchive", spec.Resume.ID)
	if errors.As(err, new(*failure)) {
		return nil // it never had a turn, or the user has deleted it
	}
	return err
}

// callAbout makes one request about a conversation, for when there is no screen to share a connection with.
func callAbout(ctx context.Context, spec agent.Spec, method, id string) error {
	server, err := dial(ctx, serverSocket(spec))
	if err != nil {
		return fmt.Errorf("codex %s: %w", method, err)
	}
	defer server.CloseNow() //nolint:errcheck // it may be closed already
	ctx, hangUp := context.WithCancel(ctx)
	c := &connection{ctx: ctx, server: server, handlers: map[string]responseHandler{}}
	go func() {
		defer hangUp()
		c.read(server, func(m message, data []byte) {
			if m.Method == "" && m.ID != nil {
				c.passResponse(m, data)
			}
		})
	}()
	if err := c.call(ctx, "initialize", json.RawMessage(`{"clientInfo": {"name": "ciurma", "version": "1"}}`), nil); err != nil {
		return err
	}
	return c.call(ctx, method, object{"threadId": encode(id)}, nil)
}
