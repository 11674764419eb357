package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ciurma/internal/team"
	"ciurma/internal/typed"
	"ciurma/supervisor"
)

func (a *app) spawn() *cobra.Command {
	var (
		r      supervisor.SpawnRequest
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "spawn NAME [-- AGENT FLAGS]",
		Short: "Add a teammate in a pane of its own",
		Long: `Add a teammate, and return once it is up or visibly blocked. A spawn that fails leaves nothing.
Agent flags, after --, are passed to the agent's CLI. For --agent command they are the command line.
With --resume ID among them, the teammate goes on with a conversation that you already have.`,
		Example: `  ciurma spawn alice --role security-reviewer --prompt "Review src/auth"
  ciurma spawn docs --dir ../site --worktree
  ciurma spawn ana -- --resume 6f1c2a9e-0b7d-4c58-9e34-d2a81f5b7c60
  ciurma spawn w1 --agent worker
  ciurma spawn logs --agent command -- ./watch-logs.sh`,
		Args:              takesBeforeDash(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.RunE = a.withActor(func(ctx context.Context, actor team.Actor, args []string) (err error) {
		r.Name, r.Role, r.Task = typed.Name(args[0]), typed.Name(r.Role), typed.TaskID(r.Task)
		_, r.Words = splitAtDash(cmd, args)
		if r.Prompt, err = textOrStdin(ctx, r.Prompt); err != nil {
			return err
		}
		if r.Dir, err = fromHere(r.Dir); err != nil {
			return err
		}
		spawned, err := supervisor.Spawn(ctx, actor, r)
		if err != nil {
			return err
		}
		remarkEach(spawned.Remarks)
		if asJSON {
			return printJSON(spawned)
		}
		return printLine("%s", spawned)
	})
	flags := cmd.Flags()
	choiceFlag(cmd, &r.Agent, "agent", supervisor.Agents, "its `AGENT`, by default the lead's: "+strings.Join(supervisor.Agents(), ", "))
	flags.StringVar(&r.Role, "role", "", "a `ROLE` from 'ciurma roles'")
	flags.StringVar(&r.Model, "model", "", "its `MODEL`")
	flags.StringVar(&r.PermissionMode, "permission-mode", "", "its permission `MODE`; only you may widen it, not an agent")
	flags.StringVar(&r.Prompt, "prompt", "", "its first message: `TEXT`, or - for standard input")
	flags.StringVar(&r.Task, "task", "", "assign it the task `ID`")
	flags.BoolVar(&r.Plan, "plan", false, "have it plan first, and wait for the plan's approval")
	flags.BoolVar(&r.Worktree, "worktree", false, "give it a git worktree and a branch of its own")
	flags.StringVar(&r.Dir, "dir", "", "have it work in the folder `PATH`, under that folder's settings and trust")
	_ = cmd.MarkFlagDirname("dir") // the flag exists
	complete(cmd, "role", func() []string { return a.roleNames(r.Dir) })
	complete(cmd, "permission-mode", team.ModeNames)
	complete(cmd, "task", a.taskIDs)
	return jsonFlag(timeoutFlag(cmd), &asJSON)
}

// fromHere makes a path absolute, if there is one. It leaves ".." in, which may follow a link.
func fromHere(path string) (string, error) {
	if path = typed.Path(path); path == "" || filepath.IsAbs(path) {
		return path, nil
	}
	here, err := os.Getwd()
	return here + "/" + path, err
}
