package startup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"

	"ciurma/internal/agentflags"
	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/hooks/job"
	"ciurma/internal/plain"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/internal/worktree"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/drivers"
	"ciurma/supervisor/internal/lead"
	"ciurma/supervisor/internal/rules"
	"ciurma/supervisor/internal/terminals"
)

// newConfig decides and checks everything about a new team, and makes nothing.
func newConfig(ctx context.Context, o Options) (lead.Config, error) {
	id := uuid.NewString()
	c := lead.Config{
		Team: team.Team{Root: o.Root, Name: cmp.Or(o.Team, "session-"+id[:8])},
		Meta: team.Meta{SessionID: id, Dir: o.Dir},
	}
	if err := team.CheckName(c.Team.Name); err != nil {
		return c, err
	}
	o, crew, err := withCrew(o)
	if err != nil {
		return c, err
	}
	c.Crew, c.Meta.Crew = crew, keptOf(crew)
	driver, err := leadDriver(o)
	if err != nil {
		return c, err
	}
	given, err := drivers.Parse(driver, o.Words, o.Prompt, o.Dir)
	if err != nil {
		return c, err
	}
	if c.Lead, err = newLead(o, driver.Traits(), given.Options); err != nil {
		return c, err
	}
	c.Prompt, c.Meta.Prompt = given.Prompt, team.Excerpt(ownPrompt(given.Prompt, crew))
	for _, remark := range given.Remarks {
		o.remark("%s", remark)
	}
	if unknown := c.Lead.Flags().Unknown(); unknown != nil {
		o.remark("ciurma does not know %s, so the lead gets that and teammates do not", strings.Join(unknown, ", "))
	}
	control.AwaitSettled(ctx, c.Team)
	if err := c.Team.CheckFree(); err != nil {
		return c, err
	}
	o.remarkInherited(c.Team)
	if c, err = complete(ctx, c, o); err != nil || c.Crew == nil {
		return c, err
	}
	return completeCrew(ctx, c, o)
}

func leadDriver(o Options) (agent.Driver, error) {
	if o.Agent != "" {
		return drivers.Named(o.Agent)
	}
	driver := drivers.Installed(o.Env)
	switch {
	case driver.Traits().Kind != team.Command:
	case len(o.Words) == 0:
		o.remark("no agent CLI is on PATH, so the lead is your shell: try 'ciurma spawn w1 --agent worker' in it")
	case agentflags.IsFlag(o.Words[0]):
		return nil, errors.New("no agent CLI is on PATH to take the flags after --: 'ciurma doctor' says how to install one")
	}
	return driver, nil
}

func newLead(o Options, traits agent.Traits, options team.Options) (team.Member, error) {
	mode, err := team.ParseMode(o.PermissionMode)
	options = options.With(team.Options{Model: o.Model, Mode: mode, Settings: agentflags.Config.Within(o.Dir, o.Settings), Sources: o.SettingSources})
	return team.Member{Name: team.Lead, Spawn: uuid.NewString(), Agent: traits.Name, Kind: traits.Kind, Dir: o.Dir, Options: options, JoinedAt: time.Now()}, err
}

// resumedConfig is newConfig for a team that has run before.
func resumedConfig(ctx context.Context, t team.Team, o Options) (c lead.Config, err error) {
	c = lead.Config{Team: t, Resume: true, Prompt: o.Prompt}
	v, err := t.View()
	if err != nil {
		return c, err
	}
	c.Meta = v.Meta
	if o.MaxTokens != nil {
		c.Meta = v.WithCap(*o.MaxTokens)
	}
	c.Meta.RanBefore = v.RunTime()
	if c.Meta.External {
		return c, team.Refusef("team %s is another program's: resume it there", t.Name)
	}
	if c.Lead, err = t.Member(team.Lead); err != nil {
		return c, err
	}
	if _, err := os.Stat(c.Meta.Dir); err != nil {
		return c, fmt.Errorf("the folder of team %s is gone: %w", t.Name, err)
	}
	if o.Prompt != "" && c.Lead.Kind != team.Model {
		o.remark("the lead of team %s has no model, so the prompt only goes to its inbox", t.Name)
	}
	o.remarkLostOfCrew(c.Meta)
	c.Meta.Forming = false
	return complete(ctx, c, o)
}

