package startup

import (
	"context"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"ciurma/internal/plain"
	"ciurma/internal/prose"
	"ciurma/internal/rundir"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/lead"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
	"ciurma/supervisor/internal/wire"
)

// A detachedLaunch is the launch file of a lead process in a session of its own.
type detachedLaunch struct {
	lead.Config
	Starter string `json:"starter"` // the socket of the process that opened the session
}

// A startupStatus is what that lead process tells its starter: first that the
// lead is up, and last how the team ended.
type startupStatus struct {
	Up     bool           `json:"up,omitempty"`
	Ending *lead.Ending   `json:"ending,omitempty"`
	Error  *control.Error `json:"error,omitempty"`
}

// A detachedLead is the starter's end of its connection to the lead process.
type detachedLead struct {
	team     team.Team
	place    panes.Place
	conn     *wire.Conn
	statuses <-chan startupStatus // closed when the lead process has gone
}

// runDetached has a new session run the lead process, and then leaves,
// attaches, or prints the team's events.
func runDetached(ctx context.Context, c lead.Config, o Options) (int, error) {
	dir, err := rundir.Open()
	if err != nil {
		return 0, err
	}
	defer dir.Close()
	stopPrinting := func() {}
	if !o.Terminal && !o.Detach {
		stopPrinting = printEvents(ctx, c.Team, o)
	}
	last, err := followDetached(ctx, c, dir, o)
	stopPrinting()
	switch {
	case err != nil:
		return 0, err
	case o.Detach && ctx.Err() != nil && last.Ending != nil:
		return 0, control.NameStalls(c.Team, fmt.Errorf("the lead was not up in time, so the team was ended: %w", context.Cause(ctx)))
	case last.Error != nil && ctx.Err() == nil:
		return 0, last.Error.Err()
	case o.Detach && (last.Ending == nil || last.Ending.Code == 0):
		fmt.Fprintln(o.Stdout, c.Team.Name)
		return 0, nil
	case o.Detach:
		return 0, fmt.Errorf("the lead exited at once, with status %d:\n%s", last.Ending.Code, plain.Tail(last.Ending.Output, 20))
	case last.Ending == nil:
		o.remark("%s", prose.GoesOn(c.Team))
		return 0, nil
	}
	printEnding(*last.Ending, o)
	return last.Ending.Code, cutShort(ctx)
}

// followDetached starts the lead process, stays with it for as long as the
// options say, and returns its last status.
func followDetached(ctx context.Context, c lead.Config, dir *rundir.Claim, o Options) (startupStatus, error) {
	process, err := openSession(ctx, c, dir)
	if err != nil {
		return startupStatus{}, err
	}
	last, err := process.next(ctx)
	switch {
	case err != nil || !last.Up || o.Detach && ctx.Err() == nil:
		return last, err
	case o.Terminal && ctx.Err() == nil:
		err = terminals.Attach(context.WithoutCancel(ctx), c.Env, process.place)
		if control.Serving(c.Team) {
			return last, err
		}
	}
	return process.next(ctx)
}

// next returns the next status. If the user gives up first, it ends the team,
// and waits for that unless something holds it up.
func (l detachedLead) next(ctx context.Context) (startupStatus, error) {
	select {
	case status, open := <-l.statuses:
		return status, l.checkAlive(open)
	case <-ctx.Done():
	}
	_ = l.conn.Send(control.None{}) // it may have ended already
	ending, cancel := control.UnlessStalled(context.WithoutCancel(ctx), l.team, time.Now())
	defer cancel()
	select {
	case status, open := <-l.statuses:
		return status, l.checkAlive(open)
	case <-ending.Done():
		return startupStatus{}, control.NameStalls(l.team, fmt.Errorf("team %s was told to end, and has not yet: %w", l.team.Name, context.Cause(ctx)))
	}
}

func (l detachedLead) checkAlive(connected bool) error {
	if connected {
		return nil
	}
	return fmt.Errorf("the lead process of team %s was killed: 'ciurma resume --team %[1]s' brings it back", l.team.Name)
}

// openSession starts the lead process, and returns once that has called back.
func openSession(ctx context.Context, c lead.Config, dir *rundir.Claim) (detachedLead, error) {
	exe, err := os.Executable()
	if err != nil {
		return detachedLead{}, err
	}
	launchFile := runner.LaunchFile(dir.File("launch"))
	if err := launchFile.Write(detachedLaunch{c, dir.Socket()}); err != nil {
		return detachedLead{}, err
	}
	called := make(chan detachedLead, 1)
	go wire.Serve(dir.Listener, func(_ control.None, conn *wire.Conn) {
		statuses := make(chan startupStatus, 2)
		defer close(statuses)
		called <- detachedLead{conn: conn, statuses: statuses}
		for status := range wire.Values[startupStatus](conn) {
			statuses <- status
		}
	})
	cols, rows, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || cols == 0 {
		cols, rows = 200, 50 // until someone attaches
	}
	place, err := terminals.OpenSession(context.WithoutCancel(ctx), c.Env, c.Team.Name, c.Meta.SessionID, launchFile.Command(exe, "lead"), cols, rows)
	if err != nil {
		return detachedLead{}, err
	}
	process, err := awaitCall(called, launchFile, place)
	process.team, process.place = c.Team, place
	return process, err
}

// awaitCall returns the lead process that was launched at place, once it has called.
func awaitCall(called <-chan detachedLead, launchFile runner.LaunchFile, place panes.Place) (detachedLead, error) {
	failure := fmt.Errorf("%s opened a session, but the lead process did not start in it: run 'ciurma doctor'", place.Backend)
	for giveUp := time.After(runner.ConnectTimeout); ; {
		// Looking before the wait lets in the call of one that called and then exited.
		lastWords, exited := launchFile.Exited()
		select {
		case process := <-called:
			return process, nil
		case <-giveUp:
			return detachedLead{}, failure
		case <-time.After(runner.LaunchCheckInterval):
		}
		if exited {
			return detachedLead{}, fmt.Errorf("the lead process exited as it started: %s", lastWords)
		}
	}
}
