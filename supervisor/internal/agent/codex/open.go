package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// interceptOpen adds the team's settings to the screen's request for a conversation.
func (s *session) interceptOpen(c *connection, m message, data []byte) []byte {
	var asked struct {
		Ephemeral    bool // such as for a title, or a side question
		Cwd          string
		Config       object
		Instructions string `json:"developerInstructions"`
	}
	params := object{}
	if cmp.Or(json.Unmarshal(m.Params, &asked), json.Unmarshal(m.Params, &params)) != nil || params == nil || asked.Ephemeral {
		return data
	}
	dir, config := cmp.Or(asked.Cwd, s.spec.Member.Dir), object{}
	user := readUserConfig(c, dir)
	maps.Copy(config, asked.Config)
	maps.Copy(config, s.config)
	maps.Copy(config, userServerLimits(user.Servers, s.spec.Role))
	params["config"] = encode(config)
	params["developerInstructions"] = encode(s.instructions(cmp.Or(asked.Instructions, user.Instructions)))
	if more := s.spec.Member.Options.AddDirs; len(more) > 0 {
		params["runtimeWorkspaceRoots"] = encode(workspace(dir, more))
	}
	s.mu.Update(func() {
		if s.nextPermissions != nil {
			delete(params, "permissions") // a profile, which cannot go with a sandbox
			_ = json.Unmarshal(encode(s.nextPermissions), &params)
		}
	})
	c.onResponse(m.ID, func(response message) {
		var o openResult
		if json.Unmarshal(response.Result, &o) == nil && o.Thread.ID != "" { // otherwise the screen shows the error
			s.mu.Update(func() {
				s.noteAside(m.Method, o)
				if m.Method == "thread/start" || s.briefed[o.Thread.ForkedFromID] {
					s.briefed[o.Thread.ID] = true
				}
				s.open(c, o)
			})
		}
	})
	m.Params = encode(params)
	return encode(m)
}

// A userConfig is what the team's settings must build on, since they would replace it.
type userConfig struct {
	Instructions string                `json:"developer_instructions"`
	Servers      map[string]toolFilter `json:"mcp_servers"`
}

func readUserConfig(c *connection, dir string) userConfig {
	var result struct{ Config userConfig }
	// With a configuration that cannot be read, the conversation does not open either.
	_ = c.call(c.ctx, "config/read", object{"cwd": encode(dir)}, &result)
	return result.Config
}

func (s *session) instructions(own string) string {
	return strings.TrimSpace(strings.TrimSpace(own+"\n\n"+s.spec.Role.Prompt) + "\n\n" + s.spec.Briefing)
}

func workspace(dir string, more []string) []string {
	roots := []string{dir}
	for _, root := range more {
		if !filepath.IsAbs(root) {
			root = filepath.Join(dir, root)
		}
		roots = append(roots, root)
	}
	return roots
}

// open follows the conversation that is now on the screen.
func (s *session) open(c *connection, o openResult) {
	if s.isOnScreen(c, o.Thread.ID) {
		return
	}
	got := o.permissions().Sandbox
	if !s.everOpened && s.nextPermissions != nil && got != s.nextPermissions.Sandbox && got != readOnly {
		s.host.Report(agent.Broken{Cause: fmt.Sprintf("Codex did not take the sandbox %s %s", s.nextPermissions.Sandbox, versionHint)})
		return
	}
	running := o.Thread.Status.Type == "active"
	s.leave()
	// Codex tells nothing more of a conversation that the screen has left. Its
	// turn goes on for the team only if the screen is now back in it.
	if s.previous != nil && (s.previous.id != o.Thread.ID || !running) {
		s.abandonTurn(s.previous)
	}
	s.previous = nil
	t := &thread{conn: c, id: o.Thread.ID, transcript: newTranscript(o.Thread.Path, s.spec.Inboxes), waitsForUser: len(o.Thread.Status.ActiveFlags) > 0}
	t.ctx, t.cancel = context.WithCancel(c.ctx)
	context.AfterFunc(t.ctx, func() { s.mu.Update(func() { s.onScreenLeft(t) }) })
	if running {
		t.turn = newTurn("")
	}
	settings, first := o.threadSettings, !s.everOpened
	if s.nextPermissions != nil && s.nextPermissions.Plan {
		settings.CollaborationMode.Mode = "plan" // as prepare is about to make it
	}
	s.thread, s.everOpened, s.startupOutput = t, true, nil
	s.host.Report(agent.ConversationChanged{ID: t.id, Transcript: o.Thread.Path, Aside: s.aside[t.id].Aside})
	s.onSettings(t, settings)
	s.reportState(t)
	go s.serve(t, settings, first)
}

