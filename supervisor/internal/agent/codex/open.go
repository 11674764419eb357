package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// opening makes the conversation that the screen asks for a member's.
func (s *session) opening(l *link, m message, data []byte) []byte {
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
	maps.Copy(config, asked.Config)
	maps.Copy(config, s.config)
	params["config"] = encode(config)
	params["developerInstructions"] = encode(s.instructions(cmp.Or(asked.Instructions, ownInstructions(l, dir))))
	if more := s.spec.Member.Options.AddDirs; len(more) > 0 {
		params["runtimeWorkspaceRoots"] = encode(workspace(dir, more))
	}
	s.mu.Update(func() {
		if s.pinned != nil {
			delete(params, "permissions") // a profile, which cannot go with a sandbox
			_ = json.Unmarshal(encode(s.pinned), &params)
		}
	})
	l.overhear(m.ID, func(response message) {
		var o opened
		if json.Unmarshal(response.Result, &o) == nil && o.Thread.ID != "" { // the screen shows an error
			s.mu.Update(func() { s.open(l, o) })
		}
	})
	m.Params = encode(params)
	return encode(m)
}

// ownInstructions returns the user's developer instructions, which ours would replace.
func ownInstructions(l *link, dir string) string {
	var result struct {
		Config struct {
			Instructions string `json:"developer_instructions"`
		}
	}
	// With a configuration that cannot be read, the conversation does not open either.
	_ = l.call(l.ctx, "config/read", object{"cwd": encode(dir)}, &result)
	return result.Config.Instructions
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
func (s *session) open(l *link, o opened) {
	if s.showing(l, o.Thread.ID) {
		return
	}
	if got := o.permissions().Sandbox; !s.opened && s.pinned != nil && got != s.pinned.Sandbox && got != readOnly {
		s.host.Report(agent.Broken{Cause: fmt.Sprintf("Codex did not take the sandbox %s (ciurma is tested with Codex %s)", s.pinned.Sandbox, testedVersion)})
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
	t := &thread{link: l, id: o.Thread.ID, record: newRecord(o.Thread.Path), waiting: len(o.Thread.Status.ActiveFlags) > 0}
	t.ctx, t.leave = context.WithCancel(l.ctx)
	context.AfterFunc(t.ctx, func() { s.mu.Update(func() { s.lose(t) }) })
	if running {
		t.turn = newTurn("")
	}
	settings, first := o.threadSettings, !s.opened
	if s.pinned != nil && s.pinned.Plan {
		settings.CollaborationMode.Mode = "plan" // as prepare is about to make it
	}
	s.thread, s.opened, s.splash = t, true, nil
	s.host.Report(agent.ConversationChanged{ID: t.id, Transcript: o.Thread.Path})
	s.adopt(t, settings)
	s.show(t)
	go s.serve(t, settings, first)
}

// serve readies a conversation, and then carries mail into it.
func (s *session) serve(t *thread, settings threadSettings, first bool) {
	if err := s.prepare(t, settings, first); err != nil && t.ctx.Err() == nil {
		s.host.Report(agent.Broken{Cause: fmt.Sprintf("%v (ciurma is tested with Codex %s)", err, testedVersion)})
		return
	}
	s.host.Report(agent.Ready{})
	s.carryMail(t)
}

func (s *session) prepare(t *thread, settings threadSettings, first bool) (err error) {
	// Only a conversation that is open can be put in plan mode.
	if p := settings.permissions(); p.Plan && p.standard() {
		if err := t.permit(p, settings); err != nil {
			return err
		}
	}
	if !first || s.spec.Resume.ID != "" {
		s.recap(t)
	}
	if first && s.spec.Prompt != "" {
		_, err = t.say("", s.spec.Prompt)
	}
	return err
}

func (s *session) recap(t *thread) {
	_ = t.note(s.host.Recap()) // without it, the briefing and the team tools still tell
}

// adopt takes note of a conversation's settings.
func (s *session) adopt(t *thread, settings threadSettings) {
	t.settings = settings
	p, using := settings.permissions(), agent.SettingsChanged{Model: settings.Model, Effort: settings.effort()}
	if s.pinned != nil {
		if s.pinned = nil; p.standard() {
			s.pinned = &p
		}
	}
	// A mode is what a restart applies, so none stands in for the user's own rules unless it must.
	if s.hasMode = s.hasMode || p.standard() || p.Plan; s.hasMode {
		using.Mode = p.mode()
	}
	s.host.Report(using)
}

// leave stops following the conversation on the screen, if there is one.
func (s *session) leave() {
	if s.thread != nil {
		s.thread.leave()
		s.thread, s.previous = nil, s.thread
	}
}

// lose deals with a screen that has left its conversation for no other.
func (s *session) lose(t *thread) {
	if s.thread != t || s.ctx.Err() != nil {
		return
	}
	// The turn ends only when another conversation opens: if the screen has
	// crashed instead, the next run goes on with it.
	s.leave()
	s.host.Report(agent.State{State: team.Blocked, Reason: "no conversation is open in its pane"})
}
