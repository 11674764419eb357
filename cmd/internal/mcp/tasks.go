package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/prose"
	"ciurma/internal/team"
	"ciurma/internal/typed"
	"ciurma/tasks"
)

type createInput struct {
	Subject     string   `json:"subject"`
	Description string   `json:"description,omitempty" jsonschema:"enough to do it without other context"`
	BlockedBy   []string `json:"blocked_by,omitempty" jsonschema:"ids of tasks that come first"`
	Owner       string   `json:"owner,omitempty"`
	Files       []string `json:"files,omitempty" jsonschema:"globs of the files it will edit, which others then may not"`
}

func (t tools) taskCreate(ctx context.Context, in createInput) (string, error) {
	task, err := t.actor.AddTask(ctx, team.Edit{Subject: &in.Subject, Description: &in.Description, After: &in.BlockedBy, Owner: &in.Owner, Files: &in.Files, MayKeep: true})
	if err != nil {
		return "", err
	}
	return plain.Join(" ", "Created task "+task.ID+".", t.actor.Team.KeptRemark(task.ID)), nil
}

func (t tools) taskList(context.Context, noInput) (string, error) {
	const maxLines = 200 // beyond this, the completed tasks are only counted
	list, err := t.actor.Team.Tasks()
	if len(list.Tasks)+len(list.Damaged) == 0 {
		return "No tasks.", err
	}
	shown := list.Where(func(task team.Task) bool { return task.Status != tasks.Completed || len(list.Tasks) <= maxLines })
	lines := []string{list.Progress().String()}
	for _, task := range shown[:min(len(shown), maxLines)] {
		lines = append(lines, prose.TaskLine(task))
	}
	if len(shown) > maxLines {
		lines = append(lines, fmt.Sprintf("and %d more unfinished", len(shown)-maxLines))
	}
	for _, damage := range list.Damaged {
		lines = append(lines, "damaged: "+damage.Error())
	}
	return strings.Join(lines, "\n"), err
}

type getInput struct {
	ID string `json:"id"`
}

func (t tools) taskGet(ctx context.Context, in getInput) (string, error) {
	task, err := t.actor.Team.Task(typed.TaskID(in.ID))
	return t.show(ctx, task), err
}

// show gives all of a task, with the results that the caller may see.
func (t tools) show(ctx context.Context, task team.Task) string {
	task.Results = t.actor.ResultsFor(ctx, t.actor.Name, task)
	return prose.Task(task)
}

type claimInput struct {
	ID string `json:"id,omitempty"`
}

func (t tools) taskClaim(ctx context.Context, in claimInput) (string, error) {
	task, err := t.actor.Claim(ctx, typed.TaskID(in.ID))
	if errors.Is(err, team.ErrNothingToClaim) {
		return "", fmt.Errorf("%w: end your turn, and you will be offered the next", err)
	}
	return "Claimed " + t.show(ctx, task), err
}

type updateInput struct {
	ID          string    `json:"id"`
	Status      string    `json:"status,omitempty" jsonschema:"completed, in_progress, pending (releases it) or deleted"`
	Result      string    `json:"result,omitempty" jsonschema:"with completed: what later tasks need to know; default your final answer"`
	Owner       *string   `json:"owner,omitempty"`
	Subject     *string   `json:"subject,omitempty"`
	Description *string   `json:"description,omitempty"`
	BlockedBy   *[]string `json:"blocked_by,omitempty" jsonschema:"replaces the list"`
	Files       *[]string `json:"files,omitempty"`

	AddBlockedBy []string `json:"addBlockedBy,omitempty" jsonschema:"unlisted"`
	AddBlocks    []string `json:"addBlocks,omitempty" jsonschema:"unlisted"`
}

// dropBlanks is for models that fill in every field. An empty list is meant
// only where nothing else is.
func (in *updateInput) dropBlanks() {
	alone := in.Status == "" && in.Result == "" && len(in.AddBlockedBy)+len(in.AddBlocks) == 0
	for _, text := range []**string{&in.Owner, &in.Subject, &in.Description} {
		if *text != nil && **text == "" {
			*text = nil
		}
		alone = alone && *text == nil
	}
	for _, list := range []**[]string{&in.BlockedBy, &in.Files} {
		if !alone && *list != nil && len(**list) == 0 {
			*list = nil
		}
	}
}

func (t tools) taskUpdate(ctx context.Context, in updateInput) (string, error) {
	in.dropBlanks()
	in.ID, in.Status = typed.TaskID(in.ID), typed.Choice(in.Status, string(tasks.Completed), string(tasks.InProgress), string(tasks.Pending), string(team.Deleted))
	edit := team.Edit{Subject: in.Subject, Description: in.Description, After: in.BlockedBy, Owner: in.Owner, Files: in.Files, Result: in.Result, MayKeep: in.Owner != nil}
	if len(in.AddBlockedBy) > 0 {
		edit.AlsoAfter = &in.AddBlockedBy
	}
	update, err := t.actor.UpdateTask(ctx, in.ID, edit, tasks.Status(in.Status))
	if err != nil {
		return "", err
	}
	for _, later := range typed.TaskIDs(in.AddBlocks...) {
		if err := t.actor.EditTask(ctx, later, team.Edit{AlsoAfter: &[]string{in.ID}}); err != nil {
			return "", fmt.Errorf("addBlocks stopped at task %s, and the rest of the call is done: %w", later, err)
		}
	}
	return t.describeUpdate(ctx, in.ID, update), nil
}

func (t tools) describeUpdate(ctx context.Context, id string, update team.Update) string {
	switch update.Status {
	case tasks.InProgress:
		return "Claimed " + t.show(ctx, update.Task)
	case tasks.Completed:
		return "Task " + id + " completed; " + prose.ReadyTasks(slices.Collect(update.Ready)) + "."
	case tasks.Pending:
		return "Task " + id + " released."
	case team.Deleted:
		return "Task " + id + " deleted."
	}
	return plain.Join(" ", "Task "+id+" updated.", t.actor.Team.KeptRemark(id))
}
