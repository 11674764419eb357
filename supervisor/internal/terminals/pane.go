package terminals

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"ciurma/internal/environ"
)

const answerTimeout = 5 * time.Second

// checkTmuxPane says why a terminal that has $TMUX is not a pane that a team can
// be led from. A popup has that variable too, and so has whatever was started
// from a pane that is now gone.
func checkTmuxPane(ctx context.Context, env []string) error {
	pane := environ.Get(env, "TMUX_PANE")
	if pane == "" {
		return errors.New("$TMUX_PANE is not set, as in a tmux popup")
	}
	program, err := environ.LookPath(env, "", "tmux")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "list-panes", "-t", pane, "-F", "#{pid}")
	cmd.Env, cmd.WaitDelay = env, time.Second
	out, err := cmd.Output()
	server, _, _ := strings.Cut(string(out), "\n")
	if err != nil || !strings.Contains(environ.Get(env, "TMUX"), ","+server+",") {
		return fmt.Errorf("the tmux pane that $TMUX and $TMUX_PANE name (%s) is gone or does not answer", pane)
	}
	return nil
}
