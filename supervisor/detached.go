package supervisor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"ciurma/internal/rundir"
	"ciurma/internal/statefile"
	"ciurma/internal/team"
	"ciurma/panes/tmux"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/wire"
)

// A bulletin is what a lead process in a session of its own tells the process
// that started it: first that the lead is up, and last how the team ended.
type bulletin struct {
	Up     bool     `json:"up,omitempty"`
	Ending *ending  `json:"ending,omitempty"`
	Error  *failure `json:"error,omitempty"`
}

// Lead is the lead process of a team in a tmux session of its own. Its charter
// is in the file at path.
func Lead(ctx context.Context, path string) error {
	var c charter
	if err := runner.TakeLaunch(path, &c); err != nil {
		return err
	}
	starter, err := wire.Dial(c.Starter, none{})
	if err != nil {
		return runner.ErrCancelled
	}
	defer starter.Close()
	// The starter leaves when it likes, so sending to it may fail.
	end, err := lead(ctx, &c, true, func() { _ = starter.Send(bulletin{Up: true}) })
	_ = starter.Send(bulletin{Ending: &end, Error: failureOf(err)})
	return err
}

// runDetached has tmux run the lead process, and then leaves, attaches, or
// prints the team's events.
func (c *charter) runDetached(ctx context.Context, o Options) (int, error) {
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
	case o.Detach && ctx.Err() != nil:
		return 0, fmt.Errorf("the lead was not up in time, so the team was ended: %w", context.Cause(ctx))
	case last.Error != nil:
		return 0, last.Error.err()
	case o.Detach && (last.Ending == nil || last.Ending.Code == 0):
		fmt.Fprintln(o.Stdout, c.Team.Name)
		return 0, nil
	case o.Detach:
		return 0, fmt.Errorf("the lead exited at once, with status %d:\n%s", last.Ending.Code, last.Ending.Output)
	case last.Ending == nil:
		o.remark("team %s goes on; 'ciurma attach --team %[1]s' returns to it", c.Team.Name)
		return 0, nil
	}
	last.Ending.print(o, true)
	return last.Ending.Code, nil
}

// accompany stays with the team for as long as the options say, and returns the last news of it.
func (c *charter) accompany(ctx context.Context, dir *rundir.Claim, o Options) (bulletin, error) {
	backend, news, err := c.openSession(ctx, dir)
	if err != nil {
		return bulletin{}, err
	}
	last, err := c.await(ctx, news)
	switch {
	case err != nil || !last.Up || o.Detach:
		return last, err
	case o.Terminal:
		err = attach(context.WithoutCancel(ctx), backend)
		if supervised, _ := c.Team.Supervised(); supervised {
			return last, err
		}
	}
	return c.await(ctx, news)
}

// await returns the next bulletin. If the person gives up first, it ends the team.
func (c *charter) await(ctx context.Context, news <-chan bulletin) (bulletin, error) {
	defer context.AfterFunc(ctx, func() {
		_, _ = Stop(context.WithoutCancel(ctx), team.Actor{Team: c.Team, Name: team.User, Person: true}, c.Env, false)
	})()
	b, ok := <-news
	if !ok {
		return b, fmt.Errorf("the lead process of team %s was killed: 'ciurma resume --team %[1]s' brings it back", c.Team.Name)
	}
	return b, nil
}

// openSession starts the lead process, and returns once that has called back.
func (c *charter) openSession(ctx context.Context, dir *rundir.Claim) (*tmux.Backend, <-chan bulletin, error) {
	exe, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	c.Starter = dir.Socket()
	if err := publish(dir.File("charter"), c); err != nil {
		return nil, nil, err
	}
	called, news := make(chan struct{}), make(chan bulletin, 2)
	go wire.Serve(dir.Listener, func(_ none, conn *wire.Conn) {
		close(called)
		defer close(news)
		for b := (bulletin{}); conn.Receive(&b) == nil; b = (bulletin{}) {
			news <- b
		}
	})
	cols, rows, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || cols == 0 {
		cols, rows = 200, 50 // tmux fits it to whoever attaches
	}
	backend, err := tmux.OpenSession(ctx, c.Env, c.Team.Name, c.Meta.SessionID, []string{exe, "lead", dir.File("charter")}, cols, rows)
	if err != nil {
		return nil, nil, err
	}
	select {
	case <-called:
		return backend, news, nil
	case <-time.After(linkPatience):
		return nil, nil, errors.New("tmux opened a session, but the lead process did not start in it: run 'ciurma doctor'")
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
