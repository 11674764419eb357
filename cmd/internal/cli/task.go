package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ciurma/internal/brackets"
	"ciurma/internal/prose"
	"ciurma/internal/team"
	"ciurma/internal/typed"
	"ciurma/tasks"
)

func (a *app) task() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "task",
		Short: "Work with the shared task list",
		Long: `A task is pending, in progress or completed, and has one owner. It is ready when the tasks that it
comes after are completed, and no task in progress has its files.`,
		Example: `  ciurma task add "Write the schema"
  ciurma task add "Write the API" --after 1
  ciurma task list`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return team.UsageError("say what to do: task add, claim, list, show, assign, update, release, done or rm")
		},
	}
	cmd.AddCommand(a.taskAdd(), a.taskClaim(), a.taskList(), a.taskShow(), a.taskAssign(), a.taskUpdate(), a.taskRelease(), a.taskDone(), a.taskRemove())
	return cmd
}

// editFlags adds the flags that add and update share, and returns what they come to.
func (a *app) editFlags(cmd *cobra.Command) func() team.Edit {
	flags := cmd.Flags()
	description := flags.String("description", "", "what is to be done, as `TEXT`")
	after := flags.StringArray("after", nil, "the `ID,...` of tasks that come first")
	owner := flags.String("owner", "", "assign it to the member `NAME`")
	run := flags.String("run", "", "a shell `COMMAND` for a worker to run (only you, not an agent)")
	files := flags.StringArray("files", nil, "the files that it covers, as `GLOB,...` with **")
	complete(cmd, "after", a.taskIDs)
	complete(cmd, "owner", a.memberNames)
	return func() team.Edit {
		return team.Edit{
			Description: ifChanged(cmd, "description", description), After: ifChanged(cmd, "after", after),
			Owner: ifChanged(cmd, "owner", owner), Run: ifChanged(cmd, "run", run), Files: ifChanged(cmd, "files", new(splitGlobs(*files))),
		}
	}
}

// ifChanged returns a flag's value, or nil if the flag was left out.
func ifChanged[T any](cmd *cobra.Command, flag string, value *T) *T {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return value
}

// splitGlobs splits at commas, but not those in "*.{go,md}".
func splitGlobs(lists []string) []string {
	globs, _ := brackets.Curly.Split(strings.TrimSpace(strings.Join(lists, ",")), func(r rune) bool { return r == ',' }) // the globs are checked later
	for i, glob := range globs {
		globs[i] = typed.Path(strings.TrimSpace(glob))
	}
	return globs
}

func (a *app) taskAdd() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "add SUBJECT",
		Short: "Add a task, and print its id",
		Example: `  ciurma task add "Port the parser" --files 'parser/**' --owner alice
  ciurma task add test --after 1,2 --run 'go test ./...'`,
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	edit := a.editFlags(cmd)
	cmd.RunE = a.withActor(func(ctx context.Context, actor team.Actor, args []string) error {
		e := edit()
		e.Subject = &args[0]
		task, err := actor.AddTask(ctx, e)
		if err != nil {
			return err
		}
		return printTaskID(actor.Team, team.Task{Task: task}, asJSON)
	})
	return jsonFlag(timeoutFlag(cmd), &asJSON)
}

// printTaskID prints the outcome of a change. That change is made, so a task
// that cannot be read again is printed as it was written.
func printTaskID(t team.Team, task team.Task, asJSON bool) error {
	if !asJSON {
		return printLine("%s", task.ID)
	}
	if now, err := t.Task(task.ID); err == nil {
		now.Results = task.Results
		task = now
	}
	return printJSON(task)
}

