package team

// This file is what a landing writes: to a teammate, in a squash, and for the next landing.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/diag"
	"ciurma/internal/plain"
	"ciurma/internal/statefile"
	"ciurma/tasks"
)

// maxSquashMessage bounds the message of a squash.
const maxSquashMessage = 64 << 10

// landingNotes are what earlier landings did about a name's branch. Only one whose turn it is writes them.
type landingNotes struct {
	Told   []string `json:"told,omitempty"`   // each is an outcome, and the commit that had it
	Landed []string `json:"landed,omitempty"` // the ids of tasks
}

func (t Team) landingFile(name string) string { return t.privatePath("landings", name+".json") }

func (t Team) landingNotes(name string) (notes landingNotes) {
	diag.Ignore("read a landing's notes", ignoreMissing(statefile.ReadJSON(t.landingFile(name), maxFile, &notes))) // at worst something is said twice
	return notes
}

func (t Team) saveLandingNotes(name string, notes landingNotes) {
	path := t.landingFile(name)
	diag.Ignore("save a landing's notes", cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), statefile.WriteJSON(path, notes)))
}

// tell sends a branch's owner why it did not land, once for each commit.
func (l *landing) tell(ctx context.Context, b *landingBranch, text string) {
	if l.DryRun {
		return
	}
	notes, news := l.Team.landingNotes(b.Name), string(b.Outcome)+" "+b.Tip
	if slices.Contains(notes.Told, news) {
		b.Reason += "; " + b.Name + " was told before"
		return
	}
	l.Team.Log(EventMember, b.Name, "%s did not land: %s: %s", b.Branch, b.Outcome, b.Reason)
	m, err := l.Team.Member(b.Name)
	if err == nil && m.Tree == nil {
		err = Refusef("another member has its name now")
	}
	if err == nil {
		err = l.SendNotice(ctx, b.Name, Letter{Text: text})
	}
	if err != nil {
		b.Reason += fmt.Sprintf("; %s was not told: %v", b.Name, err)
		return
	}
	b.Reason, b.Told = b.Reason+"; "+b.Name+" was told", true
	notes.Told = append(notes.Told, news)
	l.Team.saveLandingNotes(b.Name, notes)
}

func (l *landing) noteLanded(b *landingBranch) {
	var notes landingNotes
	for _, task := range l.tasks.Where(func(t Task) bool { return t.Owner == b.Name }) {
		notes.Landed = append(notes.Landed, task.ID)
	}
	l.Team.saveLandingNotes(b.Name, notes)
}

// squashMessage tells of the tasks that land with a branch, or with none of its commits.
func (l *landing) squashMessage(ctx context.Context, b *landingBranch) string {
	var subjects, paragraphs []string
	for _, task := range l.tasks.Tasks {
		own := task.Owner == b.Name && !slices.Contains(b.landed, task.ID)
		if task.Status == tasks.Completed && (own || b.lacking[task.Notes.Commit] && b.follows(task)) {
			subject := plain.Line(task.Subject)
			subjects = append(subjects, subject)
			paragraphs = append(paragraphs, plain.Lines(fmt.Sprintf("Task %s (%s): %s", task.ID, task.Owner, subject), task.Notes.Result.Text))
		}
	}
	if subjects == nil {
		commits, err := b.lander.Lacks(ctx, b.Tip)
		if len(commits) > 0 {
			subjects, err = b.lander.Subjects(ctx, commits)
		}
		diag.Ignore("read the subjects of a branch's commits", err) // the message still names the branch
		if len(subjects) > 1 {
			paragraphs = []string{"* " + strings.Join(subjects, "\n* ")}
		}
	}
	title := cmp.Or(plain.Short(strings.Join(subjects, "; "), 72), "The work of "+b.Name)
	body := plain.Head(plain.Text(strings.Join(paragraphs, "\n\n")), maxSquashMessage)
	return plain.Join("\n\n", title, body, "Squashed from "+b.Branch+".")
}

// follows reports whether a task is the owner's, or one that the owner's come after.
func (b *landingBranch) follows(task Task) bool {
	return task.Owner == b.Name || slices.ContainsFunc(b.blockers, func(blocker Task) bool { return blocker.ID == task.ID })
}
