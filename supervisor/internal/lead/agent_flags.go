package lead

// This file is what becomes of the flags after --: which of the lead's a
// teammate gets, and what a launch is given for the files that they name.

import (
	"slices"

	"ciurma/internal/agentflags"
	"ciurma/internal/settings"
	"ciurma/internal/team"
)

// inherited returns a teammate's own options on top of what it gets of the lead's.
func inherited(lead team.Member, agent string, own team.Options) team.Options {
	lead = lead.AsSpawned()
	o := lead.Options
	o.Model, o.Effort, o.Mode, o.Args = "", "", "", nil
	if agent == lead.Agent {
		o.Args = lead.Flags().Inherited(agentflags.Of(agent, own.Args)).Args()
	}
	return o.With(own)
}

// lostGuards names the restricting flags that a member's CLI does not have, since
// they were for another: the lead's, and after a hand-over its own.
func (s *supervisor) lostGuards(p spawnPlan) (guards []string) {
	lead, own := s.Lead.AsSpawned(), p.AsSpawned()
	if p.Kind == team.Model && p.Agent != lead.Agent {
		guards = lead.Flags().Guards()
	}
	if p.Agent == own.Agent {
		return guards
	}
	if own.Options.Settings != lead.Options.Settings {
		guards = append(guards, "--settings")
	}
	for _, guard := range own.Flags().Guards() {
		if !slices.Contains(guards, guard) {
			guards = append(guards, guard)
		}
	}
	return guards
}

// fixedOptions returns the options to launch a member with, which have JSON in
// place of each file of settings, servers or roles.
func (s *supervisor) fixedOptions(m team.Member) (o team.Options, err error) {
	o = m.Options
	if o.Settings, err = s.fixedConfig(m, "--settings", o.Settings); err != nil {
		return o, err
	}
	if lead := s.Lead.Options.Settings; m.Options.Settings != lead && o.Settings != "" {
		if o.LeadSettings, err = s.fixedConfig(m, "--settings", lead); err != nil {
			return o, err
		}
	}
	line := m.Flags().Within(s.Meta.Dir)
	for _, use := range line {
		if use.Value != agentflags.Config {
			continue
		}
		for i, value := range use.Values {
			if use.Values[i], err = s.fixedConfig(m, use.Name(), value); err != nil {
				return o, err
			}
		}
	}
	if _, isCLI := agentflags.For(m.Agent); isCLI {
		o.Args = line.Args()
	}
	return o, nil
}

// A configFile is a file as it was when the user named it: for one spawn, or with no spawn for the whole team.
type configFile struct{ spawn, path string }

// fixedConfig returns a flag's value as the JSON that it was when first used,
// so that an agent's edit of that file gives no later launch a command or a right.
func (s *supervisor) fixedConfig(m team.Member, flag, value string) (string, error) {
	file := configFile{path: value}
	if value != s.Lead.Options.Settings && !slices.Contains(s.Lead.AsSpawned().Flags().Within(s.Meta.Dir).Values(flag), value) {
		file.spawn = m.Spawn
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.configs[file]; !known {
		content, err := settings.ReadConfig(flag, value)
		if err != nil {
			return "", err
		}
		s.configs[file] = string(content)
	}
	return s.configs[file], nil
}
