package supervisor

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"ciurma/internal/environ"
	"ciurma/internal/plain"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/panes/inline"
	"ciurma/supervisor/internal/agent"
)

// Options say how to start or resume a team.
type Options struct {
	Root string   // where teams are kept
	Team string   // a name; if empty, Start makes one and Resume takes Dir's latest
	Dir  string   // the project's folder
	Env  []string // the environment of every member

	TeammateMode string // if empty, the settings decide
	MaxTokens    *int64 // if nil, the settings decide
	Detach       bool

	// These are for Start only. Resume uses those that Start was given.
	Prompt         string
	Agent          string
	Model          string
	PermissionMode string
	Settings       string
	SettingSources []string // nil is all of them
	Words          []string

	Terminal       bool // Stdin and Stdout are a terminal with a person at it
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

func (o Options) remark(format string, args ...any) {
	fmt.Fprintln(o.Stderr, "ciurma:", plain.Text(fmt.Sprintf(format, args...)))
}

func (o Options) confirm(question string) bool {
	fmt.Fprintf(o.Stderr, "%s [y/N] ", question)
	answer, _ := bufio.NewReader(o.Stdin).ReadString('\n') // no answer is a no
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y")
}

// A startConfig is all that a lead process needs. It is drawn up, and everything
// in it checked, before anything is made.
type startConfig struct {
	Team   team.Team      `json:"team"`
	Meta   team.Meta      `json:"meta"`
	Lead   team.Member    `json:"lead"`
	Env    []string       `json:"env"`
	Prompt string         `json:"prompt,omitempty"`
	Resume bool           `json:"resume,omitempty"`
	Stage  terminalChoice `json:"stage"`

	// Watched says that the user may be at the lead's terminal when the lead exits.
	Watched bool `json:"watched,omitempty"`
	// Starter is the socket of the process that opened the lead's tmux session.
	Starter string `json:"starter,omitempty"`
}

func newCharter(ctx context.Context, o Options) (startConfig, error) {
	id := uuid.NewString()
	c := startConfig{
		Team: team.Team{Root: o.Root, Name: cmp.Or(o.Team, "session-"+id[:8])}, Prompt: o.Prompt,
		Meta: team.Meta{SessionID: id, Dir: o.Dir},
	}
	if err := team.CheckName(c.Team.Name); err != nil {
		return c, err
	}
	driver, err := leadDriver(o)
	if err != nil {
		return c, err
	}
	if c.Lead, err = newLead(o, driver); err != nil {
		return c, err
	}
	awaitHandover(ctx, c.Team)
	if err := c.Team.CheckFree(); err != nil {
		return c, err
	}
	return c, c.complete(ctx, o)
}

func leadDriver(o Options) (agent.Driver, error) {
	if o.Agent != "" {
		return driverNamed(o.Agent)
	}
	driver := installedDriver(o.Env)
	if driver.Traits().Kind == team.Command && len(o.Words) == 0 {
		o.remark("no agent CLI is on PATH, so the lead is your shell: try 'ciurma spawn w1 --agent worker' in it")
	}
	return driver, nil
}

func newLead(o Options, driver agent.Driver) (team.Member, error) {
	options, err := driver.Parse(o.Words)
	if err != nil {
		return team.Member{}, err
	}
	mode, err := team.ParseMode(o.PermissionMode)
	options = overlay(options, team.Options{Model: o.Model, Mode: mode, Settings: o.Settings, Sources: o.SettingSources})
	if s := options.Settings; s != "" && !strings.HasPrefix(strings.TrimSpace(s), "{") && !filepath.IsAbs(s) {
		options.Settings = filepath.Join(o.Dir, s) // a teammate may be in another folder
	}
	for i, dir := range options.AddDirs {
		if !filepath.IsAbs(dir) {
			options.AddDirs[i] = filepath.Join(o.Dir, dir)
		}
	}
	traits := driver.Traits()
	return team.Member{Name: team.Lead, Spawn: uuid.NewString(), Agent: traits.Name, Kind: traits.Kind, Dir: o.Dir, Options: options, JoinedAt: time.Now()}, err
}

func resumedCharter(ctx context.Context, t team.Team, o Options) (c startConfig, err error) {
	c = startConfig{Team: t, Resume: true}
	if c.Meta, err = t.Meta(); err != nil {
		return c, err
	}
	if c.Meta.External {
		return c, team.Refusef("team %s is another program's: resume it there", t.Name)
	}
	if c.Lead, err = t.Member(team.Lead); err != nil {
		return c, err
	}
	if _, err := os.Stat(c.Meta.Dir); err != nil {
		return c, fmt.Errorf("the folder of team %s is gone: %w", t.Name, err)
	}
	return c, c.complete(ctx, o)
}

// complete adds what depends on the settings and on this terminal.
func (c *startConfig) complete(ctx context.Context, o Options) error {
	c.Env = environ.Without(o.Env, team.EnvTeam, team.EnvMember, team.EnvSpawn)
	s, err := c.trustedSettings(o)
	if err != nil {
		return err
	}
	driver, err := driverNamed(c.Lead.Agent)
	if err != nil {
		return err
	}
	if mode, err := team.ParseMode(s.DefaultMode); err == nil && driver.Traits().ClaudeSettings {
		c.Lead.Options.Mode = cmp.Or(c.Lead.Options.Mode, mode)
	}
	remarks, err := checkAgent(driver, agent.Spec{Member: c.Lead, Policy: policy(s), Env: c.Env})
	if err = errors.Join(err, inline.CheckKey(s.BoardKey)); err != nil {
		return err
	}
	c.Meta.TeammateMode = cmp.Or(o.TeammateMode, c.Meta.TeammateMode)
	mode := cmp.Or(c.Meta.TeammateMode, s.TeammateMode, modeAuto)
	if c.Stage, err = chooseStage(ctx, mode, o); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if mode == modeAuto {
		remarks = append(remarks, "the team runs "+c.Stage.why)
	}
	for _, remark := range append(s.Warnings, remarks...) {
		o.remark("%s", remark)
	}
	if o.MaxTokens != nil {
		c.Meta.MaxTokens = *o.MaxTokens
	} else if !c.Resume {
		c.Meta.MaxTokens = s.MaxTokens
	}
	c.Watched = o.Terminal && !o.Detach || o.Detach && c.Lead.Kind == team.Model
	return nil
}

func (c *startConfig) settings() (settings.Settings, error) {
	return settings.Load(settings.Sources{
		Root: c.Team.Root, Dir: c.Meta.Dir, Flag: c.Lead.Options.Settings, Only: c.Lead.Options.Sources, Env: c.Env,
	})
}

// trustedSettings loads the settings, and asks about a folder that has some and is not trusted.
func (c *startConfig) trustedSettings(o Options) (settings.Settings, error) {
	s, err := c.settings()
	if err != nil || len(s.LeftOut) == 0 {
		return s, err
	}
	leftOut := strings.Join(s.LeftOut, ", ")
	if o.Terminal && !o.Detach && !settings.Declined(c.Team.Root, c.Meta.Dir) {
		o.remark("this folder brings its own %s, which can run commands as you", leftOut)
		if o.confirm("Trust " + plain.Line(c.Meta.Dir) + "?") {
			if err := settings.Trust(c.Team.Root, c.Meta.Dir); err != nil {
				return s, err
			}
			return c.settings()
		}
		if err := settings.Decline(c.Team.Root, c.Meta.Dir); err != nil {
			return s, err
		}
	}
	o.remark("this folder is not trusted, so ciurma left out its %s; 'ciurma trust' changes that", leftOut)
	return s, nil
}

func policy(s settings.Settings) agent.Policy {
	return agent.Policy{Trusted: s.Trusted, Deny: s.Deny, Inbound: s.CrossSessionInbound, HooksOff: s.DisableAllHooks}
}

// checkAgent refuses a member that could not run, or not as it is restricted.
func checkAgent(driver agent.Driver, spec agent.Spec) (remarks []string, err error) {
	if _, err := driver.Traits().Locate(spec.Env); err != nil {
		return nil, err
	}
	return driver.Check(spec)
}

// overlay returns base with whatever top sets. Lists of rules add up.
func overlay(base, top team.Options) team.Options {
	base.Model, base.Effort = cmp.Or(top.Model, base.Model), cmp.Or(top.Effort, base.Effort)
	base.Mode, base.Settings = cmp.Or(top.Mode, base.Mode), cmp.Or(top.Settings, base.Settings)
	if top.Sources != nil {
		base.Sources = top.Sources
	}
	if top.Tools != nil {
		base.Tools = top.Tools
	}
	base.AddDirs = slices.Concat(base.AddDirs, top.AddDirs)
	base.Allowed = slices.Concat(base.Allowed, top.Allowed)
	base.Disallowed = slices.Concat(base.Disallowed, top.Disallowed)
	base.Args = slices.Concat(base.Args, top.Args)
	return base
}
