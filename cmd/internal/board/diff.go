package board

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"ciurma/cmd/internal/preview"
	"ciurma/internal/team"
	"ciurma/internal/worktree"
)

const diffHelp = `↑ ↓  k j      move by a line; also PgUp, PgDn, Home, End and the mouse
n p  ] [      the next hunk; the one before
→ ←  tab      the next file; the one before
f             the list of files; there, enter goes to one
esc           go back; comments are kept
On a teammate's work
  c  enter    comment on the line or the file, or change the comment
  u           go on with the comment that esc cancelled
  x           drop the comment
  C           go to the next comment
  s           send the comments, as one message
  v           only what changed since the last review, or all again
  r           read the work anew
  L           land its branch`

// A work is a diff at one moment, laid out.
type work struct {
	*preview.Changes
	whole       worktree.Diff
	reviewed    bool // there was a review before
	sinceReview bool // Changes has only what came after that
}

func readWork(ctx context.Context, t team.Team, name string, sinceReview bool) (work, error) {
	whole, err := t.Diff(ctx, name)
	if err != nil {
		return work{}, err
	}
	shown, reviewed, err := whole.SinceReview(ctx)
	if err != nil {
		return work{}, err
	}
	if !sinceReview {
		shown = whole
	}
	patch, err := shown.Patch(ctx)
	if err != nil {
		return work{}, err
	}
	changes, err := preview.ReadChanges(preview.Patch{Text: patch})
	return work{changes, whole, reviewed, sinceReview && reviewed}, err
}

// A diffView shows a member's work with the user's comments, or the commits of a request to land.
// It does not follow the work as that goes on, so that no line moves from under the cursor.
type diffView struct {
	work
	scroller
	title  string
	member string // whose work it is; empty for a request's, which takes no comments
	under  *page  // that it was opened from, if any

	reading bool // git has yet to answer
	width   int
	list    []diffItem

	drafts    []team.Draft
	cancelled team.Draft // the comment that Esc last cut short
}

// A diffItem is a line of the diff, a comment under one, or a note above them all.
type diffItem struct {
	line  int // -1 above the diff
	draft *team.Draft
	note  string
}

// A workRead is git's answer for a view.
type workRead struct {
	view *diffView
	work work
	err  error
}

func (m *model) onWorktree() bool {
	return m.selected.kind == memberRow && m.team.Member(m.selected.id).Tree != nil
}

func (m *model) open(v *diffView) {
	v.under, v.layOut = m.page, func(i int) []string { return m.layOutItem(v, v.list[i]) }
	m.diff, m.page = v, nil
}

func (m *model) closeDiff() { m.diff, m.page = nil, m.diff.under }

func (m *model) openDiff(name string) tea.Cmd {
	m.open(&diffView{title: "The work of " + name, member: name})
	return m.readAgain(false)
}

func (m *model) readAgain(sinceReview bool) tea.Cmd {
	v := m.diff
	v.reading = true
	return func() tea.Msg {
		w, err := m.readWork(m.ctx, m.actor.Team, v.member, sinceReview)
		return workRead{v, w, err}
	}
}

// openDiffOf shows exactly the commits that a request would land.
func (m *model) openDiffOf(r request) tea.Cmd {
	v := &diffView{title: "What " + r.Member + " asks to land", reading: true}
	m.open(v)
	return func() tea.Msg {
		var patches []preview.Patch
		for _, b := range r.Effect.Land {
			patch := preview.Patch{Label: b.Member + ": "}
			diff, err := m.actor.Team.DiffOf(m.ctx, b.Member, b.Commit)
			if err == nil {
				patch.Text, err = diff.Patch(m.ctx)
			}
			if err != nil {
				return workRead{view: v, err: fmt.Errorf("read the branch of %s: %w", b.Member, err)}
			}
			patches = append(patches, patch)
		}
		changes, err := preview.ReadChanges(patches...)
		return workRead{v, work{Changes: changes}, err}
	}
}

func (m *model) showWork(read workRead) {
	v := read.view
	v.reading = false
	switch {
	case v != m.diff:
	case read.err != nil:
		m.notice = notice{text: read.err.Error(), failed: true}
		if v.Changes == nil {
			m.closeDiff()
		}
	default:
		if v.sinceReview != read.work.sinceReview {
			v.top, v.cursor, v.list = spot{}, spot{}, nil
		}
		v.work = read.work
		m.loadDrafts()
	}
}

