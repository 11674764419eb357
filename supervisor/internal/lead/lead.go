// Package lead is the running supervisor. It alone spawns, stops and restarts
// members, offers tasks and holds the queue of approvals.
//
// Each member is a process of its own, under a runner, and is alive while that
// runner's socket is open. What an event means for a member is decided by
// package lifecycle; member_start.go and member_end.go carry it out. When the
// team ends, however it ends, no process or pane is left, and the tasks and
// history are.
package lead

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"ciurma/internal/crew"
	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/rundir"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/panes/inline"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
)

// A Config is all that a lead process needs. Everything in it has been checked.
type Config struct {
	Team     team.Team        `json:"team"`
	Meta     team.Meta        `json:"meta"`
	Lead     team.Member      `json:"lead"`
	Env      []string         `json:"env"`
	Prompt   string           `json:"prompt,omitempty"`
	Resume   bool             `json:"resume,omitempty"`
	Terminal terminals.Choice `json:"stage"`
	Allow    []string         `json:"allow,omitempty"` // the team's first rules

	// Crew has the members and tasks that a new team begins with, if it has any.
	Crew *crew.Crew `json:"crew,omitempty"`

	// Folders are those that the lead may spawn into, besides the team's and those
	// of its --add-dir. A relative one starts at the team's. A resume has those of the start.
	Folders []string `json:"folders,omitempty"`

	// Watched says that the user may be at the lead's terminal when the lead exits.
	Watched bool `json:"watched,omitempty"`

	// Unattended says that nobody is there: see unattended.go.
	Unattended bool `json:"unattended,omitempty"`
}

// LoadSettings reads the settings that apply to the team.
func (c Config) LoadSettings() (settings.Settings, error) {
	return settings.Load(c.Lead.SettingSources(c.Team.Root, c.Env), SettingChecks()...)
}

// SettingChecks judges the settings whose values package settings does not know.
func SettingChecks() []settings.Check {
	return []settings.Check{
		{Key: "teammateMode", Valid: terminals.CheckMode},
		{Key: "boardKey", Valid: inline.CheckKey},
		{Key: "permissions.defaultMode", Valid: func(name string) error {
			_, err := team.ParseMode(name)
			return err
		}},
	}
}

// An Ending is what the user is told when a team has ended.
type Ending struct {
	Code    int      `json:"code"`             // the lead's exit code
	Output  string   `json:"output,omitempty"` // the lead's last, if it is a plain program or failed
	Summary []string `json:"summary"`

	Verdict team.Verdict `json:"verdict,omitzero"` // on an unattended run
}

// Run makes this process the team's supervisor, from the team's start to its
// end. With terminal, the lead is shown on standard input and output. Run calls
// up once the lead is.
func Run(parent context.Context, c Config, terminal bool, up func()) (Ending, error) {
	ctx, stop := signal.NotifyContext(parent, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGINT)
	s := newSupervisor(ctx, c)
	defer s.drainConsole(parent) // last, when nothing is held and a signal ends the process
	defer stop()
	defer s.quit()

	var err error
	if s.lock, err = control.TakeOver(ctx, s.Team); err != nil {
		return Ending{}, err
	}
	defer func() { s.lock.Release() }() // the watcher may have replaced it
	dir, err := rundir.Open()
	if err != nil {
		return Ending{}, err
	}
	defer dir.Close()
	rundir.Prune() // every command has to look past the folders of killed processes
	s.runners = processes{dir: dir.Dir, executable: s.executable()}
	s.board.dir = dir.Dir
	if err := s.loadSettings(); err != nil {
		return Ending{}, err
	}
	console, err := s.takeTerminal(terminal)
	if err != nil {
		return Ending{}, err
	}
	if terminal && terminals.ShowsTitles(s.panes) {
		defer runner.GuardTitle(os.Stdout)()
	}
	defer func() { diag.Ignore("give the terminal back", console.Shut()) }()
	if err := s.openTeam(); err != nil {
		return Ending{}, errors.Join(err, s.panes.Release(context.WithoutCancel(ctx)))
	}
	server := newServer(s)
	defer server.listen(dir)()
	defer server.awaitReplies()
	end, err := s.run(watchFiles(s.ctx, s.Team), up)
	return end, errors.Join(s.leadFailure(end), err)
}

// leadFailure says why the lead, or its crew, did not start, if no exit status of its agent's says so.
func (s *supervisor) leadFailure(end Ending) (err error) {
	if s.crewErr != nil {
		return s.crewErr
	}
	lead := s.leadMember()
	lead.do(func() {
		if end.Code != 0 && !lead.cameUp && !lead.exit.Ran && !lead.exit.Wanted {
			err = fmt.Errorf("the lead did not start: %s", lead.exit.Cause)
		}
	})
	return err
}

// takeTerminal sets up the lead's terminal and the place for its teammates.
func (s *supervisor) takeTerminal(terminal bool) (*inline.Console, error) {
	// In a session of our own, only this process's variables describe the pane.
	env := environ.With(s.Env, environ.Only(os.Environ(), terminals.Variables()...)...)
	s.board.env = env
	options := inline.Options{Env: env, Team: s.Team.Name, Tag: s.Meta.SessionID, Lead: team.Lead, Key: s.settings.BoardKey, OnKey: s.boardKeyOnConsole}
	if terminal {
		options.In, options.Out, options.OnHangUp = os.Stdin, os.Stdout, s.quit
	}
	console, err := inline.New(options)
	if err != nil {
		return nil, err
	}
	s.console = console
	if s.panes, err = s.Terminal.Open(context.WithoutCancel(s.ctx), env, console); err != nil {
		return nil, errors.Join(err, console.Shut())
	}
	return console, nil
}
