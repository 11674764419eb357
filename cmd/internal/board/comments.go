package board

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"ciurma/cmd/internal/preview"
	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// saveTimeout is how long the board stands still to save a comment. It
// does not save in the background, so that no key can close it before that.
const saveTimeout = 3 * time.Second

func samePlace(a, b team.Draft) bool {
	return a.File == b.File && a.Line == b.Line && a.Removed == b.Removed && a.Code == b.Code
}

func placeOf(d team.Draft) string {
	if d.Line == 0 {
		return plain.Line(d.File)
	}
	return fmt.Sprintf("%s:%d", plain.Line(d.File), d.Line)
}

// place returns a comment on line i, as yet without its hunk and its text. Outside a file's own lines, it is on the file.
func (v *diffView) place(i int) team.Draft {
	const longestCode = 200
	l := v.Lines[i]
	d := team.Draft{Comment: team.Comment{File: strings.ToValidUTF8(v.Files[l.File].Path, "\uFFFD")}} // as JSON keeps it
	if l.Kind == preview.Code {
		d.Line, d.Removed, d.Code = l.Number, l.Text[0] == '-', plain.Text(plain.Head(l.Text[1:], longestCode))
	}
	return d
}

// lineOf returns the line that a comment stands under, or -1 if the diff does not have that as it was.
func (v *diffView) lineOf(d team.Draft) int {
	for i, l := range v.Lines {
		if (l.Kind == preview.Code && l.Number == d.Line || l.Kind == preview.FileTitle && d.Line == 0) && samePlace(v.place(i), d) {
			return i
		}
	}
	return -1
}

// subject returns the line that a comment made on line i is about. For a hunk, that is its first change.
func (v *diffView) subject(i int) int {
	if v.Lines[i].Kind != preview.HunkHeader {
		return i
	}
	return i + max(slices.IndexFunc(v.Lines[i:], func(l preview.ChangeLine) bool { return l.Kind == preview.Code && l.Text[0] != ' ' }), 0)
}

// draftAt returns the comment that an item is or has, or nil.
func (v *diffView) draftAt(item diffItem) *team.Draft {
	if item.draft != nil || item.line < 0 {
		return item.draft
	}
	here := v.place(v.subject(item.line))
	if i := slices.IndexFunc(v.drafts, func(d team.Draft) bool { return samePlace(d, here) }); i >= 0 {
		return &v.drafts[i]
	}
	return nil
}

// nextComment goes round to the first after the last.
func (v *diffView) nextComment() {
	for n := range v.list {
		if i := (v.cursor.item + 1 + n) % len(v.list); v.list[i].draft != nil {
			v.jump(i)
			return
		}
	}
}

func (m *model) askComment() {
	v := m.diff
	at := v.current()
	if d := v.draftAt(at); d != nil {
		m.editComment(*d)
	} else if at.line >= 0 {
		line := v.subject(at.line)
		d := v.place(line)
		if d.Line > 0 {
			d.Hunk = v.HunkAround(line)
		}
		m.editComment(d)
	}
}

func (m *model) editComment(d team.Draft) {
	v, before := m.diff, d.Text
	m.prompt = &prompt{question: "Comment on " + placeOf(d) + ":", takesText: true, text: d.Text}
	m.prompt.submit = func(text string) tea.Cmd {
		d.Text = text
		if !m.saveComment(d) && text != "" {
			m.editComment(d)
		} else if samePlace(d, v.cancelled) {
			v.cancelled = team.Draft{}
		}
		return nil
	}
	m.prompt.cancel = func(text string) {
		if text != "" && text != before {
			v.cancelled, m.notice = d, notice{text: "Cancelled. u brings back what you typed."}
			v.cancelled.Text = text
		}
	}
}

