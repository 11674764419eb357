package tmux

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"ciurma/panes"
)

// Close removes a teammate's pane, if it is still there, and evens out the
// panes that remain. They stay in the windows where they are.
func (b *Backend) Close(ctx context.Context, target panes.Pane) error {
	b.changing.Lock()
	defer b.changing.Unlock()
	if err := b.applyUntilDone(ctx, func(all snapshot) script { return b.planClose(all, target) }); err != nil {
		return fmt.Errorf("close tmux pane %s: %w", target.ID, err)
	}
	return nil
}

func (b *Backend) planClose(all snapshot, target panes.Pane) script {
	if p, _ := all.pane(target.ID); p.isTeammate() && p.answersTo(target.Name) {
		return script{b.kill(p)}
	}
	var s script
	for _, w := range all.ours() {
		if c, ok := w.rebalance(); ok {
			s = append(s, c)
		}
	}
	return s
}

// applyUntilDone applies plans until a fresh snapshot leaves nothing to do.
// A plan has failed only if it is still to do after its error.
func (b *Backend) applyUntilDone(ctx context.Context, plan func(snapshot) script) error {
	var applied script
	var failure error
	for range maxAttempts {
		all, err := b.snapshot(ctx)
		if err != nil {
			return cmp.Or(failure, err)
		}
		s := plan(all)
		if failure != nil && slices.Equal(s, applied) {
			return failure
		}
		ignoreHookFailure(failure)
		if len(s) == 0 {
			return nil
		}
		applied, failure = s, b.apply(ctx, s)
	}
	return errKeepsChanging
}

// hiddenByZoom holds for a pane while another fills its window.
var hiddenByZoom = has("window_zoomed_flag").and(has("pane_active").not())

// kill removes a pane. If another one is zoomed, it stays so.
func (b *Backend) kill(p pane) command {
	kill := cmd("kill-pane", "-t", p.id)
	return b.ifOurs(p.id, either(p.id, hiddenByZoom, script{kill, cmd("resize-pane", "-Z", "-t", p.window)}, script{kill}))
}

// Release closes every teammate's pane, and the sidebars that hooks added to the
// team's own windows, and puts back the borrowed options.
// The caller may be in one of those panes: the server needs nothing more from
// it once the first has closed.
func (b *Backend) Release(ctx context.Context) error {
	b.changing.Lock()
	defer b.changing.Unlock()
	all, err := b.snapshot(ctx)
	if err != nil {
		return fmt.Errorf("release tmux panes: %w", err)
	}
	err = b.apply(ctx, append(b.closeSidebars(ctx, all), b.planRelease(all)...))
	if err != nil && !b.isReleased(ctx) {
		return fmt.Errorf("release tmux panes: %w", err)
	}
	ignoreHookFailure(err)
	return nil
}

// isReleased reports whether the server says that the team has no pane or sidebar left.
func (b *Backend) isReleased(ctx context.Context) bool {
	all, err := b.snapshot(ctx)
	return err == nil && len(all.panes(pane.isOurs)) == 0 && len(b.closeSidebars(ctx, all)) == 0
}

func (b *Backend) planRelease(all snapshot) script {
	var s, kills script
	for _, p := range all.panes(pane.isLead) {
		s = append(s, b.unmark(p.id))
	}
	for _, p := range all.panes(pane.isTeammate) {
		s = append(s, b.ifOurs(p.id, unsetPane(p.id, labelOption)))
		kills = append(kills, b.kill(p))
	}
	return append(append(s, giveBack(all)...), kills...)
}
