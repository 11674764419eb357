package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"ciurma/internal/diag"
	"ciurma/internal/inspect"
	"ciurma/internal/plain"
	"ciurma/internal/poll"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
)

// waitLimit is how long a terminal has to show something, and the user to press a key.
const waitLimit = 20 * time.Second

// idle is a teammate that does nothing, and not for ever.
var idle = []string{"sleep", "600"}

// A paneTeam is what the checks of panes do with a team.
type paneTeam interface {
	spawn(ctx context.Context, name string, argv []string) (panes.Pane, error)
	focus(ctx context.Context, pane panes.Pane) error
	list(ctx context.Context) ([]panes.Pane, error)
}

// paneChecks act through the team, and ask the terminal itself what came of it.
type paneChecks struct {
	team     paneTeam
	terminal inspect.Terminal
	lead     panes.Pane
	limit    time.Duration
	ask      func(request string) // nil if no user is there
}

// checkPanes spawns a teammate that runs argv, and checks the terminal with it.
// passedOver says why that is not the terminal that the user is in, if it is not.
func checkPanes(ctx context.Context, t *liveTeam, argv []string, passedOver error) []Finding {
	meta, _ := t.Meta() // without it there is no terminal to inspect
	c := paneChecks{team: t, terminal: terminals.Inspect(t.options.Env, meta.Place), lead: panes.Pane{ID: meta.Place.Lead, Name: team.Lead}, limit: waitLimit}
	if screen, ok := t.options.Stderr.(*os.File); ok && term.IsTerminal(int(screen.Fd())) {
		c.ask = func(request string) { tell(t.options, "%s", request) }
	}
	if c.terminal != nil {
		return append([]Finding{c.describe(ctx, passedOver)}, c.run(ctx, argv)...)
	}
	_, err := t.spawn(ctx, "scout", argv)
	diag.Ignore("spawn a teammate that leaves orphans", err) // that check says that it had none
	found := []Finding{{Warn, "terminal", fmt.Sprintf("teammates get no panes here, since %v", passedOver)}}
	for _, subject := range []string{"focus", "marks", "labels", "title", "hidden", "call"} {
		found = append(found, skipped(subject, "there are no panes"))
	}
	return found
}

func (c paneChecks) describe(ctx context.Context, passedOver error) Finding {
	version, err := c.terminal.Version(ctx)
	switch {
	case err != nil:
		return Finding{Warn, "terminal", "it gives no version: " + err.Error()}
	case passedOver != nil:
		return Finding{Warn, "terminal", fmt.Sprintf("the checks below are of %s, and not of the terminal that you are in, since %v", plain.Line(version), passedOver)}
	}
	return Finding{OK, "terminal", plain.Line(version)}
}

// run leaves out the checks that it does not get to.
func (c paneChecks) run(ctx context.Context, argv []string) (found []Finding) {
	before, unknown := c.terminal.Focused(ctx)
	mate, err := c.team.spawn(ctx, "scout", argv)
	if err != nil {
		return []Finding{{Fail, "marks", "no pane could be opened and marked: " + err.Error()}}
	}
	for _, check := range []func() Finding{
		func() Finding { return c.focus(ctx, mate, before, unknown) },
		func() Finding { return c.marks(ctx, mate) },
		func() Finding { return c.labels(ctx, mate) },
		func() Finding { return c.title(ctx) },
		func() Finding { return checkCall(ctx, callCost, c.terminal) },
		func() Finding { return c.hidden(ctx, mate) },
	} {
		f := check()
		if ctx.Err() != nil {
			break // what it found is no fault of the terminal's
		}
		found = append(found, f)
	}
	return found
}

// await returns nil once try does, or else its last error. A try is never cut short.
func (c paneChecks) await(ctx context.Context, try func() error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, c.limit)
	defer cancel()
	_ = poll.Backoff(ctx, 20*time.Millisecond, time.Second, func() bool { err = try(); return err == nil })
	return err
}

// focus is given where the keyboard was before mate's spawn, or why that is unknown.
// It also moves the keyboard, or a terminal that always names one pane would pass.
func (c paneChecks) focus(ctx context.Context, mate panes.Pane, before string, unknown error) Finding {
	after, err := c.terminal.Focused(ctx)
	switch err = cmp.Or(unknown, err); {
	case err != nil:
		return Finding{Fail, "focus", err.Error()}
	case before == "":
		diag.Ignore("give the keyboard back", c.team.focus(ctx, c.lead))
		return Finding{Fail, "focus", "the terminal does not say which pane has the keyboard, so a spawn cannot give it back"}
	case after != before:
		return Finding{Fail, "focus", "a spawn moved the keyboard to another pane; if it was you who moved it, run this again"}
	case before != c.lead.ID:
		return skipped("focus", "the keyboard is in another pane, and was left there; run this again, and stay in its pane")
	}
	if err := errors.Join(c.moveFocus(ctx, mate), c.moveFocus(ctx, c.lead)); err != nil {
		return Finding{Fail, "focus", err.Error()}
	}
	return Finding{OK, "focus", "a spawn left the keyboard where it was, and 'ciurma focus' moved it"}
}

