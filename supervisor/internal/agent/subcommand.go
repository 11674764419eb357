package agent

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/proc"
)

// RunSubcommand runs one of the agent CLI's own commands to its end. It needs
// neither the member's folder nor its pane, which may be gone.
func RunSubcommand(ctx context.Context, spec Spec, name string, args ...string) error {
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, spec.Program, append([]string{name}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = spec.Scratch, spec.Env, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	err := proc.Start(cmd)
	if err == nil {
		err = cmd.Wait()
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w: %s", filepath.Base(spec.Program), name, err, plain.Short(output.String(), 500))
	}
	return nil
}
