// Package doctor checks a machine and a folder for whatever would get in a
// team's way, and gives the fix for each finding.
package doctor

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
	"ciurma/internal/proc"
	"ciurma/internal/roles"
	"ciurma/internal/rundir"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/cleanup"
	"ciurma/supervisor/internal/drivers"
	"ciurma/supervisor/internal/lead"
	"ciurma/supervisor/internal/startup"
	"ciurma/supervisor/internal/terminals"
)

// A Level says how much a finding matters.
type Level string

// The levels.
const (
	OK   Level = "ok"
	Warn Level = "warn" // some feature will not work
	Fail Level = "fail" // no team will work, or keep its promises
	Skip Level = "skip" // it could not be checked
)

// A Finding is the outcome of one check. Unless it is OK, its detail has the fix or the reason.
type Finding struct {
	Level   Level  `json:"level"`
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
}

type checker struct {
	startup.Options
	ctx      context.Context
	findings []Finding
}

func (c *checker) add(level Level, subject, format string, args ...any) {
	c.findings = append(c.findings, Finding{level, subject, fmt.Sprintf(format, args...)})
}

// Check makes every check that needs no team.
func Check(ctx context.Context, o startup.Options) []Finding {
	c := &checker{Options: o, ctx: ctx}
	c.terminals()
	c.git()
	c.root()
	config := c.settings()
	for _, driver := range drivers.All() {
		c.agent(driver, config)
	}
	c.stalls()
	c.leftovers()
	return c.findings
}

func (c *checker) terminals() {
	for _, report := range terminals.Check(c.ctx, c.Env) {
		if report.OK != "" {
			c.add(OK, report.Program, "%s", report.OK)
		}
		for _, problem := range report.Problems {
			c.add(Warn, report.Program, "%s", problem)
		}
	}
}

// version returns the first line that a program prints for --version.
func (c *checker) version(path string) (string, error) {
	ctx, cancel := context.WithTimeout(c.ctx, 20*time.Second)
	defer cancel()
	output := job.Tail{Limit: 1000}
	cmd := job.Command(ctx, c.Dir, path, "--version")
	cmd.Env, cmd.Stdout = c.Env, &output
	err := job.Run(ctx, cmd)
	line, _, _ := strings.Cut(output.String(), "\n")
	return line, err
}

func (c *checker) git() {
	var major, minor int
	path, err := environ.LookPath(c.Env, c.Dir, "git")
	if err == nil {
		line, _ := c.version(path)
		_, err = fmt.Sscanf(line, "git version %d.%d", &major, &minor)
	} else if !errors.Is(err, environ.ErrNotOnPath) {
		c.add(Warn, "git", "%v", err)
		return
	}
	if err != nil || major < 2 || major == 2 && minor < 38 {
		c.add(Warn, "git", "worktrees need git 2.38 or later: install it with your package manager")
		return
	}
	c.add(OK, "git", "%d.%d", major, minor)
}

func (c *checker) root() {
	dir := c.Root
	for _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist); _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	if probe, err := os.MkdirTemp(dir, ".ciurma-doctor-"); err != nil {
		c.add(Fail, "root", "%v: make %s a folder that you can write, or set %s to one", err, c.Root, team.EnvHome)
	} else {
		_ = os.Remove(probe)
		c.add(OK, "root", "%s", c.Root)
	}
	if proc.MountedNoExec(dir) {
		c.add(Warn, "root", "%s is on a disk that is mounted noexec, so a team cannot keep its own copy of ciurma: leave the installed one in place while a team runs, or set %s to a folder on another disk", c.Root, team.EnvHome)
	}
	if run, err := rundir.Open(); err != nil {
		c.add(Fail, "sockets", "%v", err)
	} else {
		run.Close()
	}
}

func (c *checker) settings() settings.Settings {
	config, err := settings.Load(settings.Sources{Root: c.Root, Dir: c.Dir, Env: c.Env}, lead.SettingChecks()...)
	if err != nil {
		c.add(Fail, "settings", "%v: mend that file", err)
		return config
	}
	problems := slices.Concat(config.Warnings, roles.Load(config, nil).Warnings)
	if len(config.LeftOut) > 0 {
		problems = append(problems, "this folder is not trusted, so its "+strings.Join(config.LeftOut, ", ")+" are left out: run 'ciurma trust'")
	}
	for _, problem := range problems {
		c.add(Warn, "settings", "%s", problem)
	}
	if len(problems) == 0 {
		c.add(OK, "settings", "all readable")
	}
	return config
}

func (c *checker) agent(driver agent.Driver, config settings.Settings) {
	traits := driver.Traits()
	path, err := traits.Locate(c.Env)
	if errors.Is(err, environ.ErrNotOnPath) {
		c.add(Warn, traits.Name, "not on PATH; to use it: %s", traits.Install)
	} else if err != nil {
		c.add(Warn, traits.Name, "%v", err)
	}
	if path == "" {
		return
	}
	version, err := c.version(path)
	switch place, known := traits.Tested.Compare(version); {
	case err != nil:
		c.add(Warn, traits.Name, "%s --version failed (%v); reinstall it: %s", path, err, traits.Install)
	case !known:
		c.add(Warn, traits.Name, "%q names no version, and the tested range is %s: try it with 'ciurma doctor --live --agent %s'", version, traits.Tested, traits.Name)
	case place < 0:
		c.add(Warn, traits.Name, "%s is older than the tested range, %s; to update it: %s", version, traits.Tested, traits.Install)
	case place > 0:
		c.add(Warn, traits.Name, "%s is newer than the tested range, %s: try it with 'ciurma doctor --live --agent %s'", version, traits.Tested, traits.Name)
	default:
		c.add(OK, traits.Name, "%s", version)
	}
	m := team.Member{Name: team.Lead, Agent: traits.Name, Dir: c.Dir}
	remarks, err := drivers.Check(driver, agent.Spec{Member: m, Policy: drivers.Policy(config, m), Env: c.Env})
	if err != nil {
		c.add(Warn, traits.Name, "%v", err)
	}
	for _, remark := range remarks {
		c.add(Warn, traits.Name, "%s", remark)
	}
}

// stalls names each process that holds up a team.
func (c *checker) stalls() {
	teams, _ := team.List(c.Root) // leftovers reports what cannot be read
	for _, s := range teams {
		for _, stall := range s.Team.Stalls() {
			c.add(Warn, "locks", "team %s is held up, since %s: resume that process (kill -CONT) or end it, or run 'ciurma stop --force --team %[1]s'", s.Name, stall)
		}
	}
}

func (c *checker) leftovers() {
	found, err := cleanup.Clean(c.ctx, cleanup.Options{Root: c.Root, Env: c.Env, DryRun: true})
	switch {
	case err != nil:
		c.add(Fail, "leftovers", "%v", err)
	case len(found) == 0:
		c.add(OK, "leftovers", "none")
	}
	for _, l := range found {
		c.add(Warn, "leftovers", "%s: %s: run 'ciurma clean'", l.Team, l.What)
	}
}
