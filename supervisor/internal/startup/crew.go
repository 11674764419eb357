package startup

// This file lays the options of a start over those of a crew's file.

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ciurma/internal/agentflags"
	"ciurma/internal/crew"
	"ciurma/internal/plain"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/internal/typed"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/drivers"
	"ciurma/supervisor/internal/lead"
	"ciurma/supervisor/internal/rules"
)

// withCrew reads the crew that the options name, if they name one, and returns
// them as if the user had typed what it says of the lead and of the whole team.
func withCrew(o Options) (Options, *crew.Crew, error) {
	if o.Crew == "" {
		if len(o.Set) > 0 {
			return o, nil, team.UsageError("--set gives a parameter to a crew: name one with --crew")
		}
		return o, nil, nil
	}
	c, err := crew.Load(settings.Sources{Root: o.Root, Dir: o.Dir, Env: o.Env}, o.Crew, o.Set)
	if err != nil {
		return o, nil, err
	}
	for _, warning := range c.Warnings {
		o.remark("warning: %s", warning)
	}
	for _, rule := range c.Allow {
		if _, err := rules.Parse(o.Dir, rule.Text); err != nil {
			return o, nil, c.Errorf(rule.Line, "%v", err)
		}
	}
	forTeam, _ := c.Rules() // the supervisor takes the others from the crew
	o.Allow, o.MaxTokens = append(forTeam, o.Allow...), cmp.Or(o.MaxTokens, c.MaxTokens)
	o, err = withCrewLead(o, &c)
	return o, &c, err
}

// withCrewLead settles the lead's options, and leaves in c.Lead what the flags have left of it.
func withCrewLead(o Options, c *crew.Crew) (Options, error) {
	if c.Lead == nil && c.Prompt+o.Prompt+o.Agent+o.Model == "" && len(o.Words) == 0 {
		o.Agent = drivers.Command.Traits().Name // the user's shell
		return o, nil
	}
	c.Lead = cmp.Or(c.Lead, &crew.Lead{})
	own := c.Lead
	if err := checkLead(o, c); err != nil {
		return o, err
	}
	o.Agent = cmp.Or(o.Agent, own.Agent)
	driver, err := leadDriver(o)
	if err != nil {
		return o, err
	}
	traits := driver.Traits()
	if meant := ownDriver(o, *own).Traits(); meant.Name != traits.Name && (own.Model != "" || own.Args != nil) {
		o.remark("the lead is %s, so it does not get the model and the flags that the crew has for %s", traits.Name, meant.Name)
		own.Model, own.Args = "", nil
	}
	given, err := drivers.Parse(driver, o.Words, o.Prompt, o.Dir)
	if err != nil {
		return o, err
	}
	if o.Model+given.Model != "" {
		own.Model = ""
	}
	if o.PermissionMode != "" || given.Mode != "" {
		own.PermissionMode = ""
	}
	o.Agent, o.Model, o.PermissionMode = traits.Name, cmp.Or(o.Model, own.Model), cmp.Or(o.PermissionMode, own.PermissionMode)
	o.Prompt = plain.Join("\n\n", c.Prompt, given.Prompt)
	own.Args, o.Words = joinWords(traits.Name, own.Args, o.Words)
	err = checkLeadRuns(o, c, driver)
	own.Agent = traits.Name
	return o, err
}

// ownPrompt returns what the user added to the body of a crew, which may be nil, or else the whole prompt.
func ownPrompt(whole string, c *crew.Crew) string {
	if c == nil {
		return whole
	}
	return cmp.Or(strings.TrimSpace(strings.TrimPrefix(whole, c.Prompt)), whole)
}

// ownDriver returns the driver that a crew's own options for the lead are meant for.
func ownDriver(o Options, own crew.Lead) agent.Driver {
	if driver, err := drivers.Named(own.Agent); err == nil {
		return driver
	}
	if driver, err := drivers.Named(o.Agent); err == nil && driver.Traits().Kind == team.Model {
		return driver
	}
	return drivers.Installed(o.Env)
}

// joinWords returns what is left of a crew's agent flags under the user's, and both
// together. A command line is replaced as a whole.
func joinWords(agent string, own, given []string) (kept, all []string) {
	if _, isCLI := agentflags.For(agent); isCLI {
		top := agentflags.Of(agent, given)
		kept = agentflags.Of(agent, own).Under(top).Args()
		return kept, slices.Concat(kept, top.Args())
	}
	if len(given) > 0 {
		return nil, given
	}
	return own, own
}

// completeCrew checks the crew against the team's settings, says what it brings,
// and gives the team its parameters and folders.
func completeCrew(ctx context.Context, c lead.Config, o Options) (lead.Config, error) {
	for i := range c.Crew.Members {
		m := &c.Crew.Members[i]
		if err := checkMember(c, m); err != nil {
			return c, err
		}
		if m.Dir != "" && !slices.Contains(c.Folders, m.Dir) {
			c.Folders = append(c.Folders, m.Dir)
		}
	}
	remarks, err := c.CheckCrew(ctx)
	if err != nil {
		return c, err
	}
	for _, remark := range append(whatItBrings(*c.Crew), remarks...) {
		o.remark("%s", remark)
	}
	if c.Crew.Lead == nil && o.Terminal && !o.Detach {
		o.remark("the crew has no lead, so that is your shell: try 'ciurma wait' in it, and exit to end the team")
	}
	return c, nil
}

// keptOf returns what a team keeps of its crew, which may be nil.
func keptOf(c *crew.Crew) *team.Crew {
	if c == nil {
		return nil
	}
	_, forTeammates := c.Rules()
	return &team.Crew{Name: c.Name, Env: c.Env(), Rules: len(c.Allow), TeammatesOnly: forTeammates != nil}
}

// remarkLostOfCrew says what of its crew a team that is resumed does not have.
func (o Options) remarkLostOfCrew(m team.Meta) {
	if m.Crew == nil {
		return
	}
	if m.Forming {
		o.remark("the crew %s was cut short as it started, so members and tasks may be missing, and the lead never had its prompt: "+
			"for all of it, stop this team and start the crew under another name", m.Crew.Name)
	}
	if m.Crew.Rules > 0 && len(o.Allow) == 0 {
		o.remark("the rules of the crew %s ended with the team: give those that it still needs with --allow", m.Crew.Name)
	}
}

func agentNamed(name string) string { return typed.Choice(name, drivers.Names()...) }
