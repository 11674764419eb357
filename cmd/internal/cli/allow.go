package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"ciurma/internal/team"
	"ciurma/supervisor"
)

func (a *app) allow() *cobra.Command {
	var remove, asJSON bool
	cmd := &cobra.Command{
		Use:   "allow [RULE...]",
		Short: "Answer every request that matches a rule (only you, not an agent)",
		Long: `Give the team a rule in Claude Code's syntax. It answers the teammates' waiting requests that match,
and all later ones, whatever their agent, until the team ends. With no RULE, list the rules.

Edit is for files inside a member's own folder. Every part of a command must match a rule. Your deny and
ask rules, a role's limits and file ownership still win, and no rule covers an edit of .git or of an
agent's configuration.`,
		Example: `  ciurma allow 'Bash(npm test *)'
  ciurma allow Edit 'WebFetch(domain:go.dev)' mcp__github__get_issue
  ciurma allow
  ciurma allow --remove Edit`,
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			if !remove {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return nameSource(a.ruleNames).complete(cmd, args, prefix)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case remove && len(args) == 0:
				return team.Usagef("--remove needs the rule to take back: 'ciurma allow' lists them")
			case len(args) == 0:
				return a.listRules(cmd, asJSON)
			}
			return a.withActor(func(ctx context.Context, actor team.Actor, rules []string) error {
				if remove {
					return removeRules(ctx, actor, rules, asJSON)
				}
				return addRules(ctx, actor, rules, asJSON)
			})(cmd, args)
		},
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "take the rules back")
	return jsonFlag(timeoutFlag(cmd), &asJSON)
}

func (a *app) listRules(cmd *cobra.Command, asJSON bool) error {
	actor, err := a.actor(readOnly)
	if err != nil {
		return err
	}
	ctx, cancel := withTimeout(cmd)
	defer cancel()
	rules, err := supervisor.Rules(ctx, actor)
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(rules)
	case len(rules) == 0:
		remark("the team has no rules: give it one like this: ciurma allow 'Bash(npm test *)'")
		return nil
	}
	return printLine("%s", strings.Join(rules, "\n"))
}

func addRules(ctx context.Context, actor team.Actor, rules []string, asJSON bool) error {
	allowed, err := supervisor.Allow(ctx, actor, rules...)
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(allowed)
	}
	remark("allowed until the team ends: %s", strings.Join(allowed.Rules, ", "))
	remarkEach(allowed.Remarks)
	if len(allowed.Approved) == 0 {
		return nil
	}
	return printLine("%s", strings.Join(allowed.Approved, "\n"))
}

func removeRules(ctx context.Context, actor team.Actor, rules []string, asJSON bool) error {
	removed, err := supervisor.Disallow(ctx, actor, rules...)
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(removed)
	}
	remark("no longer allowed: %s", strings.Join(removed, ", "))
	return nil
}

func (a *app) ruleNames() []string {
	actor, err := a.actor(readOnly)
	if err != nil {
		return nil
	}
	rules, _ := supervisor.Rules(context.Background(), actor)
	return rules
}
