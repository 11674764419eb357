package team

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"ciurma/internal/plain"
	"ciurma/tasks"
)

// Results are a task's own result and those of its blockers, as one reader may see them.
type Results struct {
	Own      ShownResult
	Blockers []ShownResult

	more    []string // the blockers whose results there was no room for
	merged  []string // the commits that its claim merged into its owner's worktree
	toMerge []string // those that a claim would
}

// A ShownResult is one task's result, or the reason why the reader does not have it.
type ShownResult struct {
	Task     string `json:"task"`
	From     string `json:"from"`
	Text     string `json:"text,omitempty"`
	Withheld string `json:"withheld,omitempty"`
}

// String quotes every line, so that no result can pass for another, or for ciurma's words.
func (r ShownResult) String() string {
	if r == (ShownResult{}) {
		return ""
	}
	heading := fmt.Sprintf("result of task %s, from %s:", r.Task, plain.Short(r.From, 70))
	if r.Withheld != "" {
		return heading + " " + r.Withheld
	}
	return heading + strings.ReplaceAll("\n"+r.Text, "\n", "\n> ")
}

// String gives the results and the blockers' commits. It is empty if there are none.
func (r Results) String() string {
	lines := []string{r.Own.String()}
	for _, blocker := range r.Blockers {
		lines = append(lines, blocker.String())
	}
	return plain.Lines(append(lines,
		plain.Labelled("more results are on tasks ", plain.List(r.more)),
		plain.Labelled("commits merged into its owner's worktree: ", listCommits(r.merged)),
		plain.Labelled("commits that a claim merges into the claimer's worktree, if it has one: ", listCommits(r.toMerge)),
	)...)
}

func listCommits(commits []string) string {
	short := make([]string, len(commits))
	for i, commit := range commits {
		short[i] = fmt.Sprintf("%.12s", commit)
	}
	return plain.List(short)
}

// ResultsFor returns what the reader, a member or User, is shown of a task's result
// and of its blockers', which share maxResult between them. Each is a message from
// its author: the MessageSend hook sees it, and one that needs the user's approval
// goes to the reader's inbox to wait for that.
func (a Actor) ResultsFor(ctx context.Context, reader string, task Task) Results {
	const maxBlockers = 20
	results := Results{Own: a.showResult(ctx, reader, task.Task), merged: task.Notes.Merged}
	if task.Status == tasks.Pending {
		results.merged, results.toMerge = nil, a.Team.commitsFor(ctx, cmp.Or(task.Owner, reader), task.Task)
	}
	for _, id := range task.BlockedBy {
		switch blocker, _ := a.Team.taskFiles().Get(id); { // one that is damaged still blocks the task
		case resultOf(blocker) == Result{}:
		case len(results.Blockers) == maxBlockers:
			results.more = append(results.more, id)
		default:
			results.Blockers = append(results.Blockers, a.showResult(ctx, reader, blocker))
		}
	}
	shareRoom(results.Blockers)
	return results
}

// ResultOf is ResultsFor for the actor, and for the task's own result alone.
func (a Actor) ResultOf(ctx context.Context, task Task) ShownResult {
	return a.showResult(ctx, a.Name, task.Task)
}

// shareRoom cuts the longest results until all fit in maxResult.
func shareRoom(results []ShownResult) {
	shortestFirst := make([]*ShownResult, len(results))
	for i := range results {
		shortestFirst[i] = &results[i]
	}
	slices.SortFunc(shortestFirst, func(a, b *ShownResult) int { return cmp.Compare(len(a.Text), len(b.Text)) })
	room := maxResult
	for i, r := range shortestFirst {
		share := room / (len(results) - i)
		room -= min(len(r.Text), share)
		if len(r.Text) > share {
			r.Text = plain.Head(r.Text, share) + " [task " + r.Task + " has the rest]"
		}
	}
}

func (a Actor) showResult(ctx context.Context, reader string, task tasks.Task) ShownResult {
	r := resultOf(task)
	if r == (Result{}) {
		return ShownResult{}
	}
	shown := ShownResult{Task: task.ID, From: r.From}
	switch {
	case r.DueTurn > 0:
		shown.Withheld = "still to come. It is the final answer of the turn that completed it, and is sent to whoever works on a task after it."
	case reader != User && reader != r.From:
		shown.Withheld = a.withhold(ctx, reader, task)
	}
	if shown.Withheld == "" {
		shown.Text = clip(r.Text, maxResult) // another program may have written it
	}
	return shown
}

// withhold says why a task's result may not reach a member now, if it may not.
func (a Actor) withhold(ctx context.Context, reader string, task tasks.Task) (why string) {
	meta, err := a.Team.Meta()
	if err != nil {
		return "not shown: " + err.Error()
	}
	if !a.hookPassesResult(ctx, meta, reader, resultOf(task)) {
		return "the MessageSend hook did not let it through." // its feedback may quote the words
	}
	letter := resultLetter(task)
	if !a.Team.NeedsApproval(meta, BypassDelivery{From: letter.Marks.Author, To: reader, Task: letter.Marks.Task}) {
		return ""
	}
	if waiting, _ := a.Team.Mail(reader); !slices.ContainsFunc(waiting, func(m Mail) bool { return m.Marks.Task == letter.Marks.Task }) {
		a.notify(ctx, reader, letter)
	}
	return "it waits for the user's approval, and comes as a message if they allow it."
}

// sendResult sends a task's result as a message of its own.
func (a Actor) sendResult(ctx context.Context, to string, task tasks.Task) {
	if meta, err := a.Team.Meta(); err == nil && a.hookPassesResult(ctx, meta, to, resultOf(task)) {
		a.notify(ctx, to, resultLetter(task))
	} else {
		a.notify(ctx, to, Letter{Text: "The result of task " + task.ID + " was not let through to you."})
	}
}

// hookPassesResult runs the MessageSend hook in the name of a result's author, who may have left.
func (a Actor) hookPassesResult(ctx context.Context, meta Meta, to string, r Result) bool {
	author, _ := a.Team.member(meta, r.From) // the user is no member
	return a.hookPassesWords(ctx, meta, author, r.From, to, r.Text)
}

// resultLetter marks a result as if it were a task of its author's, under an id made
// from its words. So the user approves those words, and not the task or a later result.
func resultLetter(task tasks.Task) Letter {
	r := resultOf(task)
	digest := sha256.Sum256([]byte(r.From + "\n" + r.Text))
	return Letter{
		Text:  ShownResult{Task: task.ID, From: r.From, Text: clip(r.Text, maxResult)}.String(),
		Marks: Marks{Topic: TopicResult, Task: fmt.Sprintf("%s/result/%x", task.ID, digest[:8]), Author: r.From},
	}
}

func isResultOf(id string, m Mail) bool {
	return m.Marks.Topic == TopicResult && strings.HasPrefix(m.Marks.Task, id+"/")
}
