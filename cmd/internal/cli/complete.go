package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

// A nameSource lists what a shell may complete. One that cannot be read offers nothing.
type nameSource func() []string

func (names nameSource) complete(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return names(), cobra.ShellCompDirectiveNoFileComp
}

func complete(cmd *cobra.Command, flag string, names nameSource) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, names.complete))
}

// completeArgs offers each argument in turn from its own source.
func completeArgs(sources ...nameSource) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(sources) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return sources[len(args)].complete(cmd, args, prefix)
	}
}

func (a *app) teamNames() (names []string) {
	teams, _ := listTeams()
	for _, t := range teams {
		names = append(names, t.Name+"\t"+string(t.State)+" in "+plain.Line(t.Dir))
	}
	return names
}

func (a *app) memberNames() (names []string) {
	t, err := a.team()
	if err != nil {
		return nil
	}
	v, _ := t.View()
	for _, m := range v.Members {
		names = append(names, m.Name+"\t"+string(m.State))
	}
	return names
}

func (a *app) recipients() []string { return append(a.memberNames(), team.All) }

func (a *app) taskIDs() (ids []string) {
	t, err := a.team()
	if err != nil {
		return nil
	}
	list, _ := t.Tasks()
	for _, task := range list.Tasks {
		ids = append(ids, task.ID+"\t"+plain.Short(task.Subject, 60))
	}
	return ids
}

// roleNames lists the team's roles, and those of a teammate's folder if it has one.
func (a *app) roleNames(folder string) (names []string) {
	var added []string
	if folder, err := fromHere(folder); err == nil && folder != "" {
		added = append(added, folder)
	}
	catalog, _ := a.loadRoles(added)
	for _, role := range catalog.Roles {
		names = append(names, plain.Line(role.Name)+"\t"+plain.Short(role.Description, 60))
	}
	return names
}

func (a *app) approvalIDs() (ids []string) {
	actor, err := a.actor(readOnly)
	if err != nil {
		return nil
	}
	waiting, _ := supervisor.Approvals(context.Background(), actor)
	for _, request := range waiting {
		ids = append(ids, request.ID+"\t"+request.Member+": "+plain.Line(request.Tool))
	}
	return ids
}
