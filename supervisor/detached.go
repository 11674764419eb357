package supervisor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"ciurma/internal/plain"
	"ciurma/internal/rundir"
	"ciurma/internal/statefile"
	"ciurma/panes/tmux"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/wire"
)

// A startupStatus is what a lead process in a session of its own tells the process
// that started it: first that the lead is up, and last how the team ended.
type startupStatus struct {
	Up     bool     `json:"up,omitempty"`
	Ending *ending  `json:"ending,omitempty"`
	Error  *failure `json:"error,omitempty"`
}

// A leadLine is the starter's end of its connection to the lead process.
type leadLine struct {
	conn *wire.Conn
	news <-chan startupStatus
}

// Lead is the lead process of a team in a tmux session of its own. Its charter
// is in the file at path.
func Lead(ctx context.Context, path string) error {
	var c startConfig
	if err := runner.TakeLaunch(path, &c); err != nil {
		return err
	}
	starter, err := wire.Dial(c.Starter, none{})
	if err != nil {
		return runner.ErrCancelled
	}
	defer starter.Close()
	ctx, callOff := context.WithCancel(ctx)
	defer callOff()
	go func() {
		if starter.Receive(&none{}) == nil { // all that a starter ever says is to end the team
			callOff()
		}
	}()
	// The starter leaves when it likes, so sending to it may fail.
	end, err := lead(ctx, &c, true, func() { _ = starter.Send(startupStatus{Up: true}) })
	_ = starter.Send(startupStatus{Ending: &end, Error: failureOf(err)})
	return err
}

// runDetached has tmux run the lead process, and then leaves, attaches, or
// prints the team's events.
func (c *startConfig) runDetached(ctx context.Context, o Options) (int, error) {
	dir, err := rundir.Open()
	if err != nil {
		return 0, err
	}
	defer dir.Close()
	stopPrinting := func() {}
	if !o.Terminal && !o.Detach {
		stopPrinting = printEvents(ctx, c.Team, o)
	}
	last, err := c.accompany(ctx, dir, o)
	stopPrinting()
	switch {
	case err != nil:
		return 0, err
	case o.Detach && ctx.Err() != nil && last.Ending != nil:
		return 0, fmt.Errorf("the lead was not up in time, so the team was ended: %w", context.Cause(ctx))
	case last.Error != nil && ctx.Err() == nil:
		return 0, last.Error.err()
	case o.Detach && (last.Ending == nil || last.Ending.Code == 0):
		fmt.Fprintln(o.Stdout, c.Team.Name)
		return 0, nil
	case o.Detach:
		return 0, fmt.Errorf("the lead exited at once, with status %d:\n%s", last.Ending.Code, plain.Tail(last.Ending.Output, 20))
	case last.Ending == nil:
		o.remark("team %s goes on; 'ciurma attach --team %[1]s' returns to it", c.Team.Name)
		return 0, nil
	}
	last.Ending.print(o, true)
	return last.Ending.Code, cutShort(ctx)
}

// accompany stays with the team for as long as the options say, and returns the last news of it.
func (c *startConfig) accompany(ctx context.Context, dir *rundir.Claim, o Options) (startupStatus, error) {
	backend, line, err := c.openSession(ctx, dir)
	if err != nil {
		return startupStatus{}, err
	}
	last, err := c.await(ctx, line)
	switch {
	case err != nil || !last.Up || o.Detach && ctx.Err() == nil:
		return last, err
	case o.Terminal && ctx.Err() == nil:
		err = attach(context.WithoutCancel(ctx), backend)
		if inCharge(c.Team) {
			return last, err
		}
	}
	return c.await(ctx, line)
}

// await returns the next bulletin. If the user gives up first, it ends the team.
func (c *startConfig) await(ctx context.Context, line leadLine) (startupStatus, error) {
	defer context.AfterFunc(ctx, func() { _ = line.conn.Send(none{}) })() // it may have ended already
	b, ok := <-line.news
	if !ok {
		return b, fmt.Errorf("the lead process of team %s was killed: 'ciurma resume --team %[1]s' brings it back", c.Team.Name)
	}
	return b, nil
}

// openSession starts the lead process, and returns once that has called back.
func (c *startConfig) openSession(ctx context.Context, dir *rundir.Claim) (*tmux.Backend, leadLine, error) {
	exe, err := os.Executable()
	if err != nil {
		return nil, leadLine{}, err
	}
	c.Starter = dir.Socket()
	if err := publish(dir.File("charter"), c); err != nil {
		return nil, leadLine{}, err
	}
	called := make(chan leadLine, 1)
	go wire.Serve(dir.Listener, func(_ none, conn *wire.Conn) {
		news := make(chan startupStatus, 2)
		defer close(news)
		called <- leadLine{conn, news}
		for b := (startupStatus{}); conn.Receive(&b) == nil; b = (startupStatus{}) {
			news <- b
		}
	})
	cols, rows, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || cols == 0 {
		cols, rows = 200, 50 // tmux fits it to whoever attaches
	}
	backend, err := tmux.OpenSession(context.WithoutCancel(ctx), c.Env, c.Team.Name, c.Meta.SessionID, []string{exe, "lead", dir.File("charter")}, cols, rows)
	if err != nil {
		return nil, leadLine{}, err
	}
	select {
	case line := <-called:
		return backend, line, nil
	case <-time.After(connectTimeout):
		return nil, leadLine{}, errors.New("tmux opened a session, but the lead process did not start in it: run 'ciurma doctor'")
	}
}

// publish writes a launch file.
func publish(path string, v any) error {
	data, err := statefile.Marshal(v)
	if err != nil {
		return err
	}
	return statefile.Publish(path, data)
}
