package board

import (
	"strings"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ciurma/internal/plain"
)

// pasteGap is the gap under which two keys came in one piece, from a paste or a
// buffer, and not from a finger each.
const pasteGap = 50 * time.Millisecond

// questionLines is how much of a question is shown.
const questionLines = 2

// A prompt is a question at the foot of the board, which Enter answers.
//
// It edits its own line: bubbles' text input would have every ciurma command
// search PATH for clipboard programs as it starts.
type prompt struct {
	question  string
	takesText bool // if false, any key but Enter cancels the prompt
	guarded   bool // Enter is ignored within pasteGap of the key before it
	text      string
	submit    func(text string) tea.Cmd
	cancel    func(text string) // is given what was typed, if not nil
}

// confirm asks before an action that a stray key must not start.
func (m *model) confirm(question string, then func() tea.Cmd) {
	m.prompt = &prompt{question: question, guarded: true, submit: func(string) tea.Cmd { return then() }}
}

func (m *model) pressInPrompt(msg tea.KeyPressMsg) tea.Cmd {
	switch p, key := m.prompt, msg.String(); {
	case key == "enter" && m.guardLeft() > 0:
		m.ignore(key, amidKeys)
	case key == "enter":
		m.prompt = nil
		return p.submit(strings.TrimSpace(p.text))
	case key == "esc" || key == "ctrl+c" || !p.takesText:
		m.prompt = nil
		if p.cancel != nil {
			p.cancel(strings.TrimSpace(p.text))
		}
	default:
		p.edit(msg)
	}
	return nil
}

// paste adds text to a prompt that takes text, and cancels any other. Pasted
// text never acts as keys.
func (m *model) paste(text string) {
	if m.prompt != nil && m.prompt.takesText {
		m.prompt.text += strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	} else {
		m.prompt = nil
	}
}

func (p *prompt) edit(msg tea.KeyPressMsg) {
	switch msg.String() {
	case "backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(p.text)
		p.text = p.text[:len(p.text)-size]
	case "ctrl+w", "alt+backspace":
		p.text = p.text[:strings.LastIndexByte(strings.TrimRight(p.text, " "), ' ')+1]
	case "ctrl+u":
		p.text = ""
	default:
		p.text += msg.Text
	}
}

func (m *model) promptLines() []string {
	p := m.prompt
	lines := m.paragraph(orange, p.question, questionLines)
	if m.notice.failed {
		lines = append(m.paragraph(red, m.notice.text, 1), lines...)
	}
	if !p.takesText && m.guardLeft() > 0 {
		return append(lines, "")
	} else if !p.takesText {
		return append(lines, m.hintLine("enter", "yes", "any other key", "no"))
	}
	text := plain.Text(strings.NewReplacer("\n", "↵", "\t", " ").Replace(p.text))
	if over := ansi.StringWidth(text) - (m.width - 3); over > 0 {
		text = ansi.TruncateLeft(text, over+2, "…")
	}
	return append(lines, "> "+text+m.style(0).Reverse(true).Styled(" "), m.hintLine("enter", "done", "esc", "cancel"))
}
