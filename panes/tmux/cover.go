package tmux

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ciurma/panes"
	"ciurma/panes/internal/process"
)

// Cover runs argv in a popup that fills the terminal on which a pane is being
// used, and changes no pane, option or key binding. It does not wait: closed
// receives once the popup has gone, with tmux's complaint if it never came.
//
// It fails if no client that can draw a popup shows the pane's window. A client
// that has a popup already keeps that one.
func (b *Backend) Cover(ctx context.Context, target panes.Pane, argv []string) (closed <-chan error, err error) {
	if err := checkArgv(argv); err != nil {
		return nil, err
	}
	viewer, err := b.latestViewer(ctx, target.ID)
	if err != nil {
		return nil, fmt.Errorf("cover tmux pane %s: %w", target.ID, err)
	}
	args := []string{"-E", "-c", viewer.name, "-t", target.ID, "-d", "/", "-w", "100%", "-h", "100%"}
	if !olderThan(viewer.version, 3, 3) {
		args = append(args, "-B") // no border
	}
	popup := cmd("display-popup", slices.Concat(args, []string{"--"}, argv)...)
	done := make(chan error, 1)
	go func() {
		_, err := b.server.runFor(ctx, 0, script{when("", b.server.isSame(), b.ifAnswersTo(target, popup))})
		if f, ok := errors.AsType[*process.Failure](err); ok && f.Stderr == "" || errors.Is(err, errGone) {
			err = nil // the program's own status, or its client has left
		}
		done <- err
	}()
	return done, nil
}

// A viewer is a client with a keyboard and a screen.
type viewer struct {
	name    string
	active  int64  // when it was last used, in seconds
	version string // the server's
}

// latestViewer returns the client that was last used, of those that show a pane's window.
func (b *Backend) latestViewer(ctx context.Context, pane string) (latest viewer, err error) {
	if !isPaneID(pane) {
		return latest, errors.New("there is no such pane")
	}
	showsPane := "#{P:#{?" + equal("pane_id", pane) + ",1,}}"
	usable := showsPane.and(has("client_control_mode").or(has("client_readonly")).not())
	format := "#{?" + string(usable) + "," + answerPrefix + "#{client_name} #{client_activity} #{version},}"
	out, err := b.server.run(ctx, script{cmd("list-clients", "-F", format)})
	if err != nil {
		return latest, err
	}
	for _, answer := range answers(out) {
		var v viewer
		if _, err := fmt.Sscan(answer, &v.name, &v.active, &v.version); err == nil && v.active >= latest.active {
			latest = v
		}
	}
	if latest.name == "" {
		return latest, errors.New("no client that can draw a popup shows its window")
	}
	return latest, nil
}
