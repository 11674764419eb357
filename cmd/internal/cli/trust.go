package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

func (a *app) trust() *cobra.Command {
	return timeoutFlag(&cobra.Command{
		Use:   "trust",
		Short: "Let this folder's hooks, roles, env and ciurma.json take effect",
		Long: `Trust this very folder, so that its hooks, roles, env and ciurma.json take effect from the next start
or resume. They can run commands as you. A folder that Claude Code trusts needs no more.`,
		Example: "  ciurma trust",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := team.Identify().OnlyUser("trust a folder"); err != nil {
				return err
			}
			here, err := withProcessInfo(supervisor.Options{})
			if err == nil {
				err = bounded(cmd, func(ctx context.Context) error { return settings.Trust(ctx, here.Root, here.Dir) })
			}
			if err == nil {
				remark("%s is trusted", here.Dir)
			}
			return err
		},
	})
}
