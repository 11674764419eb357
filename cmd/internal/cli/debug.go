package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"ciurma/internal/diag"
)

// logsByLaunch annotates a command that starts the diagnostic log itself. It
// runs in a new pane, whose environment is the terminal's and not the team's.
const logsByLaunch = "logsByLaunch"

// startLog turns the diagnostic log on, if it was asked for. It logs the
// command's name and not its arguments, which may be a message.
func startLog(cmd *cobra.Command) {
	diag.Version = version
	dir := os.Getenv(diag.EnvDir)
	if dir == "" || cmd.Annotations[logsByLaunch] != "" {
		return
	}
	if err := diag.Start(dir, strings.Join(strings.Fields(cmd.CommandPath())[1:], "-")); err != nil {
		if !cmd.Hidden { // an agent would show it at every hook
			remark("%v", err)
		}
		return
	}
	// Members run in other folders, so they must not inherit a relative path.
	diag.Ignore("pass the log's folder on", os.Setenv(diag.EnvDir, diag.Dir()))
}
