// Package supervisor is the lead process of a team, and the way to reach it.
//
// The supervisor alone spawns, stops and restarts members, offers tasks and
// holds the queue of approvals. Each member is a process of its own, under a
// runner; the supervisor knows that one is alive by its open socket. When the
// team ends, however it ends, no process or pane is left, and the tasks and
// history are.
package supervisor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"ciurma/internal/environ"
	"ciurma/internal/roles"
	"ciurma/internal/rundir"
	"ciurma/internal/settings"
	"ciurma/internal/statefile"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/panes/inline"
	"ciurma/supervisor/internal/approvals"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/wire"
)

type supervisor struct {
	*startConfig
	ctx  context.Context // ends when the team must
	quit context.CancelFunc

	// These are fixed at the start, so that no agent's edit of a file becomes a command.
	config   settings.Settings
	roles    roles.Catalog
	agentEnv []string // the lead's environment, with the settings' on top

	lock      *statefile.Held
	dir       *rundir.Claim
	console   *inline.Console // the lead's terminal
	panes     panes.Backend   // the teammates'
	approvals approvals.Queue

	viewed atomic.Pointer[string] // the member last shown on the lead's terminal

	mu           sync.Mutex
	members      map[string]*member
	flagSettings map[string]string // see fixedSettings

	leadDown chan struct{} // receives when the lead's agent has gone
	hurry    atomic.Bool   // the team ends with KILL
	ended    chan struct{} // closed once ending is set
	ending   ending
	replying sync.RWMutex // held for reading by each op, so that its reply goes out before the process exits
}

// lead runs a team from its start to its end. It calls up once the lead is.
func lead(ctx context.Context, c *startConfig, terminal bool, up func()) (ending, error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	s := &supervisor{startConfig: c, members: map[string]*member{}, leadDown: make(chan struct{}, 1), ended: make(chan struct{})}
	s.ctx, s.quit = context.WithCancel(ctx)
	defer s.quit()
	s.approvals.Added, s.approvals.Removed = s.announce, s.Team.Changed

	var err error
	if s.lock, err = takeCharge(ctx, s.Team); err != nil {
		return ending{}, err
	}
	defer func() { s.lock.Release() }()
	if s.dir, err = rundir.Open(); err != nil {
		return ending{}, err
	}
	defer s.dir.Close()
	rundir.Prune() // every command has to look past the folders of killed processes
	if err := s.configure(); err != nil {
		return ending{}, err
	}
	if err := s.takeTerminal(terminal); err != nil {
		return ending{}, err
	}
	defer func() { _ = s.console.Shut() }() // nothing more can be done for a terminal that refuses
	if err := s.establish(); err != nil {
		return ending{}, errors.Join(err, s.panes.Release(context.WithoutCancel(ctx)))
	}
	go wire.Serve(s.dir.Listener, s.serve)

	var watching sync.WaitGroup
	watching.Go(s.watch)
	if s.launchAll() {
		up()
		s.attendLead()
	}
	s.quit()
	watching.Wait()
	err = s.stopAll()
	close(s.ended)
	s.replying.Lock()
	return s.ending, err
}

func (s *supervisor) configure() (err error) {
	if s.config, err = s.settings(); err != nil {
		return err
	}
	s.flagSettings = map[string]string{}
	s.roles = roles.Load(s.config, s.Lead.Options.AddDirs)
	s.agentEnv = s.Env
	for _, name := range slices.Sorted(maps.Keys(s.config.Env)) {
		s.agentEnv = environ.With(s.agentEnv, name+"="+s.config.Env[name])
	}
	return nil
}

// takeTerminal sets up the lead's terminal and the place for its teammates.
func (s *supervisor) takeTerminal(terminal bool) (err error) {
	// In a session of our own, only this process's variables describe the pane.
	env := environ.With(s.Env, environ.Only(os.Environ(), runner.TerminalVariables...)...)
	options := inline.Options{Env: env, Team: s.Team.Name, Tag: s.Meta.SessionID, Key: s.config.BoardKey, OnKey: func() { s.showBoard(env) }}
	if terminal {
		options.In, options.Out, options.OnHangUp = os.Stdin, os.Stdout, s.quit
	}
	if s.console, err = inline.New(options); err != nil {
		return err
	}
	s.panes = s.console
	if m, ok := multiplexers[s.Stage.Backend]; ok {
		if s.panes, err = m.here(context.WithoutCancel(s.ctx), env, s.Team.Name, s.Meta.SessionID); err != nil {
			return errors.Join(err, s.console.Shut())
		}
	}
	return nil
}

// establish makes the team's files, or opens them again.
func (s *supervisor) establish() error {
	s.Meta.Approved = nil // what the user allowed went with the last lead process
	s.Meta.Supervisor, s.Meta.StartedAt, s.Meta.Place, s.Meta.Hooks = os.Getpid(), time.Now(), s.panes.Place(), s.config.Hooks
	open, verb := s.Team.Create, "started"
	if s.Resume {
		open, verb = s.Team.Reopen, "resumed"
	}
	if err := open(s.Meta); err != nil {
		return err
	}
	s.Meta.EndedAt = time.Time{}
	s.Team.Log(team.EventTeam, "", "team %s %s in %s", s.Team.Name, verb, s.Meta.Dir)
	if err := pinExecutable(s.executable()); err != nil {
		return errors.Join(fmt.Errorf("keep a copy of ciurma for the team: %w", err), s.Team.End())
	}
	return s.loadMembers()
}

// member returns the loop of the member with that name.
func (s *supervisor) member(name string) (*member, error) {
	s.mu.Lock()
	m := s.members[name]
	s.mu.Unlock()
	if m != nil {
		return m, nil
	}
	if _, err := s.Team.Member(name); err != nil {
		return nil, err
	}
	return nil, team.Refusef("%s is run by another program, not by ciurma", name)
}

func (s *supervisor) everyone() []*member {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.members))
}

// backendAt returns the backend of a member's pane, which after a resume may
// not be the one that new panes go to. It is nil if the pane went with an
// earlier lead process.
func (s *supervisor) backendAt(place panes.Place) panes.Backend {
	if here := s.panes.Place(); place.Backend == here.Backend && place.Server == here.Server {
		return s.panes
	}
	return reach(s.Env, place)
}
