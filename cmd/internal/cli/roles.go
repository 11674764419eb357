package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"ciurma/internal/diag"
	"ciurma/internal/plain"
	"ciurma/internal/roles"
	"ciurma/internal/settings"
	"ciurma/internal/typed"
	"ciurma/supervisor"
)

func (a *app) roles() *cobra.Command {
	var (
		addDirs []string
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:     "roles",
		Short:   "List the roles that a teammate can be given here",
		Long:    "List Claude Code's subagent definitions and built-in types, with a warning for each file that cannot be used.",
		Example: "  ciurma roles",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			for i, dir := range addDirs {
				addDirs[i] = typed.Path(dir)
			}
			catalog, err := a.loadRoles(addDirs)
			if err != nil {
				return err
			}
			for _, warning := range catalog.Warnings {
				remark("warning: %s", warning)
			}
			if catalog.Untrusted {
				remark("this folder is not trusted, so its roles are left out; 'ciurma trust' changes that")
			}
			return printRoles(catalog.Roles, asJSON)
		},
	}
	cmd.Flags().StringArrayVar(&addDirs, "add-dir", nil, "list the roles of this `FOLDER` too")
	return jsonFlag(cmd, &asJSON)
}

func (a *app) loadRoles(addDirs []string) (roles.Catalog, error) {
	here, err := withProcessInfo(supervisor.Options{})
	if err != nil {
		return roles.Catalog{}, err
	}
	sources := settings.Sources{Root: here.Root, Dir: here.Dir, Env: here.Env}
	if a.teamName != "" {
		t, err := a.team()
		if err != nil {
			return roles.Catalog{}, err
		}
		meta, err := t.Meta()
		diag.Ignore("read the team's directory", err)
		sources.Dir = cmp.Or(meta.Dir, sources.Dir)
	}
	if lead, err := a.lead(); err == nil { // the team's roles are those of its lead's folder and flags
		sources, addDirs = lead.SettingSources(sources.Root, sources.Env), append(addDirs, lead.Options.AddDirs...)
	}
	s, err := settings.Load(sources)
	if err != nil {
		return roles.Catalog{}, err
	}
	catalog := roles.Load(s, addDirs)
	catalog.Warnings = append(catalog.Warnings, s.Warnings...) // a setting may be why a role is missing
	return catalog, nil
}

func printRoles(list []roles.Role, asJSON bool) error {
	type entry struct {
		Name        string   `json:"name"`
		Description string   `json:"description"`
		Tools       []string `json:"tools"` // null is every tool
		Model       string   `json:"model"`
		Path        string   `json:"path"`

		Disallowed []string `json:"disallowedTools,omitempty"`
	}
	entries, rows := make([]entry, len(list)), make([][]string, len(list))
	for i, r := range list {
		entries[i] = entry{r.Name, r.Description, r.Tools, r.Model, r.Path, r.DisallowedTools}
		rows[i] = []string{r.Name, r.Model, plain.Short(r.DescribeTools(), 40), plain.Short(r.Description, 60)}
	}
	if asJSON {
		return printJSON(entries)
	}
	return printTable([]string{"ROLE", "MODEL", "TOOLS", "DESCRIPTION"}, rows)
}
