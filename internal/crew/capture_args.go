package crew

import (
	"slices"
	"strings"

	"ciurma/internal/agentflags"
	"ciurma/internal/spelling"
	"ciurma/internal/team"
)

// args returns a command's line, or those of an agent's flags that are its own and fit for a file.
func (c *capture) args(m team.Member) (args []string) {
	if m.Kind != team.Model {
		return c.secrets.hideInArgs(m.Options.Args)
	}
	var inherited, leftOut []string
	if m.Name != team.Lead {
		inherited = optionFlags(c.lead.Options)
		if m.Agent == c.lead.Agent {
			inherited = append(inherited, c.lead.Flags().Inherited(nil).Args()...)
		}
	}
	own := slices.DeleteFunc(slices.Concat(optionFlags(m.Options), m.Flags().Args()), func(arg string) bool { return slices.Contains(inherited, arg) })
	for _, use := range agentflags.Of(m.Agent, own) {
		if name, _, _ := strings.Cut(use.Unknown, "="); !isFitToSave(use) {
			leftOut = append(leftOut, c.secrets.hide(use.Name()+name))
			continue
		}
		for i, value := range use.Values {
			if rel, inside := spelling.Rel(c.meta.Dir, value); inside && use.Value != agentflags.Text {
				use.Values[i] = rel
			}
		}
		args = append(args, agentflags.Line{use}.Args()...)
	}
	if leftOut != nil {
		c.remark("these flags of %s are left out, since they may hold a secret, lift a check or open a conversation: %s", m.Name, strings.Join(slices.Compact(leftOut), ", "))
	}
	return c.secrets.hideInArgs(args)
}

// optionFlags writes as flags again the options that were read from flags.
func optionFlags(o team.Options) (args []string) {
	add := func(name string, values ...string) {
		for _, value := range values {
			args = append(args, name+"="+value)
		}
	}
	add("--add-dir", o.AddDirs...)
	add("--allowedTools", o.Allowed...)
	add("--disallowedTools", o.Disallowed...)
	if o.Tools != nil {
		add("--tools", strings.Join(o.Tools, ","))
	}
	if o.Sources != nil {
		add("--setting-sources", strings.Join(o.Sources, ","))
	}
	if o.Settings != "" {
		add("--settings", o.Settings)
	}
	return args
}

func isFitToSave(use agentflags.Use) bool {
	isInline := func(value string) bool { return strings.HasPrefix(strings.TrimSpace(value), "{") }
	switch {
	case use.Unknown != "", use.Opens, use.Value == agentflags.Setting:
		return false
	case use.Value == agentflags.Config && slices.ContainsFunc(use.Values, isInline):
		return false
	}
	return !strings.Contains(use.Names, "dangerously") && (use.Except == "" || !slices.Contains(use.Values, use.Except))
}
