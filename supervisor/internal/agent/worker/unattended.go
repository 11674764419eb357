package worker

import (
	"os"
	"os/exec"
	"syscall"
)

// envUnattended is set for a worker's process, and not for its commands, if nobody is at its pane.
const envUnattended = "CIURMA_UNATTENDED"

// runWithoutTerminal runs a command that cannot open /dev/tty, so that it fails where it would
// ask for a password. A session of its own would do that too, but would take it out of the
// worker's process group, which is where Ctrl-C and a stop are sent.
func runWithoutTerminal(cmd *exec.Cmd) error {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return cmd.Run() // there is none to give up
	}
	defer tty.Close()
	// Noctty needs the terminal as standard input, so a shell then replaces that.
	cmd.Stdin, cmd.SysProcAttr = tty, &syscall.SysProcAttr{Noctty: true}
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `exec "$@" </dev/null`, "sh"}, cmd.Args...)
	return cmd.Run()
}