func (a *app) taskClaim() *cobra.Command {
	var asJSON bool
	cmd := a.onTask("claim [ID]", "Take a task, by default the next that is ready, and print its id", func(ctx context.Context, actor team.Actor, args []string) error {
		task, err := actor.Claim(ctx, strings.Join(args, ""))
		if err != nil {
			return err
		}
		task.Results = actor.ResultsFor(ctx, actor.Name, task)
		if results := task.Results.String(); results != "" && !asJSON {
			remark("%s", results)
		}
		return printTaskID(actor.Team, task, asJSON)
	})
	cmd.Args, cmd.Example = takes(0, 1), `  while id=$(ciurma task claim); do ./work "$id" && ciurma task done "$id"; done`
	return jsonFlag(cmd, &asJSON)
}

// onTask makes a command that changes one task.
func (a *app) onTask(use, short string, run func(context.Context, team.Actor, []string) error) *cobra.Command {
	verb, _, _ := strings.Cut(use, " ")
	return timeoutFlag(&cobra.Command{
		Use: use, Short: short, Example: "  ciurma task " + verb + " 3",
		Args: takes(1, 1), ValidArgsFunction: completeArgs(a.taskIDs),
		RunE: a.withActor(func(ctx context.Context, actor team.Actor, args []string) error {
			if len(args) > 0 {
				args[0] = typed.TaskID(args[0])
			}
			return run(ctx, actor, args)
		}),
	})
}

func (a *app) taskAssign() *cobra.Command {
	cmd := a.onTask("assign ID NAME", "Give a task, even a blocked one, to a member", func(ctx context.Context, actor team.Actor, args []string) error {
		return actor.EditTask(ctx, args[0], team.Edit{Owner: &args[1]})
	})
	cmd.Args, cmd.ValidArgsFunction, cmd.Example = takes(2, 2), completeArgs(a.taskIDs, a.memberNames), "  ciurma task assign 3 alice"
	return cmd
}

func (a *app) taskUpdate() *cobra.Command {
	var edit func() team.Edit
	cmd := a.onTask("update ID", "Change a task; each flag replaces what was there", func(ctx context.Context, actor team.Actor, args []string) error {
		e := edit()
		if e == (team.Edit{}) {
			return team.UsageError("say what to change, such as with --description or --after (see 'ciurma task update --help')")
		}
		return actor.EditTask(ctx, args[0], e)
	})
	subject, shared := cmd.Flags().String("subject", "", "a new subject, as `TEXT`"), a.editFlags(cmd)
	edit = func() team.Edit {
		e := shared()
		e.Subject = ifChanged(cmd, "subject", subject)
		return e
	}
	cmd.Example = "  ciurma task update 3 --after 1,2"
	return cmd
}

func (a *app) taskRelease() *cobra.Command {
	return a.onTask("release ID", "Make a task pending and nobody's, and clear its failure", func(ctx context.Context, actor team.Actor, args []string) error {
		return actor.Release(ctx, args[0])
	})
}

func (a *app) taskDone() *cobra.Command {
	var result string
	cmd := a.onTask("done ID", "Mark a task completed, and say what is ready now", func(ctx context.Context, actor team.Actor, args []string) error {
		text, err := textOrStdin(ctx, result)
		if err != nil {
			return err
		}
		update, err := actor.UpdateTask(ctx, args[0], team.Edit{Result: text}, tasks.Completed)
		switch {
		case err != nil:
		case update.Status == tasks.Completed:
			remark("task %s is completed; %s", args[0], prose.ReadyTasks(slices.Collect(update.Ready)))
		default:
			remark("task %s was completed already, and has this result now", args[0])
		}
		return err
	})
	cmd.Flags().StringVar(&result, "result", "", "what it came to, for the tasks after it, as `TEXT`; - reads standard input")
	cmd.Example += "\n  ciurma task done 3 --result 'The schema is in db/schema.sql'"
	return cmd
}

func (a *app) taskRemove() *cobra.Command {
	return a.onTask("rm ID", "Delete a task; its id is not used again", func(ctx context.Context, actor team.Actor, args []string) error {
		return actor.RemoveTask(ctx, args[0])
	})
}