// complete adds what depends on the settings and on this terminal.
func complete(ctx context.Context, c lead.Config, o Options) (lead.Config, error) {
	allowed, err := rules.Parse(c.Meta.Dir, o.Allow...)
	if err != nil {
		return c, err
	}
	c.Allow = rules.Names(allowed)
	c.Env = environ.Without(job.Unmarked(o.Env), team.EnvTeam, team.EnvMember, team.EnvSpawn)
	if c.Meta.Crew != nil {
		c.Env = environ.With(c.Env, c.Meta.Crew.Env...)
	}
	s, err := trustedSettings(ctx, c, o)
	if err != nil {
		return c, err
	}
	driver, err := drivers.Named(c.Lead.Agent)
	if err != nil {
		return c, err
	}
	if mode, err := team.ParseMode(s.DefaultMode); err == nil && driver.Traits().ClaudeSettings {
		c.Lead.Options.Mode = cmp.Or(c.Lead.Options.Mode, mode)
	}
	remarks, err := drivers.Check(driver, agent.Spec{Member: c.Lead, Policy: drivers.Policy(s, c.Lead), Env: c.Env})
	if err != nil {
		return c, err
	}
	c.Meta.TeammateMode = cmp.Or(o.TeammateMode, c.Meta.TeammateMode)
	mode := cmp.Or(c.Meta.TeammateMode, s.TeammateMode, terminals.Auto)
	c.Terminal, err = terminals.Choose(ctx, mode, terminals.Situation{Env: o.Env, Terminal: o.Terminal, Detach: o.Detach, Root: o.Root, Confirm: o.confirm})
	if err != nil {
		return c, cmp.Or(context.Cause(ctx), err)
	}
	diag.Log("terminal chosen", slog.String("asked", mode), slog.String("mode", c.Terminal.Mode), slog.Bool("session", c.Terminal.Session))
	if mode == terminals.Auto {
		remarks = append(remarks, "the team runs "+c.Terminal.Where)
	}
	for _, remark := range append(s.Warnings, remarks...) {
		o.remark("%s", remark)
	}
	if !c.Resume {
		c.Meta.MaxTokens = *cmp.Or(o.MaxTokens, &s.MaxTokens)
	}
	c.Meta.Branch = worktree.CurrentBranch(ctx, c.Meta.Dir)
	c.Watched = o.Terminal && !o.Detach || o.Detach && c.Lead.Kind == team.Model
	return c, nil
}

// trustedSettings loads the settings, and asks about a folder that has some and is not trusted.
func trustedSettings(ctx context.Context, c lead.Config, o Options) (settings.Settings, error) {
	s, err := c.LoadSettings()
	if err != nil || len(s.LeftOut) == 0 {
		return s, err
	}
	leftOut := strings.Join(s.LeftOut, ", ")
	if o.Terminal && !o.Detach && !settings.Declined(c.Team.Root, c.Meta.Dir) {
		if o.confirm("this folder brings its own "+leftOut+", which can run commands as you", "Trust "+plain.Line(c.Meta.Dir)+"?") {
			if err := settings.Trust(ctx, c.Team.Root, c.Meta.Dir); err != nil {
				return s, err
			}
			return c.LoadSettings()
		}
		if err := settings.Decline(ctx, c.Team.Root, c.Meta.Dir); err != nil {
			return s, err
		}
	}
	o.remark("this folder is not trusted, so ciurma left out its %s; 'ciurma trust' changes that", leftOut)
	return s, nil
}
