package tmux

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"ciurma/internal/platform"
	"ciurma/panes/internal/process"
)

// Version returns the version of the tmux on env's PATH, such as "3.3a".
// If there is none, or it is too old, the error says how to install one.
func Version(ctx context.Context, env []string) (string, error) {
	began := time.Now()
	out, err := process.Env(env).Run(ctx, process.Call{Program: "tmux", Args: []string{"-V"}, Timeout: callTimeout})
	process.Log("tmux", "-V", out, err, began)
	if errors.Is(err, exec.ErrNotFound) {
		return "", errNotInstalled()
	}
	if err != nil {
		return "", fmt.Errorf("run tmux -V: %w", err)
	}
	version := strings.TrimPrefix(strings.TrimSpace(out), "tmux ")
	if olderThan(version, 3, 2) {
		return "", fmt.Errorf("tmux %s is too old: install 3.2 or later with `%s`", version, installCommand())
	}
	return version, nil
}

// olderThan trusts a version with no number, such as "master", to be recent.
func olderThan(version string, wantMajor, wantMinor int) bool {
	var major, minor int
	if _, err := fmt.Sscanf(strings.TrimPrefix(version, "next-"), "%d.%d", &major, &minor); err != nil {
		return false
	}
	return major < wantMajor || major == wantMajor && minor < wantMinor
}

func errNotInstalled() error {
	return fmt.Errorf("tmux is not on PATH: install 3.2 or later with `%s`", installCommand())
}

func installCommand() string {
	if platform.Mac {
		return "brew install tmux"
	}
	return "sudo apt install tmux"
}
