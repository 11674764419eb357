package hooks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"ciurma/internal/hooks/job"
)

const (
	replyLimit    = 1 << 20
	feedbackLimit = 16 << 10 // a model reads it
)

// Handler is one configured command.
type Handler struct {
	Command string `json:"command"`
	// Args, even if empty, makes Command a program's name instead of a script.
	Args       []string      `json:"args,omitzero"`
	Bash       bool          `json:"bash,omitempty"` // the script is for bash, not sh
	Timeout    time.Duration `json:"timeout,omitempty"`
	Async      bool          `json:"async,omitempty"`
	PluginRoot string        `json:"pluginRoot,omitempty"`
	// Dir, if set, is its project and where it runs, whichever member the event concerns.
	Dir string `json:"dir,omitempty"`
}

func (h Handler) same(other Handler) bool {
	return h.Command == other.Command && slices.Equal(h.Args, other.Args) && h.PluginRoot == other.PluginRoot
}

func (h Handler) timeout() time.Duration { return cmp.Or(h.Timeout, defaultTimeout) }

func (h Handler) run(ctx context.Context, in Input) result {
	in.ProjectDir = cmp.Or(h.Dir, in.ProjectDir, in.Cwd)
	stdin, err := encode(in)
	if err != nil {
		return result{err: err}
	}
	if h.Async {
		return result{err: h.startAsync(ctx, in, stdin)}
	}
	return h.runSync(ctx, in, stdin)
}

// encode leaves < > & as they are, for the scripts that grep their input.
func encode(in Input) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(in)
	return line.Bytes(), err
}

// A result is how a handler's process ended and what it printed.
type result struct {
	err            error
	stdout, stderr string
}

func (h Handler) runSync(ctx context.Context, in Input, stdin []byte) result {
	ctx, cancel := context.WithTimeoutCause(ctx, h.timeout(), fmt.Errorf("timed out after %s", h.timeout()))
	defer cancel()

	stdout, stderr := job.Tail{Limit: replyLimit}, job.Tail{Limit: feedbackLimit}
	cmd := h.command(ctx, in)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), &stdout, &stderr
	err := job.Run(ctx, cmd)
	return result{err: err, stdout: stdout.String(), stderr: stderr.String()}
}

// command prepares the handler's process, started through wrapper if one is given.
func (h Handler) command(ctx context.Context, in Input, wrapper ...string) *exec.Cmd {
	cmd := job.Command(ctx, cmp.Or(h.Dir, in.Cwd), slices.Concat(wrapper, h.argv(in.ProjectDir))...)
	cmd.Env = in.Env
	cmd.Env = append(cmd.Environ(), "CLAUDE_PROJECT_DIR="+in.ProjectDir)
	if h.PluginRoot != "" {
		cmd.Env = append(cmd.Env, "CLAUDE_PLUGIN_ROOT="+h.PluginRoot)
	}
	return cmd
}

func (h Handler) argv(projectDir string) []string {
	// This searches the handler's PATH instead of ours, and interprets nothing.
	argv := []string{"/bin/sh", "-c", `exec "$@"`, "sh"}
	switch {
	case h.Args != nil:
		paths := strings.NewReplacer("${CLAUDE_PROJECT_DIR}", projectDir, "${CLAUDE_PLUGIN_ROOT}", h.PluginRoot)
		for _, word := range slices.Concat([]string{h.Command}, h.Args) {
			argv = append(argv, paths.Replace(word))
		}
		return argv
	case h.Bash:
		return append(argv, "bash", "-c", h.Command)
	}
	return []string{"/bin/sh", "-c", h.Command}
}
