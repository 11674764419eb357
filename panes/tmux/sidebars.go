package tmux

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/poll"
)

// A sidebar is a pane that one of the user's hooks added to a window that we
// opened. Left alone, it would keep that window and its session open for ever.

// sidebarOption is set, to the team's mark, on a pane that is known to be one.
const sidebarOption = "@ciurma-sidebar"

// scriptTimeout is how long a script that a hook runs has to add its sidebar.
const scriptTimeout = time.Second

// openingHook matches a hook that runs when a session or a window opens.
var openingHook = regexp.MustCompile(`(?m)^(after-new-session|after-new-window|session-created|window-linked)\S* .*`)

// markSidebars marks the other panes of the window that was just opened for
// the pane id. Nobody has seen that window yet, so only a hook can have made them.
func (b *Backend) markSidebars(ctx context.Context, id string) {
	hooks := strings.Join(openingHook.FindAllString(b.hooks(ctx), -1), "\n")
	if hooks == "" {
		return
	}
	var patience time.Duration
	if strings.Contains(hooks, "-shell") {
		patience = scriptTimeout
	}
	var marks script
	poll.For(patience, scriptTimeout/20, func() bool {
		all, err := b.snapshot(ctx)
		own, open := all.pane(id)
		for _, p := range all.panes(func(p pane) bool { return p.window == own.window && p.id != id && !p.isTeammate() }) {
			marks = append(marks, setPane(p.id, sidebarOption, b.mark))
		}
		return err != nil || !open || len(marks) > 0
	})
	diag.Ignore("mark tmux sidebars", b.apply(ctx, marks))
}

// hooks returns the user's global hooks, one to a line, or "" if they cannot be read.
func (b *Backend) hooks(ctx context.Context) string {
	out, err := b.server.run(ctx, script{cmd("show-hooks", "-g"), cmd("show-hooks", "-gw")})
	diag.Ignore("read the tmux hooks", err)
	return out
}

// closeSidebars closes those in each window that has no pane of the user's.
// A hook that ran later, as when a client attached, left no mark: in our own
// session its pane is known by its command, which the hook spells out.
func (b *Backend) closeSidebars(ctx context.Context, all snapshot) (s script) {
	hooks := ""
	if len(all.panes(func(p pane) bool { return p.sessionOurs && !p.isOurs() })) > 0 {
		hooks = openingHook.ReplaceAllString(b.hooks(ctx), "")
	}
	isSidebar := func(p pane) bool {
		if p.command == "" {
			return p.sidebar && p.atShell // or else the user runs something in it
		}
		return p.sidebar || p.sessionOurs && addsPane(hooks, p.command)
	}
	for _, w := range all {
		others := slices.DeleteFunc(slices.Clone(w), pane.isOurs)
		if slices.ContainsFunc(others, func(p pane) bool { return !isSidebar(p) }) {
			continue
		}
		for _, p := range others {
			s = append(s, when(p.id, equal("pane_id", p.id), cmd("kill-pane", "-t", p.id)))
		}
	}
	return s
}

// addsPane reports whether one of the hooks splits off a pane that runs command.
func addsPane(hooks, command string) bool {
	unquoted := strings.NewReplacer(`"`, "", `'`, "", `\`, "").Replace
	const flags = `( -\w*[celptF] \S+| -\w+)*`
	return regexp.MustCompile(`(?m)split-window` + flags + " " + regexp.QuoteMeta(unquoted(command)) + `( [;}]|$)`).MatchString(unquoted(hooks))
}
