package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/google/uuid"

	"ciurma/internal/poll"
	"ciurma/internal/proc"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/drivers"
	"ciurma/supervisor/internal/startup"
	"ciurma/supervisor/internal/terminals"
)

// idleLead lasts for as long as the process that it is given, so that a doctor that is killed takes its team along.
const idleLead = `while kill -0 "$0" 2>/dev/null; do sleep 1; done`

// A liveTeam is a real team that exists only to be checked.
type liveTeam struct {
	team.Team
	options startup.Options
}

func newLiveTeam(o startup.Options) *liveTeam {
	return &liveTeam{team.Team{Root: o.Root, Name: "doctor-" + uuid.NewString()[:8]}, o}
}

func (t *liveTeam) user() team.Actor {
	return team.Actor{Team: t.Team, Name: team.User, Person: true, Env: t.options.Env}
}

// run calls use while the team is up, and returns once it has ended.
func (t *liveTeam) run(ctx context.Context, where terminals.Choice, use func(context.Context) error) error {
	o := t.options
	o.Team, o.Agent = t.Name, drivers.Command.Traits().Name
	o.Words = []string{"/bin/sh", "-c", idleLead, strconv.Itoa(os.Getpid())}

	finished := errors.New("the checks have finished")
	ctx, end := context.WithCancelCause(ctx)
	ended := make(chan error)
	go func() {
		err := startup.StartAside(ctx, o, where)
		end(errors.New("the test team ended too soon"))
		ended <- err
	}()
	err := poll.Until(ctx, 20*time.Millisecond, t.up)
	if err == nil {
		err = use(ctx)
	}
	end(finished)
	if failure := <-ended; failure != nil && !errors.Is(failure, finished) {
		return failure
	}
	return err
}

func (t *liveTeam) up() bool {
	lead, _ := t.Member(team.Lead) // at first there is no team
	return lead.Phase == team.PhaseRunning && control.Serving(t.Team)
}

func (t *liveTeam) spawn(ctx context.Context, name string, argv []string) (panes.Pane, error) {
	spawned, err := control.Spawn.Call(ctx, t.user(), control.SpawnRequest{Name: name, Agent: drivers.Command.Traits().Name, Words: argv})
	return panes.Pane{ID: spawned.Pane, Name: name}, err
}

func (t *liveTeam) focus(ctx context.Context, pane panes.Pane) error {
	_, err := control.Focus.Call(ctx, t.user(), pane.Name)
	return err
}

// list finds the teammates' panes as another process would, which knows only the team's files.
func (t *liveTeam) list(ctx context.Context) ([]panes.Pane, error) {
	meta, err := t.Meta()
	members, damage := t.OwnMembers()
	backend := terminals.Reach(t.options.Env, meta.Place)
	if err = errors.Join(err, damage); err != nil || backend == nil {
		return nil, err
	}
	terminals.Adopt(backend, members)
	return backend.List(ctx)
}

// remove erases a team that has ended, and says what it left.
func (t *liveTeam) remove(ctx context.Context) error {
	meta, err := t.Meta()
	switch {
	case errors.Is(err, team.ErrNoTeam):
		return nil
	case err != nil:
		return fmt.Errorf("remove team %s: %w", t.Name, err)
	case !meta.Ended():
		return fmt.Errorf("team %s has not ended: run 'ciurma stop --team %[1]s'", t.Name)
	}
	members, _ := t.OwnMembers() // list reports any damage
	left, err := t.list(ctx)
	for _, pane := range left {
		err = errors.Join(err, fmt.Errorf("pane %s is still open: close it", pane.ID))
	}
	for _, m := range members {
		if pids := (proc.Family{Mark: team.SpawnMark(m.Spawn)}).PIDs(); len(pids) > 0 {
			err = errors.Join(err, fmt.Errorf("processes %v of %s are still running: end them", pids, m.Name))
		}
	}
	return errors.Join(err, t.Erase())
}
