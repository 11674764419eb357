package claude

import (
	"cmp"

	"github.com/google/uuid"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent/flags"
)

// chooseConversation resumes the member's own if Claude Code still has it,
// or else starts the one that the user named, or else a new one.
func (s *session) chooseConversation(l *launch, args *flags.Args) {
	others := *args
	named := others.Values("--resume", "-r", "--session-id", "--from-pr") != nil
	named = others.AnySwitch("--continue", "-c", "--fork-session") || named
	switch {
	case s.transcript.open(l.Resume):
		*args = others
		l.flag("--resume", l.Resume.ID)
		l.flag("--system-prompt-snapshot", "off") // or the old briefing would be used again
	case named && l.Resume.ID == "":
		l.flag("--system-prompt-snapshot", "off")
	default:
		if l.Resume.ID != "" {
			diag.Fallback("a new conversation", "Claude Code has no turn of "+l.Resume.ID)
		}
		*args = others
		fresh := team.Conversation{ID: uuid.NewString()}
		s.transcript.open(fresh)
		l.flag("--session-id", fresh.ID)
	}
	l.flag("--name", cmp.Or(args.Value("--name", "-n"), l.Member.Name))
}