// serve readies a conversation, and then carries mail into it.
func (s *session) serve(t *thread, settings threadSettings, first bool) {
	if err := s.prepare(t, settings, first); err != nil && t.ctx.Err() == nil {
		s.host.Report(agent.Broken{Cause: err.Error() + " " + versionHint})
		return
	}
	s.host.Report(agent.Ready{})
	s.deliverMail(t)
}

func (s *session) prepare(t *thread, settings threadSettings, first bool) (err error) {
	// Only a conversation that is open can be put in plan mode.
	if p := settings.permissions(); p.Plan && p.standard() {
		if err := t.setPermissions(p, settings); err != nil {
			return err
		}
	}
	if err := s.brief(t); err != nil {
		return err
	}
	s.recap(t)
	if first && s.spec.Prompt != "" {
		_, err = t.sendPrompt("", s.spec.Prompt)
	}
	return err
}

// brief gives the role and the briefing to a conversation that began without
// them. Codex keeps the instructions that a conversation began with.
func (s *session) brief(t *thread) error {
	s.mu.Lock()
	briefed := s.briefed[t.id]
	s.briefed[t.id] = true
	s.mu.Unlock()
	if briefed {
		return nil
	}
	return t.inject("developer", s.instructions(""))
}

func (s *session) recap(t *thread) {
	// It does not go in as the developer's, since it may quote an agent.
	diag.Ignore("give Codex the recap", t.inject("user", s.host.Recap())) // without it, the team tools still say who is who
}

// recapDue is false in a turn, where a recap would cost a request, whose reply would replace the
// final answer. Codex keeps the user's latest messages through a compaction, and so the earlier recap.
func (t *thread) recapDue() bool { return t.compacted && t.turn == nil }

func (s *session) recapIfDue(t *thread) {
	s.mu.Lock()
	due := t.recapDue()
	t.compacted = t.compacted && !due
	s.mu.Unlock()
	if due {
		s.recap(t)
	}
}

// onSettings takes note of a conversation's settings.
func (s *session) onSettings(t *thread, settings threadSettings) {
	t.settings = settings
	p, changed := settings.permissions(), agent.SettingsChanged{Model: settings.Model, Effort: settings.effort()}
	if s.nextPermissions != nil {
		s.nextPermissions = nil
		if p.standard() {
			s.nextPermissions = &p
		}
	}
	// A mode is what a restart applies, so none stands in for the user's own rules unless it must.
	s.hasMode = s.hasMode || p.standard() || p.Plan
	if s.hasMode {
		changed.Mode = p.mode()
	}
	s.host.Report(changed)
}

// leave stops following the conversation on the screen, if there is one.
func (s *session) leave() {
	if s.thread != nil {
		s.thread.cancel()
		s.thread, s.previous = nil, s.thread
	}
}

// onScreenLeft deals with a screen that has left its conversation for no other.
func (s *session) onScreenLeft(t *thread) {
	if s.thread != t || s.ctx.Err() != nil {
		return
	}
	// The turn ends only when another conversation opens: if the screen has
	// crashed instead, the next run goes on with it.
	s.leave()
	s.host.Report(agent.State{State: team.Blocked, Reason: "no conversation is open in its pane"})
}