// keepCommentAndQuit takes the comment that is being typed as it stands.
func (m *model) keepCommentAndQuit() tea.Cmd {
	p := m.prompt
	m.prompt = nil
	if text := strings.TrimSpace(p.text); text != "" {
		p.submit(text)
	}
	if m.prompt != nil { // it could not be saved
		return nil
	}
	return m.quit()
}

func (m *model) askDrop() {
	if d := m.diff.draftAt(m.diff.current()); d != nil {
		dropped := *d
		dropped.Text = ""
		m.confirm("Drop the comment on "+placeOf(dropped)+"?", func() tea.Cmd {
			m.saveComment(dropped)
			return nil
		})
	}
}

// saveComment puts a comment in its place, or with no text leaves that empty. It says so if it cannot.
func (m *model) saveComment(d team.Draft) (saved bool) {
	ctx, cancel := context.WithTimeout(m.ctx, saveTimeout)
	defer cancel()
	err := m.actor.ChangeDrafts(ctx, m.diff.member, func(drafts []team.Draft) []team.Draft {
		if i := slices.IndexFunc(drafts, func(old team.Draft) bool { return samePlace(old, d) }); i >= 0 {
			drafts[i] = d
		} else {
			drafts = append(drafts, d)
		}
		return slices.DeleteFunc(drafts, func(d team.Draft) bool { return d.Text == "" })
	})
	if err != nil {
		m.notice = notice{text: "Not saved: " + err.Error(), failed: true}
		return false
	}
	m.loadDrafts()
	return true
}

func (m *model) loadDrafts() {
	v := m.diff
	if v.member != "" {
		var err error
		if v.drafts, err = m.actor.Team.Drafts(v.member); err != nil {
			m.notice = notice{text: "The comments could not be read: " + err.Error(), failed: true}
		}
	}
	v.arrange()
}

// A reviewSent is how the sending of a review ended.
type reviewSent struct {
	actionResult
	to string // the member who got it, if one did
}

func (m *model) askSend() {
	v := m.diff
	m.loadDrafts() // another board may have sent them
	switch {
	case m.sending:
		m.notice = notice{text: "The last review is still being sent.", failed: true}
	case len(v.drafts) > 0:
		m.confirm("Send "+plural(len(v.drafts), "comment", "comments")+" to "+v.member+"?", func() tea.Cmd { return m.sendComments(v) })
	case !m.notice.failed:
		m.notice = notice{text: "There is no comment to send: c makes one.", failed: true}
	}
}

// sendComments forgets the comments only once they are sent, and only those that have not been changed meanwhile.
func (m *model) sendComments(v *diffView) tea.Cmd {
	drafts, diff := slices.Clone(v.drafts), v.whole
	comments := make([]team.Comment, len(drafts))
	for i, d := range drafts {
		comments[i] = d.Comment
	}
	m.sending, m.notice = true, notice{text: "Sending…"}
	m.pending++
	return func() tea.Msg {
		receipt, err := m.sendReview(m.actor, m.ctx, v.member, diff, comments)
		if err != nil {
			return reviewSent{actionResult: actionResult{err: fmt.Errorf("the comments are kept: %w", err), pending: true}}
		}
		report := "Sent " + plural(len(drafts), "comment", "comments") + " to " + v.member + plain.Labelled(": ", receipt.Outlook) + "."
		err = m.actor.ChangeDrafts(m.ctx, v.member, func(now []team.Draft) []team.Draft {
			return slices.DeleteFunc(now, func(d team.Draft) bool { return slices.Contains(drafts, d) })
		})
		if err != nil {
			err = fmt.Errorf("the comments were sent, but are still listed: %w", err)
		}
		return reviewSent{actionResult{report: report, err: err, pending: true}, v.member}
	}
}

func (m *model) finishReview(sent reviewSent) tea.Cmd {
	m.sending = false
	if v := m.diff; v != nil && v.Changes != nil && sent.to != "" && v.member == sent.to {
		v.reviewed = true
		m.loadDrafts()
	}
	return m.finishAction(sent.actionResult)
}
