package tmux

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/poll"
)

// A sidebar is a pane that one of the user's hooks added to a window that we
// opened. Left alone, it would keep that window and its session open for ever.

// Each of these is set to the team's mark.
const (
	openedOption  = "@ciurma-opened"  // on a window that we opened
	sidebarOption = "@ciurma-sidebar" // on a pane that came with it
)

// scriptTimeout is how long a script that a hook runs has to add its sidebar.
const scriptTimeout = time.Second

// A hook is one of the user's global ones, as show-hooks prints it.
type hook string

var openingEvent = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(after-new-session|after-new-window|session-created|window-linked)\S* `)
})

func (h hook) runsAtOpening() bool { return openingEvent().MatchString(string(h)) }
func (h hook) runsScript() bool    { return strings.Contains(string(h), "-shell") }

// addsLater reports whether the hook may split off a pane that runs command,
// some time after a window has opened.
func (h hook) addsLater(command string) bool {
	unquoted := strings.NewReplacer(`"`, "", `'`, "", `\`, "").Replace
	const flags = `( -\w*[celptF] \S+| -\w+)*`
	splits := regexp.MustCompile(`split-window` + flags + " " + regexp.QuoteMeta(unquoted(command)) + `( ?[;}]|$)`)
	return (h.runsScript() || !h.runsAtOpening()) && splits.MatchString(unquoted(string(h)))
}

// hooks returns the user's hooks, or none if they cannot be read. first runs in the same call.
func (b *Backend) hooks(ctx context.Context, first ...command) (hooks []hook) {
	out, err := b.server.run(ctx, append(first, cmd("show-hooks", "-g"), cmd("show-hooks", "-gw")))
	diag.Ignore("read the tmux hooks", err)
	for line := range strings.SplitSeq(out, "\n") {
		if strings.Contains(line, " ") { // one that is not set is only a name
			hooks = append(hooks, hook(line))
		}
	}
	return hooks
}

// markSidebars marks the window that was just opened for the pane id, and its
// other new panes. Nobody has seen that window yet, so only a hook can have made them.
func (b *Backend) markSidebars(ctx context.Context, id string) {
	hooks := b.hooks(ctx, setWindow(id, openedOption, b.mark))
	if !slices.ContainsFunc(hooks, hook.runsAtOpening) {
		return
	}
	var timeout time.Duration
	if slices.ContainsFunc(hooks, func(h hook) bool { return h.runsAtOpening() && h.runsScript() }) {
		timeout = scriptTimeout
	}
	var marks script
	poll.For(timeout, scriptTimeout/20, func() bool {
		all, err := b.snapshot(ctx)
		own, open := all.pane(id)
		for _, p := range all.panes(func(p pane) bool { return p.window == own.window && p.isNewerThan(own) && !p.isTeammate() }) {
			marks = append(marks, setPane(p.id, sidebarOption, b.mark))
		}
		return err != nil || !open || len(marks) > 0
	})
	diag.Ignore("mark tmux sidebars", b.apply(ctx, marks))
}

// closeSidebars closes those in each window of ours that has no pane of the user's.
func (b *Backend) closeSidebars(ctx context.Context, all snapshot) (s script) {
	hooks := sync.OnceValue(func() []hook { return b.hooks(ctx) })
	for _, w := range all {
		others := slices.DeleteFunc(slices.Clone(w), pane.isOurs)
		if !w[0].windowOurs || slices.ContainsFunc(others, func(p pane) bool { return !others.isSidebar(p, hooks()) }) {
			continue
		}
		for _, p := range others {
			s = append(s, when(p.id, equal("pane_id", p.id), cmd("kill-pane", "-t", p.id)))
		}
	}
	return s
}

// isSidebar tells a sidebar from a pane of the user's. A hook that ran later, as
// when a client attached, left no mark. Its pane is known by its command, if the
// hook spells that out and the user has not opened another like it.
func (w window) isSidebar(p pane, hooks []hook) bool {
	if p.command == "" {
		return p.sidebar && p.atShell // or else the user runs something in it
	}
	alike := w.ids(func(other pane) bool { return other.command == p.command })
	return p.sidebar || len(alike) == 1 && slices.ContainsFunc(hooks, func(h hook) bool { return h.addsLater(p.command) })
}
