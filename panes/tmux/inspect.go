package tmux

import (
	"context"
	"fmt"
	"strings"

	"ciurma/internal/diag"
	"ciurma/internal/inspect"
)

// Inspect is for 'ciurma doctor'.
func (b *Backend) Inspect() inspect.Terminal { return inspector{b} }

type inspector struct{ *Backend }

func (i inspector) Version(ctx context.Context) (string, error) {
	out, err := i.server.run(ctx, script{show("tmux #{version}")})
	return strings.Join(answers(out), ""), err
}

func (i inspector) Focused(ctx context.Context) (string, error) {
	active := has("window_active").and(has("pane_active"))
	out, err := i.server.run(ctx, script{cmd("list-panes", "-s", "-t", i.place.Lead, "-f", string(active), "-F", answerPrefix+"#{pane_id}")})
	return strings.Join(answers(out), ""), err
}

func (i inspector) Look(ctx context.Context, id string) (inspect.Pane, error) {
	label := "#{?" + string(equal(statusOption, "off")) + ",#{pane_title},#{E:" + formatOption + "}}"
	var s script
	for _, format := range []string{string(hiddenByZoom), label, "#{pane_title}", "#{pane_tty}"} {
		s = append(s, cmd("display-message", "-p", "-t", id, answerPrefix+format))
	}
	out, err := i.server.run(ctx, script{i.ifOurs(id, s...)})
	if err != nil {
		return inspect.Pane{}, err
	}
	said := answers(out)
	if len(said) != len(s) {
		return inspect.Pane{}, fmt.Errorf("the team has no pane %s", id)
	}
	return inspect.Pane{Hidden: said[0] == "1", Label: said[1], Title: said[2], TTY: said[3]}, nil
}

// Maximize zooms the window's active pane, which moves no focus. A zoom of the user's stays.
func (i inspector) Maximize(ctx context.Context) (func(), error) {
	all, err := i.snapshot(ctx)
	lead, ok := all.pane(i.place.Lead)
	if !ok || lead.zoomed {
		return func() {}, err
	}
	toggle := cmd("resize-pane", "-Z", "-t", lead.window)
	undo := func() {
		diag.Ignore("end the zoom", i.apply(context.WithoutCancel(ctx), script{when(lead.window, has("window_zoomed_flag"), toggle)}))
	}
	return undo, i.apply(ctx, script{toggle})
}
