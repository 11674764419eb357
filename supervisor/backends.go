package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ciurma/internal/environ"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/panes/iterm2"
	"ciurma/panes/tmux"
)

// The teammate modes. All but auto also name a pane backend.
const (
	modeAuto      = "auto"
	modeTmux      = "tmux"
	modeITerm2    = "iterm2"
	modeInProcess = "in-process"
)

// TeammateModes returns the values of --teammate-mode.
func TeammateModes() []string { return []string{modeAuto, modeTmux, modeITerm2, modeInProcess} }

// A multiplexer is a pane backend that outlives the lead process.
type multiplexer struct {
	here func(ctx context.Context, env []string, team, tag string) (panes.Backend, error)
	at   func(env []string, place panes.Place) panes.Backend
}

func register[B panes.Backend](here func(context.Context, []string, string, string) (B, error), at func([]string, panes.Place) B) multiplexer {
	return multiplexer{
		here: func(ctx context.Context, env []string, team, tag string) (panes.Backend, error) {
			return here(ctx, env, team, tag)
		},
		at: func(env []string, place panes.Place) panes.Backend { return at(env, place) },
	}
}

var multiplexers = map[string]multiplexer{
	modeTmux:   register(tmux.Here, tmux.At),
	modeITerm2: register(iterm2.Here, iterm2.At),
}

// reach returns the backend of panes that another process opened, or nil if
// they ended with that process.
func reach(env []string, place panes.Place) panes.Backend {
	if m, ok := multiplexers[place.Backend]; ok {
		return m.at(env, place)
	}
	return nil
}

// A terminalChoice is where a team will run.
type terminalChoice struct {
	Backend string `json:"backend"`
	Session bool   `json:"session"` // in a tmux session of its own, and not on this terminal
	why     string // for the user, if ciurma chose
}

// chooseStage applies a teammate mode to this terminal. A mode that was asked
// for is never swapped for another without the user's say.
func chooseStage(ctx context.Context, mode string, o Options) (terminalChoice, error) {
	if !slices.Contains(TeammateModes(), mode) {
		return terminalChoice{}, team.Usagef("%.70q is not a teammate mode: use auto, tmux, iterm2 or in-process", mode)
	}
	inTmux := environ.Get(o.Env, "TMUX") != ""
	switch {
	case o.Detach && (mode == modeInProcess || mode == modeITerm2):
		return terminalChoice{}, team.Usagef("--detach needs tmux, and the teammate mode is %s: drop --detach, or use --teammate-mode tmux", mode)
	case mode == modeInProcess:
		return terminalChoice{Backend: modeInProcess}, nil
	case mode == modeITerm2:
		return terminalChoice{Backend: modeITerm2}, checkITerm2(ctx, o, inTmux)
	}
	_, noTmux := tmux.Version(ctx, o.Env)
	session := terminalChoice{Backend: modeTmux, Session: true, why: "in a tmux session of its own"}
	switch watched := o.Terminal && !o.Detach; {
	case watched && inTmux:
		return terminalChoice{Backend: modeTmux, why: "in tmux panes"}, noTmux
	case watched && iterm2.Inside(o.Env):
		noIt2 := iterm2.Probe(ctx, o.Env)
		if noIt2 == nil {
			return terminalChoice{Backend: modeITerm2, why: "in iTerm2 panes"}, nil
		}
		if noTmux == nil {
			return session, askForTmux(o, noIt2)
		}
		if mode == modeTmux {
			return terminalChoice{}, errors.Join(noIt2, noTmux)
		}
		return terminalChoice{Backend: modeInProcess, why: "in this terminal, since " + noIt2.Error()}, nil
	case mode == modeTmux || o.Detach || !o.Terminal && noTmux == nil:
		return session, noTmux
	}
	return terminalChoice{Backend: modeInProcess, why: "in this terminal (in-process); for panes, start inside tmux or use --teammate-mode tmux"}, nil
}

func checkITerm2(ctx context.Context, o Options, inTmux bool) error {
	if err := iterm2.Probe(ctx, o.Env); err != nil {
		return err
	}
	if inTmux || !o.Terminal || !iterm2.Inside(o.Env) {
		return errors.New("teammate mode iterm2 needs a terminal that iTerm2 itself runs: start there, outside tmux, or use --teammate-mode tmux")
	}
	return nil
}

// askForTmux asks, once, whether tmux should stand in for an it2 that does not answer.
func askForTmux(o Options, noIt2 error) error {
	answered := filepath.Join(o.Root, "ciurma", "tmux-in-iterm2.choice")
	if _, err := os.Stat(answered); err == nil {
		return nil
	}
	fmt.Fprintf(o.Stderr, "ciurma: iTerm2's own panes are not available: %v\n", noIt2)
	if !o.confirm("Use tmux whenever it2 does not answer? Say no to set up it2 first.") {
		return fmt.Errorf("set up it2, then start again: %w", noIt2)
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(answered), 0o700), os.WriteFile(answered, nil, 0o600))
}
