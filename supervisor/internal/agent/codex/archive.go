package codex

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A teammate's conversations are archived between its runs, which keeps them out of
// 'codex resume --last' and the picker. Codex cannot go on with one that is archived.

// noteAside takes note of a conversation that the screen has opened with method, if it is a teammate's own.
func (s *session) noteAside(method string, o openResult) {
	if method == "thread/start" && s.spec.IsTeammate() || method == "thread/fork" && s.aside[o.Thread.ForkedFromID].Aside {
		s.aside[o.Thread.ID] = team.Conversation{ID: o.Thread.ID, Transcript: o.Thread.Path, Aside: true}
	}
}

// Tidy implements agent.Tidier. The run's own server would take two seconds
// over each archive, since it first waits for the conversation's MCP servers.
func (s *session) Tidy(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var all sync.WaitGroup
	for _, c := range s.aside {
		if resumable(c) {
			all.Go(func() { diag.Ignore("archive a conversation", runCodex(ctx, s.spec, "archive", c.ID)) })
		}
	}
	all.Wait()
}

// unarchive brings back the conversation that the run is to resume, if it is in the archive.
func unarchive(ctx context.Context, spec agent.Spec) error {
	if _, err := os.Stat(archivedPath(spec.Resume.Transcript)); err != nil || !spec.Resume.Aside {
		return nil //nolint:nilerr // there is nothing to bring back
	}
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	if err := runCodex(ctx, spec, "unarchive", spec.Resume.ID); err != nil {
		return fmt.Errorf("bring back its conversation, as 'codex unarchive %s' does: %w", spec.Resume.ID, err)
	}
	return nil
}

// archivedPath returns where HOME/sessions/YEAR/MONTH/DAY/NAME goes when it is archived.
func archivedPath(transcript string) string {
	day, name := filepath.Split(transcript)
	return filepath.Join(day, "../../../../archived_sessions", name)
}

// runCodex runs one of Codex's commands on a conversation.
func runCodex(ctx context.Context, spec agent.Spec, command, id string) error {
	config := slices.DeleteFunc(slices.Clone(spec.Member.Options.Args), func(arg string) bool { return !isServerFlag(arg) })
	return agent.RunSubcommand(ctx, spec, command, append([]string{id}, config...)...)
}
