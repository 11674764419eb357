package cli

import (
	"os"

	"github.com/spf13/cobra"

	"ciurma/cmd/internal/board"
	"ciurma/internal/team"
)

func (a *app) board() *cobra.Command {
	var overlayKey string
	cmd := &cobra.Command{
		Use:   "board",
		Short: "Watch and steer the whole team on one screen",
		Long: `Show a live view of the members, the tasks, the latest messages and whatever waits for your
approval. Ctrl+] opens it from any member's pane too. Press ? for the keys.
` + browseHelp,
		Example: "  ciurma board",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			actor, note, err := a.actorToBrowse()
			if err != nil {
				return err
			}
			if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
				return team.UsageError("the board needs a terminal: use 'ciurma status' or 'ciurma log --follow'")
			}
			return board.Run(cmd.Context(), actor, overlayKey, note)
		},
	}
	cmd.Flags().StringVar(&overlayKey, "overlay", "", "the key that opened the board over a member, and closes it")
	cmd.Flags().Lookup("overlay").Hidden = true
	return cmd
}
