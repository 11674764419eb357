package claude

import (
	"cmp"

	"github.com/google/uuid"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent/flags"
)

// chooseConversation resumes the member's own if Claude Code still has it,
// or else starts the one that the user named, or else a new one, which a teammate's fork is too.
// A --name is stored as the conversation's title, so only a teammate's new one gets ours.
func (s *session) chooseConversation(l *launch, args *flags.Args) {
	// A recorded prompt would keep the briefing out of an old conversation, and in this one once the team is gone.
	l.flag("--system-prompt-snapshot", "off")
	name := args.Value("--name", "-n")
	others := *args
	hasID := others.Values("--session-id") != nil
	resumes := others.Values("--resume", "-r", "--from-pr") != nil
	continues, forks := others.Switch("--continue", "-c"), others.Switch("--fork-session")
	switch {
	case s.transcript.open(l.Resume):
		*args = others
		l.flag("--resume", l.Resume.ID)
	case l.Resume.ID != "":
		diag.Fallback("a new conversation", "Claude Code has no turn of "+l.Resume.ID)
		*args = others
		s.beginConversation(l, name)
	case hasID, (resumes || continues) && (!forks || !l.IsTeammate()):
		l.flag("--name", name)
	default:
		s.beginConversation(l, name)
	}
}

// beginConversation has Claude Code begin one under an id of ours.
func (s *session) beginConversation(l *launch, name string) {
	fresh := team.Conversation{ID: uuid.NewString(), Aside: l.IsTeammate()}
	if fresh.Aside {
		name = cmp.Or(name, l.Member.Name)
	}
	s.transcript.open(fresh)
	l.flag("--session-id", fresh.ID)
	l.flag("--name", name)
}

// onConversation turns to the conversation that a SessionStart hook names.
func (s *session) onConversation(call hookCall) {
	c := team.Conversation{ID: call.SessionID, Transcript: call.TranscriptPath}
	if last := s.transcript.current(); c.ID == last.ID || call.Source == "fork" {
		c.Aside = last.Aside
	} else {
		c.Aside = s.spec.IsTeammate() && (call.Source == "clear" || isAside(c.Transcript))
	}
	s.transcript.open(c)
	if call.Source != "compact" {
		s.transcript.countFromNow() // a fork also copies what its source has spent since our launch
	}
	if c.Aside && call.Source == "clear" || call.Source == "compact" {
		s.transcript.follow() // its file is written with no turn
	}
}

// Close implements agent.Closer. Claude Code writes its last rows as it exits.
func (s *session) Close() {
	s.transcript.read()
	s.transcript.countSubagents()
}
