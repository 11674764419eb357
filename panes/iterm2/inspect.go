package iterm2

import (
	"context"
	"strings"

	"ciurma/internal/inspect"
	"ciurma/panes/internal/process"
)

// Inspect is for 'ciurma doctor'.
func (b *Backend) Inspect() inspect.Terminal { return inspector{b.it2} }

type inspector struct{ it2 *client }

func (i inspector) Version(ctx context.Context) (string, error) {
	out, err := i.it2.env.Run(ctx, process.Call{Program: i.it2.program, Args: []string{"--version"}, Timeout: callTimeout})
	if err != nil {
		return "", err
	}
	if version, ok := strings.CutPrefix(strings.TrimSpace(out), "it2, version "); ok {
		return "it2 " + version + " (Python)", nil
	}
	return "it2 " + strings.TrimSpace(out) + " (bundled with iTerm2)", nil
}

func (i inspector) Focused(ctx context.Context) (string, error) { return i.it2.focused(ctx) }

func (i inspector) Look(ctx context.Context, id string) (inspect.Pane, error) {
	all, err := i.it2.list(ctx)
	s, listed := all.find(id)
	return inspect.Pane{Hidden: !listed, Label: s.Name, Title: s.Name, TTY: s.TTY}, err
}

func (inspector) Maximize(context.Context) (func(), error) {
	return nil, inspect.ByHand("press Shift+Cmd+Return (View > Maximize Active Pane)")
}
