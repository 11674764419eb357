package terminals

import (
	"context"
	"time"

	"ciurma/internal/environ"
	"ciurma/panes"
	"ciurma/panes/iterm2"
	"ciurma/panes/tmux"
)

// table has an entry for each backend whose panes outlive the lead process. Of
// those that the user is inside, the first is taken.
var table = []*backend{
	sessionHost,
	{
		mode: "iterm2", title: "iTerm2", program: "it2", variables: []string{"ITERM_SESSION_ID", "ITERM_PROFILE"}, titlesOnly: true, timePerPane: 2 * time.Second,
		inside: iterm2.Inside, probe: iterm2.Probe, here: hereFunc(iterm2.Here), at: atFunc(iterm2.At),
	},
}

// sessionHost is the backend that can also run a team with no terminal, in a
// session of its own. It stands in for any other that does not answer.
var sessionHost = &backend{
	mode: "tmux", title: "tmux", program: "tmux", variables: []string{"TMUX", "TMUX_PANE"}, answersInOrder: true,
	inside: hasVariable("TMUX"), probe: probeByVersion(tmux.Version), here: hereFunc(tmux.Here), at: atFunc(tmux.At),
}

// What only the session host has.
var (
	hostVersion = tmux.Version
	openSession = tmux.OpenSession
	checkPane   = checkTmuxPane
)

// A backend is one kind of terminal that can give each teammate a pane.
type backend struct {
	mode      string   // its teammate mode, which is also the Backend of its places
	title     string   // what users call it
	program   string   // what ciurma runs to reach it
	variables []string // those that describe one of its panes

	// answersInOrder says that it answers a call only after it has closed all
	// the panes that it was closing.
	answersInOrder bool

	// titlesOnly says that a pane has no label but its title.
	titlesOnly bool

	// timePerPane is what it may take to close a pane, if it cannot close all with one call.
	timePerPane time.Duration

	inside func(env []string) bool                       // whether env is that of one of its panes
	probe  func(ctx context.Context, env []string) error // why it cannot be used, if it cannot

	// here makes env's pane the lead's, and at reaches the panes of another process.
	here func(ctx context.Context, env []string, team, tag string) (panes.Backend, error)
	at   func(env []string, place panes.Place) panes.Backend
}

func hereFunc[B panes.Backend](here func(context.Context, []string, string, string) (B, error)) func(context.Context, []string, string, string) (panes.Backend, error) {
	return func(ctx context.Context, env []string, team, tag string) (panes.Backend, error) {
		return here(ctx, env, team, tag)
	}
}

func atFunc[B panes.Backend](at func([]string, panes.Place) B) func([]string, panes.Place) panes.Backend {
	return func(env []string, place panes.Place) panes.Backend { return at(env, place) }
}

func hasVariable(name string) func(env []string) bool {
	return func(env []string) bool { return environ.Get(env, name) != "" }
}

func probeByVersion(version func(context.Context, []string) (string, error)) func(context.Context, []string) error {
	return func(ctx context.Context, env []string) error {
		_, err := version(ctx, env)
		return err
	}
}
