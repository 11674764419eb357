package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"ciurma/internal/plain"
	"ciurma/internal/prose"
	"ciurma/internal/team"
	"ciurma/internal/typed"
)

func (a *app) taskList() *cobra.Command {
	var asJSON bool
	return jsonFlag(&cobra.Command{
		Use:     "list",
		Short:   "List the tasks, with their owners and what they wait for",
		Long:    "List the tasks, with their owners and what they wait for.\n" + browseHelp + "\nWith --json it does neither.",
		Example: "  ciurma task list --json",
		Args:    takes(0, 0),
		RunE: a.withTeamToBrowse(func(_ context.Context, t team.Team, _ []string) error {
			list, err := t.Tasks()
			if err != nil {
				return err
			}
			for _, damage := range list.Damaged {
				remark("ciurma: a task is damaged, and keeps its dependents blocked: %v", damage)
			}
			if asJSON {
				return printJSON(list.Tasks)
			}
			if len(list.Tasks) == 0 {
				remark("no tasks")
				return nil
			}
			rows := make([][]string, len(list.Tasks))
			for i, task := range list.Tasks {
				rows[i] = []string{task.ID, string(task.Status), task.Owner, plain.Short(task.Subject, 70), task.WhyNotReady()}
			}
			return printTable([]string{"ID", "STATUS", "OWNER", "SUBJECT", "WAITING"}, rows)
		}),
	}, &asJSON)
}

func (a *app) taskShow() *cobra.Command {
	var asJSON bool
	return jsonFlag(&cobra.Command{
		Use:               "show ID",
		Short:             "Show one task in full",
		Long:              "Show one task in full, with its result and those of the tasks that it comes after.\n" + browseHelp + "\nWith --json it does neither.",
		Example:           "  ciurma task show 3",
		Args:              takes(1, 1),
		ValidArgsFunction: completeArgs(a.taskIDs),
		RunE: a.withTeamToBrowse(func(ctx context.Context, t team.Team, args []string) error {
			task, err := t.Task(typed.TaskID(args[0]))
			if err != nil {
				return err
			}
			if reader, err := team.Identify().Actor(t, t.ResolveName(a.as)); err == nil {
				task.Results = reader.ResultsFor(ctx, reader.Name, task)
			} else {
				remark("results are left out: %v", err)
			}
			if asJSON {
				return printJSON(task)
			}
			command, err := t.Command(task)
			if err != nil || command == "" {
				return cmp.Or(printLine("%s", prose.Task(task)), err)
			}
			return printLine("%s\nrun: %s", prose.Task(task), command)
		}),
	}, &asJSON)
}
