package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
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
	return runSubcommand(ctx, spec, nil, name, args)
}

// DecodeSubcommand is RunSubcommand for a command that prints JSON, which it decodes into v.
func DecodeSubcommand(ctx context.Context, spec Spec, v any, name string, args ...string) error {
	// A program that exits at once may leave a pipe short of its last writes, but not a file.
	file, err := os.CreateTemp("", "ciurma-")
	if err != nil {
		return err
	}
	defer file.Close()
	if err := errors.Join(os.Remove(file.Name()), runSubcommand(ctx, spec, file, name, args)); err != nil {
		return err
	}
	if err := json.NewDecoder(io.NewSectionReader(file, 0, math.MaxInt64)).Decode(v); err != nil {
		return fmt.Errorf("read what %s %s printed: %w", filepath.Base(spec.Program), name, err)
	}
	return nil
}

func runSubcommand(ctx context.Context, spec Spec, stdout io.Writer, name string, args []string) error {
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, spec.Program, append([]string{name}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = spec.Scratch, spec.Env, stdout, &output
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
