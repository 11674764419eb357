package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ciurma/internal/crew"
	"ciurma/internal/plain"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

func (a *app) crew() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "crew",
		Short: "List, show and save crews: teams in one file",
		Long: `A crew is a Markdown file in .claude/crews/ of the project, or in crews/ of your own folder. It has a
team's members and tasks, and the lead's first prompt. 'ciurma start --crew NAME' starts it.`,
		Example: `  ciurma crew list
  ciurma crew show review
  ciurma crew save nightly`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return team.UsageError("say what to do: crew list, show or save")
		},
	}
	cmd.AddCommand(crewList(), crewShow(), a.crewSave())
	return cmd
}

// crewSources says where the crews of this folder come from.
func crewSources() (settings.Sources, error) {
	here, err := withProcessInfo(supervisor.Options{})
	return settings.Sources{Root: here.Root, Dir: here.Dir, Env: here.Env}, err
}

// A listedCrew is one entry of 'crew list'.
type listedCrew struct {
	crew.File
	Description string       `json:"description"`
	Params      []crew.Param `json:"params"`
	Error       string       `json:"error,omitempty"`
}

func listCrews(src settings.Sources) ([]listedCrew, error) {
	files, err := crew.List(src)
	list := make([]listedCrew, len(files))
	for i, f := range files {
		t, broken := f.Read()
		list[i] = listedCrew{File: f, Description: t.Description, Params: append([]crew.Param{}, t.Parameters...)}
		if broken != nil {
			list[i].Error = broken.Error()
		}
	}
	return list, err
}

func crewList() *cobra.Command {
	var asJSON bool
	return jsonFlag(&cobra.Command{
		Use:     "list",
		Short:   "List the project's crews, yours, and those built in",
		Long:    "List the crews that have a name here, with a warning for each file that cannot be used. A parameter in brackets may be left out.",
		Example: "  ciurma crew list",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			src, err := crewSources()
			if err != nil {
				return err
			}
			list, err := listCrews(src)
			if err != nil {
				remark("warning: %v", err)
			}
			rows := make([][]string, len(list))
			for i, c := range list {
				rows[i] = []string{c.Name, string(c.Scope), plain.Short(paramNames(c.Params), 40), plain.Short(c.Description, 80)}
				if c.Error != "" {
					remark("warning: %s", c.Error)
					rows[i][3] = "(cannot be used)"
				}
			}
			remarkIfUntrusted(src, list[0].File) // the project's come first
			if asJSON {
				return printJSON(list)
			}
			return printTable([]string{"CREW", "FROM", "PARAMETERS", "DESCRIPTION"}, rows)
		},
	}, &asJSON)
}

func paramNames(params []crew.Param) string {
	names := make([]string, len(params))
	for i, param := range params {
		if names[i] = param.Name; !param.Required {
			names[i] = "[" + param.Name + "]"
		}
	}
	return strings.Join(names, " ")
}

func remarkIfUntrusted(src settings.Sources, f crew.File) {
	if f.CheckTrust(src) != nil {
		remark("this folder is not trusted, so its crews start only by their paths; 'ciurma trust' changes that")
	}
}

func crewShow() *cobra.Command {
	var asJSON bool
	return jsonFlag(&cobra.Command{
		Use:   "show NAME|FILE",
		Short: "Print a crew's file, and check it",
		Long: `Print a crew's file. A mistake in it is given with its line, and exit code 2. Agents, roles, modes,
rules and folders depend on your settings, and are checked when the crew starts.`,
		Example: `  ciurma crew show review
  ciurma crew show feature > my-feature.md`,
		Args: takes(1, 1),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return completeCrew(cmd, args, prefix)
		},
		RunE: func(_ *cobra.Command, args []string) error {
			src, f, t, err := readCrew(args[0])
			if err != nil {
				return err
			}
			remarkIfUntrusted(src, f)
			for _, warning := range t.Warnings {
				remark("warning: %s", warning)
			}
			if asJSON {
				return printJSON(t)
			}
			if f.Scope == crew.Project || f.Scope == crew.User {
				remark("this is %s", f.Path)
			}
			return printLine("%s", t.Text)
		},
	}, &asJSON)
}

func readCrew(nameOrPath string) (src settings.Sources, f crew.File, t crew.Template, err error) {
	if src, err = crewSources(); err == nil {
		f, err = crew.Find(src, nameOrPath)
	}
	if err == nil {
		t, err = f.Read()
	}
	return src, f, t, err
}

