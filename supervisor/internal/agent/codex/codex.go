// Package codex hosts an unmodified Codex.
//
// Each member has an app-server of its own, and Codex's ordinary screen in its
// pane. The two talk through a relay in the runner, so the driver sees just
// what the user sees: which conversation is open, each turn and each dialog.
// The relay adds the team's settings to every conversation that the screen
// opens, and sends messages and answers down the same connection.
//
// Nothing is typed, and no file of Codex's is written.
package codex

import (
	"context"
	"net"
	"path/filepath"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

const (
	testedVersion = "0.177.3"

	// versionHint ends the report of a failure that another version of Codex could cause.
	versionHint = "(ciurma is tested with Codex " + testedVersion + ")"
)

// Driver is the agent "codex".
type Driver struct{}

// Traits implements agent.Driver.
func (Driver) Traits() agent.Traits {
	return agent.Traits{
		Name: "codex", Kind: team.Model, Program: "codex", Project: projectFiles, UserConfig: userFiles,
		Install: "npm install -g @openai/codex", Tested: agent.Releases{Oldest: "0.169.0", Newest: testedVersion},
	}
}

// Start implements agent.Driver.
func (Driver) Start(ctx context.Context, spec agent.Spec, host agent.Host) (agent.Session, error) {
	s, err := newSession(ctx, spec, host)
	if err != nil {
		return nil, err
	}
	if err := unarchive(ctx, spec); err != nil {
		return nil, err
	}
	if spec.Resume.ID != "" && !resumable(spec.Resume) {
		diag.Fallback("a new conversation", "Codex has no transcript of "+spec.Resume.ID)
	}
	deadline := time.Now().Add(startTimeout)
	if err := startServer(ctx, spec, host); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", relaySocket(spec))
	if err != nil {
		return nil, err
	}
	go s.watchStartup(deadline)
	go s.watchTools()
	go relay(ctx, listener, serverSocket(spec), s)
	return s, nil
}

func serverSocket(spec agent.Spec) string { return filepath.Join(spec.Scratch, "server") }

func relaySocket(spec agent.Spec) string { return filepath.Join(spec.Scratch, "relay") }
