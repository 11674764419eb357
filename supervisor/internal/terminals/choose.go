package terminals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/panes"
)

// A Choice is where a team will run.
type Choice struct {
	Mode    string `json:"backend"` // never Auto
	Session bool   `json:"session"` // in a session of its own, and not on this terminal
	Where   string `json:"-"`       // completes "the team runs", for a user who left the choice to ciurma
}

// Open returns the backend for the teammates of the lead whose pane env
// describes. In-process, that is the lead's own console.
func (c Choice) Open(ctx context.Context, env []string, console panes.Backend) (panes.Backend, error) {
	if b := named(c.Mode); b != nil {
		return b.here(ctx, env, console.Place().Team, console.Place().Tag)
	}
	return console, nil
}

// A Situation is what Choose goes by.
type Situation struct {
	Env      []string
	Terminal bool   // the user is at one
	Detach   bool   // the team is not to take it
	Root     string // the folder of teams, under which an answer is remembered

	// Confirm tells the user of a problem, and asks a yes-or-no question.
	Confirm func(problem, question string) bool
}

// Choose applies a teammate mode to a situation. A mode that was asked for is
// never swapped for another unless the user agrees. The session host's mode
// asks for panes of any kind, as it does in Claude Code.
func Choose(ctx context.Context, mode string, s Situation) (Choice, error) {
	if err := CheckMode(mode); err != nil {
		return Choice{}, err
	}
	switch {
	case mode == Auto || mode == sessionHost.mode:
		return s.chooseAny(ctx, mode != Auto)
	case s.Detach:
		return Choice{}, team.Usagef("--detach needs %s, and the teammate mode is %s: drop --detach, or use --teammate-mode %s", sessionHost.title, mode, sessionHost.mode)
	case mode == InProcess:
		return Choice{Mode: InProcess}, nil
	}
	return Choice{Mode: mode}, s.checkInside(ctx, named(mode))
}

// CheckMode says why mode is not a teammate mode, if it is not.
func CheckMode(mode string) error {
	if modes := Modes(); !slices.Contains(modes, mode) {
		return team.Usagef("%.70q is not a teammate mode: use %s or %s", mode, strings.Join(modes[:len(modes)-1], ", "), modes[len(modes)-1])
	}
	return nil
}

func (s Situation) checkInside(ctx context.Context, b *backend) error {
	if err := b.probe(ctx, s.Env); err != nil {
		return err
	}
	if !s.Terminal || detect(s.Env) != b {
		return fmt.Errorf("teammate mode %s needs a terminal that %s itself runs: start there, outside %s, or use --teammate-mode %s",
			b.mode, b.title, sessionHost.title, sessionHost.mode)
	}
	return nil
}

// chooseAny takes the panes of the terminal that the user is in, or else a
// session, or else, unless panes are needed, the lead's own terminal.
func (s Situation) chooseAny(ctx context.Context, needPanes bool) (Choice, error) {
	if b := detect(s.Env); b != nil && s.Terminal && !s.Detach {
		err := b.probe(ctx, s.Env)
		switch {
		case b == sessionHost:
			return s.chooseInHost(ctx, err, needPanes)
		case err != nil:
			return s.fallBack(ctx, b, err, needPanes)
		}
		return inPanes(b), nil
	}
	if needPanes || s.Detach {
		return inSession(), sessionHost.probe(ctx, s.Env)
	}
	if !s.Terminal {
		err := sessionHost.probe(ctx, s.Env)
		if err == nil {
			return inSession(), nil
		}
		diag.Fallback(InProcess, err.Error())
	}
	return Choice{Mode: InProcess, Where: fmt.Sprintf("in this terminal (in-process); for panes, start inside %s or use --teammate-mode %s", sessionHost.title, sessionHost.mode)}, nil
}

// chooseInHost chooses for a user whose terminal has the session host's variables.
// unusable is what its probe said.
func (s Situation) chooseInHost(ctx context.Context, unusable error, needPanes bool) (Choice, error) {
	cause := unusable
	if cause == nil {
		cause = checkPane(ctx, s.Env)
	}
	switch {
	case cause == nil:
		return inPanes(sessionHost), nil
	case needPanes:
		return inSession(), unusable
	}
	return inProcess(cause), nil
}

func inPanes(b *backend) Choice { return Choice{Mode: b.mode, Where: "in " + b.title + " panes"} }

func inProcess(cause error) Choice {
	diag.Fallback(InProcess, cause.Error())
	return Choice{Mode: InProcess, Where: "in this terminal (in-process), since " + cause.Error()}
}

func inSession() Choice {
	return Choice{Mode: sessionHost.mode, Session: true, Where: "in a " + sessionHost.title + " session of its own"}
}

// fallBack chooses for a user who is inside a backend that does not answer.
func (s Situation) fallBack(ctx context.Context, b *backend, cause error, needPanes bool) (Choice, error) {
	noSession := sessionHost.probe(ctx, s.Env)
	switch {
	case noSession == nil:
		diag.Fallback(sessionHost.mode, cause.Error())
		return inSession(), s.confirmSession(b, cause)
	case needPanes:
		return Choice{}, errors.Join(cause, noSession)
	}
	return inProcess(cause), nil
}

// confirmSession asks whether a session may stand in for b, and remembers a yes.
func (s Situation) confirmSession(b *backend, cause error) error {
	agreed := filepath.Join(s.Root, "ciurma", sessionHost.mode+"-in-"+b.mode+".choice")
	if _, err := os.Stat(agreed); err == nil {
		return nil
	}
	problem := fmt.Sprintf("%s's own panes are not available: %v", b.title, cause)
	if !s.Confirm(problem, fmt.Sprintf("Use %s whenever %s does not answer? Say no to set up %[2]s first.", sessionHost.title, b.program)) {
		return fmt.Errorf("set up %s, then start again: %w", b.program, cause)
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(agreed), 0o700), os.WriteFile(agreed, nil, 0o600))
}

// Nearest chooses, without asking, the panes of the terminal that the user is in, or else a
// session, or else in-process. The error says why a better choice could not be had.
func Nearest(ctx context.Context, env []string) (_ Choice, passedOver error) {
	if b := detect(env); b != nil {
		if passedOver = b.probe(ctx, env); passedOver == nil && b == sessionHost {
			passedOver = checkPane(ctx, env)
		}
		if passedOver == nil {
			return inPanes(b), nil
		}
	}
	if err := sessionHost.probe(ctx, env); err != nil {
		return Choice{Mode: InProcess, Where: "in-process"}, cmp.Or(passedOver, err)
	}
	return inSession(), passedOver
}