func (a *app) crewSave() *cobra.Command {
	var forUser, asJSON bool
	cmd := &cobra.Command{
		Use:   "save NAME",
		Short: "Write the present or latest team as a crew, and print the file's path",
		Long: `Write a team's members, tasks, rules and first prompt to .claude/crews/NAME.md in its folder. With no team
running it takes this folder's latest. It overwrites nothing, and says what it leaves out: bypass mode, and
what looks like a secret. Read the file before you commit it.`,
		Example: `  ciurma crew save nightly
  ciurma crew save audit --team build --user`,
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			scope := crew.Project
			if forUser {
				scope = crew.User
			}
			return bounded(cmd, func(ctx context.Context) error {
				f, err := a.saveCrew(ctx, args[0], scope)
				switch {
				case err != nil:
					return err
				case asJSON:
					return printJSON(f)
				}
				return printLine("%s", f.Path)
			})
		},
	}
	cmd.Flags().BoolVar(&forUser, "user", false, "put it in your own folder, for every project")
	return jsonFlag(timeoutFlag(cmd), &asJSON)
}

func (a *app) saveCrew(ctx context.Context, name string, scope crew.Scope) (crew.File, error) {
	caller := team.Identify()
	t, err := a.teamToSave(caller)
	if err != nil {
		return crew.File{}, err
	}
	meta, err := t.Meta()
	if err != nil {
		return crew.File{}, err
	}
	actor, err := caller.Actor(t, "")
	if err != nil {
		return crew.File{}, err
	}
	rules, unknown := supervisor.Rules(ctx, actor)
	c, remarks, err := crew.Capture(t, rules, os.Environ())
	if err := errors.Join(err, context.Cause(ctx)); err != nil {
		return crew.File{}, err
	}
	if unknown != nil {
		remarks = append(remarks, "only a running team can be asked for its rules: add any under allow")
	}
	src := settings.Sources{Root: t.Root, Dir: meta.Dir, Env: os.Environ()}
	c.Name = name
	f, err := c.Save(src, scope)
	if err == nil {
		remark("saved team %s: start it again with 'ciurma start --crew %s'", t.Name, f.Name)
		remarkEach(remarks)
		remarkIfUntrusted(src, f)
	}
	return f, err
}

// teamToSave returns the team that is named, or the caller's, or the one that runs here or last did.
func (a *app) teamToSave(caller team.Caller) (team.Team, error) {
	t, err := a.findTeam(caller, readWrite)
	if err == nil || a.teamName != "" || os.Getenv(team.EnvTeam) != "" {
		return t, err
	}
	src, _ := crewSources() // err says what is wrong with them
	if latest, none := team.Latest(src.Root, src.Dir); none == nil {
		if supervised, _ := latest.Supervised(); !supervised { // or else several run here
			return latest, nil
		}
	}
	return t, err
}

// completeCrewFlags completes --crew and --set, if cmd has them.
func completeCrewFlags(cmd *cobra.Command) {
	if cmd.Flags().Lookup("crew") != nil {
		cobra.CheckErr(errors.Join(cmd.RegisterFlagCompletionFunc("crew", completeCrew), cmd.RegisterFlagCompletionFunc("set", completeSet)))
	}
}

// completeCrew offers the crews' names. The shell offers files if none fits.
func completeCrew(_ *cobra.Command, _ []string, prefix string) (names []string, _ cobra.ShellCompDirective) {
	src, _ := crewSources() // some are built in
	list, _ := listCrews(src)
	for _, c := range list {
		if strings.HasPrefix(c.Name, prefix) {
			names = append(names, plain.Line(c.Name)+"\t"+plain.Short(c.Description, 60))
		}
	}
	if names == nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeSet offers the parameters of the crew that --crew names, less those that are set.
func completeSet(cmd *cobra.Command, _ []string, _ string) (keys []string, _ cobra.ShellCompDirective) {
	set, _ := cmd.Flags().GetStringArray("set")
	_, _, t, _ := readCrew(cmd.Flag("crew").Value.String()) // one that cannot be read offers nothing
	for _, param := range t.Parameters {
		if !slices.ContainsFunc(set, func(given string) bool { return strings.HasPrefix(given, param.Name+"=") }) {
			keys = append(keys, param.Name+"=\t"+plain.Short(param.Description, 60))
		}
	}
	return keys, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