func (c paneChecks) moveFocus(ctx context.Context, to panes.Pane) error {
	if err := c.team.focus(ctx, to); err != nil {
		return err
	}
	return c.await(ctx, func() error {
		id, err := c.terminal.Focused(ctx)
		if err == nil && id != to.ID {
			return fmt.Errorf("after 'ciurma focus %s', the terminal says that another pane has the keyboard", to.Name)
		}
		return err
	})
}

func (c paneChecks) marks(ctx context.Context, mate panes.Pane) Finding {
	if err := c.await(ctx, func() error { return c.findAgain(ctx, mate) }); err != nil {
		return Finding{Fail, "marks", err.Error()}
	}
	return Finding{OK, "marks", "a teammate's pane was found again by its mark, as after a crash"}
}

func (c paneChecks) findAgain(ctx context.Context, mate panes.Pane) error {
	listed, err := c.team.list(ctx)
	if err == nil && !slices.Contains(listed, mate) {
		return errors.New("a teammate's pane cannot be found by its mark, so after a crash 'resume' and 'stop' would lose it")
	}
	return err
}

// labels waits for the state that follows the one that a pane is opened with.
func (c paneChecks) labels(ctx context.Context, mate panes.Pane) Finding {
	err := c.await(ctx, func() error {
		pane, err := c.terminal.Look(ctx, mate.ID)
		if err == nil && (!strings.Contains(pane.Label, mate.Name) || !strings.Contains(pane.Label, string(team.Working))) {
			return fmt.Errorf("the pane of %s, who is %s, is labelled %.80q: let programs set the title, and have the terminal show it", mate.Name, team.Working, pane.Label)
		}
		return err
	})
	if err != nil {
		return Finding{Fail, "labels", err.Error()}
	}
	return Finding{OK, "labels", "a teammate's pane shows its name, and follows its state"}
}

// title borrows the lead's title twice over, since what the user's own looks like is unknown.
func (c paneChecks) title(ctx context.Context) Finding {
	const first, second = "ciurma doctor 1", "ciurma doctor 2"
	pane, err := c.terminal.Look(ctx, c.lead.ID)
	if err != nil {
		return Finding{Warn, "title", err.Error()}
	}
	tty, err := os.OpenFile(pane.TTY, os.O_WRONLY|syscall.O_NOCTTY, 0)
	if err != nil {
		return skipped("title", "the lead's pane cannot be written to: "+err.Error())
	}
	defer tty.Close()
	shows := func(title, otherwise string) error {
		return c.await(ctx, func() error {
			pane, err := c.terminal.Look(ctx, c.lead.ID)
			if err == nil && !strings.Contains(pane.Title, title) {
				return errors.New(otherwise)
			}
			return err
		})
	}
	defer runner.BorrowTitle(tty, first)()
	giveBack := runner.BorrowTitle(tty, second)
	err = shows(second, "the terminal ignores a title that a program sets: allow that in its settings")
	giveBack()
	if err == nil {
		err = shows(first, "the terminal does not put a saved title back, so after a team the lead's pane has none until your shell sets one")
	}
	if err != nil {
		return Finding{Warn, "title", err.Error()}
	}
	return Finding{OK, "title", "the lead's pane took a title, and got the old one back"}
}

func (c paneChecks) hidden(ctx context.Context, mate panes.Pane) Finding {
	undo, err := c.hide(ctx, mate)
	defer undo()
	if err != nil {
		return skipped("hidden", err.Error())
	}
	if err = c.findAgain(ctx, mate); err == nil {
		_, err = c.team.spawn(ctx, "spare", idle)
	}
	if err != nil {
		return Finding{Fail, "hidden", "while a pane is maximized, " + err.Error()}
	}
	return Finding{OK, "hidden", "while a pane was maximized, a hidden one was found, and a spawn worked"}
}

// hide has a pane maximized, and fails unless that hides mate's.
func (c paneChecks) hide(ctx context.Context, mate panes.Pane) (undo func(), err error) {
	isHidden := func() error {
		pane, err := c.terminal.Look(ctx, mate.ID)
		if err == nil && !pane.Hidden {
			return errors.New("no maximized pane hid the teammate's")
		}
		return err
	}
	undo, err = c.terminal.Maximize(ctx)
	if err == nil {
		return undo, isHidden()
	}
	if keys, byHand := errors.AsType[inspect.ByHand](err); byHand && c.ask == nil {
		err = errors.New("only you can maximize a pane here, and standard error is no terminal to ask you on")
	} else if byHand {
		c.ask(fmt.Sprintf("to check hidden panes, %s in this pane now; or wait %v to skip that", keys, c.limit))
		if err = c.await(ctx, isHidden); err != nil {
			err = fmt.Errorf("%w: run this again, and when asked, %s", err, string(keys))
		}
	}
	return func() {}, err
}
