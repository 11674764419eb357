package codex

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/plain"
	"ciurma/internal/proc"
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
	// A transcript is HOME/sessions/YEAR/MONTH/DAY/NAME, or HOME/archived_sessions/NAME.
	day, name := filepath.Split(spec.Resume.Transcript)
	archived := filepath.Join(day, "../../../../archived_sessions", name)
	if _, err := os.Stat(archived); err != nil || !spec.Resume.Aside {
		return nil //nolint:nilerr // there is nothing to bring back
	}
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	return runCodex(ctx, spec, "unarchive", spec.Resume.ID)
}

// runCodex runs one of Codex's commands on a conversation.
func runCodex(ctx context.Context, spec agent.Spec, command, id string) error {
	var output bytes.Buffer
	config := slices.DeleteFunc(slices.Clone(spec.Member.Options.Args), func(arg string) bool { return !isServerFlag(arg) })
	cmd := exec.CommandContext(ctx, spec.Program, append([]string{command, id}, config...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = spec.Scratch, spec.Env, &output // a worktree may be gone by now
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}           // and so may the pane
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	err := proc.Start(cmd)
	if err == nil {
		err = cmd.Wait()
	}
	if err != nil {
		return fmt.Errorf("codex %s %s: %w: %s", command, id, err, plain.Short(output.String(), 500))
	}
	return nil
}