// arrange lists the items anew, and keeps the cursor on its line.
func (v *diffView) arrange() {
	was := v.current()
	placed := map[int][]diffItem{}
	for i, d := range v.drafts {
		line := v.lineOf(d)
		placed[line] = append(placed[line], diffItem{line: line, draft: &v.drafts[i]})
	}
	v.list = make([]diffItem, 0, len(v.Lines)+len(v.drafts))
	note := func(text string) { v.list = append(v.list, diffItem{line: -1, note: text}) }
	for _, omitted := range v.whole.Omitted {
		note("Not shown: " + omitted)
	}
	if len(placed[-1]) > 0 {
		note("Comments on lines that are not in this diff, which are sent too:")
		v.list = append(v.list, placed[-1]...)
	}
	if len(v.Lines) == 0 && v.sinceReview {
		note("Nothing has changed since the last review.")
	} else if len(v.Lines) == 0 {
		note("No changes.")
	}
	for i := range v.Lines {
		v.list = append(append(v.list, diffItem{line: i}), placed[i]...)
	}
	v.reset(len(v.list))
	if at := v.itemOf(was.line); was.line >= 0 && at >= 0 {
		v.cursor.item = at
	}
}

func (v *diffView) itemOf(line int) int { return slices.Index(v.list, diffItem{line: line}) }

// current returns the item under the cursor.
func (v *diffView) current() diffItem {
	if len(v.list) == 0 {
		return diffItem{line: -1}
	}
	return v.list[v.cursor.item]
}

func (v *diffView) is(item diffItem, kind preview.LineKind) bool {
	return item.line >= 0 && item.draft == nil && v.Lines[item.line].Kind == kind
}

// seek jumps to the nearest line of a kind, downwards by 1 or upwards by -1.
func (v *diffView) seek(kind preview.LineKind, by int) {
	for i := v.cursor.item + by; i >= 0 && i < len(v.list); i += by {
		if v.is(v.list[i], kind) {
			v.jump(i)
			return
		}
	}
}

// listFiles goes to the entry of the current file. Those come first, and in their order.
func (v *diffView) listFiles() {
	if at := v.current(); at.line >= 0 {
		v.cursor = spot{item: v.itemOf(v.Lines[at.line].File)}
	}
}

func (v *diffView) resize(width, height int) {
	if width != v.width {
		v.width = width
		v.reset(len(v.list))
	}
	v.fit(height)
}

func (m *model) pressOnDiff(key string) tea.Cmd {
	v := m.diff
	switch by := scrollDistance(key, v.height-1); {
	case by != 0:
		v.move(by)
	case key == "esc":
		m.closeDiff()
	case key == "?":
		m.page = newPage("Keys of a diff", diffHelp)
	case v.Changes == nil:
	case key == "n", key == "]":
		v.seek(preview.HunkHeader, 1)
	case key == "p", key == "[":
		v.seek(preview.HunkHeader, -1)
	case key == "right", key == "tab":
		v.seek(preview.FileTitle, 1)
	case key == "left", key == "shift+tab":
		v.seek(preview.FileTitle, -1)
	case key == "f":
		v.listFiles()
	case key == "enter" && v.is(v.current(), preview.FileEntry):
		v.jump(v.itemOf(v.Files[v.current().line].Start))
	case v.member != "":
		return m.pressOnWork(key)
	case key == "c":
		m.notice = notice{text: "These commits take no comments. Deny the request with a reason, or press d on their teammate.", failed: true}
	}
	return nil
}

func (m *model) pressOnWork(key string) tea.Cmd {
	switch v := m.diff; {
	case key == "c", key == "enter":
		m.askComment()
	case key == "u" && v.cancelled.Text != "":
		m.editComment(v.cancelled)
	case key == "x":
		m.askDrop()
	case key == "C":
		v.nextComment()
	case key == "s":
		m.askSend()
	case key == "L":
		m.askLand(v.member)
	case v.reading:
	case key == "v" && !v.reviewed:
		m.notice = notice{text: "No review of this work has been sent, so all of it is new.", failed: true}
	case key == "v":
		return m.readAgain(!v.sinceReview)
	case key == "r":
		return m.readAgain(v.sinceReview)
	}
	return nil
}
