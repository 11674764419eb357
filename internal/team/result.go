package team

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ciurma/internal/diag"
	"ciurma/tasks"
)

// maxResult bounds a task's result, and what one task is shown of all its blockers'.
const maxResult = 16 << 10

// ResultWait is how long the start of a task waits for a blocker's result that
// is due. A turn seldom goes on for longer, unless it takes up other work.
const ResultWait = 15 * time.Second

// A Result is what a completed task came to. It is its author's words, so no
// other member is shown it except through Actor.ResultsFor.
type Result struct {
	From string `json:"from"`
	Text string `json:"text,omitempty"`
	// DueTurn is the author's turn whose final answer will be the text, until that turn ends.
	DueTurn int `json:"dueTurn,omitempty"`
}

// resultOf returns no result for a task that another program has reopened.
func resultOf(task tasks.Task) Result {
	if task.Status != tasks.Completed {
		return Result{}
	}
	return notesOf(task).Result
}

// prepareResult drops a result that is blank, and refuses one that is too long.
func (e *Edit) prepareResult() error {
	if e.Result = strings.TrimSpace(e.Result); len(e.Result) > maxResult {
		return Refusef("the result is over the limit of %d KiB: put the text in a file and give its path", maxResult>>10)
	}
	return nil
}

// newResult is the result of a task that the actor completes now, with that text or none.
func (a Actor) newResult(s snapshot, text string) Result {
	if text != "" {
		return Result{From: a.Name, Text: text}
	}
	if s.self.Kind == Model {
		if activity, _ := a.Team.Activity(a.Name); activity.InTurn {
			return Result{From: a.Name, DueTurn: activity.Turn}
		}
	}
	return Result{}
}

// SettleResults makes the final answer of one of the actor's turns the result of
// the tasks that it had completed by then without giving one. The answer may be empty.
func (a Actor) SettleResults(ctx context.Context, turn int, answer string) error {
	var result Result
	if answer = strings.TrimSpace(answer); answer != "" {
		result = Result{From: a.Name, Text: clip(answer, maxResult)}
	}
	return a.settleResults(ctx, result, func(r Result) bool { return r.From == a.Name && r.DueTurn <= turn })
}

// settleResults puts result in the place of those that are due and match, and passes it on.
func (a Actor) settleResults(ctx context.Context, result Result, match func(Result) bool) error {
	due := func(r Result) bool { return r.DueTurn > 0 && match(r) }
	settle := func(_ snapshot, task *tasks.Task) error {
		if !due(resultOf(*task)) {
			return RefusedError("no longer due")
		}
		annotate(task, func(n *Notes) { n.Result = result })
		return nil
	}
	var settled []tasks.Task
	index, err := a.Team.taskIndex()
	for _, task := range index {
		if !due(task.notes.Result) {
			continue
		}
		if c, failure := a.changeTask(ctx, task.ID, Edit{}, settle); failure == nil {
			settled = append(settled, c.after)
			a.passOnResult(ctx, c)
		} else if !IsRefused(failure) {
			err = errors.Join(err, failure)
		}
	}
	if len(settled) > 0 {
		a.wakeWaiters(ctx, settled...)
		a.Team.WakeAll() // mail may have been held for these
	}
	return err
}

// ResultDelay says why reader should not begin a task just yet. It is empty if no blocker's result is about to come.
func (t Team) ResultDelay(task Task, reader string) string {
	for _, id := range task.BlockedBy {
		blocker, _ := t.taskFiles().Get(id)
		if r := resultOf(blocker); r.DueTurn > 0 && r.From != reader {
			return "task " + task.ID + " waits a moment for the result of task " + id
		}
	}
	return ""
}

// passOnResult follows a change to a task's result. It withdraws the old one, and
// sends the new one to those who have begun the tasks after it. The others get
// it with their ready notice or their claim.
func (a Actor) passOnResult(ctx context.Context, c taskChange) {
	was, now := resultOf(c.before), resultOf(c.after)
	if was == now {
		return
	}
	owners := map[string]bool{} // true for those who have begun
	for _, id := range c.after.Blocks {
		if task, err := a.Team.taskFiles().Get(id); err == nil && CheckName(task.Owner) == nil {
			owners[task.Owner] = owners[task.Owner] || task.Status == tasks.InProgress
		}
	}
	for owner, begun := range owners {
		diag.Ignore("withdraw mail", a.Team.withdraw(ctx, owner, "overtaken by a change to the task", func(m Mail) bool { return isResultOf(c.after.ID, m) }))
		switch {
		case !begun || !a.readsNotices(owner):
		case now.Text != "":
			a.sendResult(ctx, owner, c.after)
		case was.DueTurn > 0 && c.after.Status == tasks.Completed:
			a.notify(ctx, owner, Letter{Text: fmt.Sprintf("Task %s will have no result: %s gave no final answer.", c.after.ID, was.From)})
		}
	}
}
