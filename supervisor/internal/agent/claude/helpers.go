package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

// Claude Code gives its own children these, to post to its inbox with.
const (
	socketVariable = "CLAUDE_CODE_MESSAGING_SOCKET"
	tokenVariable  = "CLAUDE_CODE_MESSAGING_TOKEN"
)

// Help implements agent.Helper.
func (Driver) Help(ctx context.Context, call agent.HelperCall) (int, error) {
	switch call.Name {
	case "hook":
		return runHook(call)
	case team.HookTool:
		return 0, runHookTool(ctx, call)
	case agent.ToolsHelper:
		return 0, relay(call)
	}
	return 0, nil
}

// runHook passes one hook's input to the runner, and its reply back.
func runHook(call agent.HelperCall) (int, error) {
	var input json.RawMessage
	if err := json.NewDecoder(call.Stdin).Decode(&input); err != nil {
		return 0, fmt.Errorf("read the hook's input: %w", err)
	}
	diag.Ignore("have the agent's shells make themselves known", haveShellsSignIn(input))
	reply, err := askRunner(call.Runner, input)
	if err != nil {
		return 0, nil //nolint:nilerr // the run is over, and so has nothing to say
	}
	switch {
	case reply.Wake != "":
		_, err := io.WriteString(call.Stderr, reply.Wake)
		return 2, err
	case reply.Stdout != nil:
		return 0, json.NewEncoder(call.Stdout).Encode(reply.Stdout)
	}
	return 0, nil
}

func askRunner(runner *wire.Conn, input any) (reply hookReply, err error) {
	if err = runner.Send(input); err == nil {
		err = runner.Receive(&reply)
	}
	return reply, err
}

// A relayReport goes from the MCP server process to the runner: first unasked,
// and then for each post that failed.
type relayReport struct {
	Broken string `json:"broken,omitempty"` // why the inbox socket cannot be used
}

// relay posts to Claude Code's inbox socket for the runner. In bypass mode a
// post is taken only from the session's own child, which this process is.
func relay(call agent.HelperCall) error {
	socket, token := os.Getenv(socketVariable), os.Getenv(tokenVariable)
	var report relayReport
	if socket == "" {
		report.Broken = "Claude Code has no inbox socket"
	}
	if err := call.Runner.Send(report); err != nil {
		return err
	}
	for {
		var text string
		if call.Runner.Receive(&text) != nil {
			return nil //nolint:nilerr // the run is over
		}
		if err := postToSocket(socket, token, text); err != nil {
			diag.Ignore("report a post that failed", call.Runner.Send(relayReport{Broken: withoutAddress(err).Error()}))
		}
	}
}

// withoutAddress leaves out the socket's path, which is the value of a variable and so is not for the diagnostic log.
func withoutAddress(err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("%s: %w", op.Op, op.Err)
	}
	return err
}

// postToSocket writes two lines and hangs up. The socket never answers.
func postToSocket(socket, token, text string) error {
	const timeout = 5 * time.Second
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	type line struct {
		Type    string   `json:"type"`
		Token   string   `json:"token,omitempty"`
		Message *message `json:"message,omitempty"`
	}
	conn, err := net.DialTimeout("unix", socket, timeout)
	if err != nil {
		return err
	}
	defer conn.Close()
	lines := json.NewEncoder(conn)
	lines.SetEscapeHTML(false)
	return errors.Join(
		conn.SetDeadline(time.Now().Add(timeout)),
		lines.Encode(line{Type: "auth", Token: token}),
		lines.Encode(line{Type: "user", Message: &message{Role: "user", Content: text}}),
	)
}
