package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ciurma/internal/environ"
	"ciurma/internal/hooks/job"
	"ciurma/internal/roles"
	"ciurma/internal/rundir"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/panes/iterm2"
	"ciurma/panes/tmux"
	"ciurma/supervisor/internal/agent"
)

// A Level says how much a finding matters.
type Level string

// The levels.
const (
	OK   Level = "ok"
	Warn Level = "warn" // some feature will not work
	Fail Level = "fail" // no team will
)

// A Finding is the outcome of one check. Unless it is OK, its detail has the fix.
type Finding struct {
	Level   Level  `json:"level"`
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
}

type examination struct {
	Options
	ctx      context.Context
	findings []Finding
}

func (e *examination) find(level Level, subject, format string, args ...any) {
	e.findings = append(e.findings, Finding{level, subject, fmt.Sprintf(format, args...)})
}

// Examine checks this machine and folder for whatever would get in a team's way.
func Examine(ctx context.Context, o Options) []Finding {
	e := &examination{Options: o, ctx: ctx}
	e.terminals()
	e.git()
	e.root()
	config := e.settings()
	for _, driver := range drivers {
		e.agent(driver, config)
	}
	e.leftovers()
	return e.findings
}

func (e *examination) terminals() {
	if version, err := tmux.Version(e.ctx, e.Env); err != nil {
		e.find(Warn, "tmux", "%v; without it, teammates run in-process", err)
	} else {
		e.find(OK, "tmux", "%s", version)
		for _, advice := range tmux.At(e.Env, panes.Place{}).Advice(e.ctx) {
			e.find(Warn, "tmux", "%s", advice)
		}
	}
	if !iterm2.Inside(e.Env) {
		e.find(OK, "it2", "not needed, since this terminal is not iTerm2's own")
	} else if err := iterm2.Probe(e.ctx, e.Env); err != nil {
		e.find(Warn, "it2", "%v", err)
	} else {
		e.find(OK, "it2", "iTerm2 answers")
	}
}

// version returns the first line that a program prints for --version.
func (e *examination) version(path string) (string, error) {
	ctx, cancel := context.WithTimeout(e.ctx, 20*time.Second)
	defer cancel()
	output := job.Tail{Limit: 1000}
	cmd := job.Command(ctx, e.Dir, path, "--version")
	cmd.Env, cmd.Stdout = e.Env, &output
	err := job.Run(ctx, cmd)
	line, _, _ := strings.Cut(output.String(), "\n")
	return line, err
}

func (e *examination) git() {
	var major, minor int
	path, err := environ.LookPath(e.Env, e.Dir, "git")
	if err == nil {
		line, _ := e.version(path)
		_, err = fmt.Sscanf(line, "git version %d.%d", &major, &minor)
	}
	if err != nil || major == 2 && minor < 38 {
		e.find(Warn, "git", "worktrees need git 2.38 or later: install it with your package manager")
		return
	}
	e.find(OK, "git", "%d.%d", major, minor)
}

func (e *examination) root() {
	dir := e.Root
	for _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist); _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	if probe, err := os.MkdirTemp(dir, ".ciurma-doctor-"); err != nil {
		e.find(Fail, "root", "%v: make %s a folder that you can write, or set %s to one", err, e.Root, team.EnvHome)
	} else {
		_ = os.Remove(probe)
		e.find(OK, "root", "%s", e.Root)
	}
	if run, err := rundir.Open(); err != nil {
		e.find(Fail, "sockets", "%v", err)
	} else {
		run.Close()
	}
}

func (e *examination) settings() settings.Settings {
	config, err := settings.Load(settings.Sources{Root: e.Root, Dir: e.Dir, Env: e.Env})
	if err != nil {
		e.find(Fail, "settings", "%v: mend that file", err)
		return config
	}
	problems := slices.Concat(config.Warnings, roles.Load(config, nil).Warnings)
	if len(config.LeftOut) > 0 {
		problems = append(problems, "this folder is not trusted, so its "+strings.Join(config.LeftOut, ", ")+" are left out: run 'ciurma trust'")
	}
	for _, problem := range problems {
		e.find(Warn, "settings", "%s", problem)
	}
	if len(problems) == 0 {
		e.find(OK, "settings", "all readable")
	}
	return config
}

func (e *examination) agent(driver agent.Driver, config settings.Settings) {
	traits := driver.Traits()
	path, err := traits.Locate(e.Env)
	if err != nil {
		e.find(Warn, traits.Name, "not on PATH; to use it: %s", traits.Install)
	}
	if path == "" {
		return
	}
	switch version, err := e.version(path); {
	case err != nil:
		e.find(Warn, traits.Name, "%s --version failed (%v); reinstall it: %s", path, err, traits.Install)
	case !strings.Contains(version, traits.Tested):
		e.find(Warn, traits.Name, "%s, and ciurma was tested with %s: try it with 'ciurma doctor --live --agent %s'", version, traits.Tested, traits.Name)
	default:
		e.find(OK, traits.Name, "%s", version)
	}
	remarks, _ := driver.Check(agent.Spec{Member: team.Member{Name: team.Lead, Dir: e.Dir}, Policy: policy(config), Env: e.Env})
	for _, remark := range remarks {
		e.find(Warn, traits.Name, "%s", remark)
	}
}

func (e *examination) leftovers() {
	found, err := Clean(e.ctx, CleanOptions{Root: e.Root, Env: e.Env, DryRun: true})
	switch {
	case err != nil:
		e.find(Fail, "leftovers", "%v", err)
	case len(found) == 0:
		e.find(OK, "leftovers", "none")
	}
	for _, l := range found {
		e.find(Warn, "leftovers", "%s: %s: run 'ciurma clean'", l.Team, l.What)
	}
}
