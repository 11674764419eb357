package startup

// This file refuses what a crew's file may not ask for. Above all that is
// bypass, which only a flag of the user's can ask for.

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"ciurma/internal/agentflags"
	"ciurma/internal/crew"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/internal/typed"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/drivers"
	"ciurma/supervisor/internal/lead"
)

const onlyByFlag = "a crew cannot ask for bypass: take that out, and give --permission-mode bypassPermissions on the command line if you want it"

// checkLead checks what the file says of the lead, whether or not flags win over it.
func checkLead(o Options, c *crew.Crew) error {
	own := c.Lead
	own.Agent = agentNamed(own.Agent)
	if _, err := drivers.Named(own.Agent); err != nil && own.Agent != "" {
		return c.Errorf(own.Lines["agent"], "%v", err)
	}
	if err := checkMode(own.PermissionMode); err != nil {
		return c.Errorf(own.Lines["permissionMode"], "%v", err)
	}
	given, err := checkArgs(ownDriver(o, *own), own.Args, o.Dir)
	if err == nil && given.Prompt != "" {
		err = fmt.Errorf("%.40q is not a flag: the lead's prompt is the body of the file", given.Prompt)
	}
	if err != nil {
		return c.Errorf(own.Lines["args"], "%v", err)
	}
	return nil
}

// checkLeadRuns names the line of the file, if that is why the lead's agent could not run.
func checkLeadRuns(o Options, c *crew.Crew, driver agent.Driver) error {
	own, traits := c.Lead, driver.Traits()
	if _, err := traits.Locate(o.Env); err != nil {
		if own.Agent == traits.Name {
			return c.Errorf(own.Lines["agent"], "%v", err)
		}
		return err
	}
	member := team.Member{Name: team.Lead, Agent: traits.Name, Dir: o.Dir, Options: team.Options{Model: own.Model, Args: own.Args}}
	if _, err := driver.Check(agent.Spec{Member: member, Env: o.Env}); err != nil && (own.Model != "" || own.Args != nil) {
		return c.Errorf(own.Line, "%v", err)
	}
	return nil
}

// checkMember settles a member's agent, and checks its mode and its flags.
func checkMember(c lead.Config, m *crew.Member) error {
	driver, err := memberDriver(c, *m)
	if err != nil {
		return c.Crew.Errorf(cmp.Or(m.Lines["agent"], m.Line), "%s: %v", m.Name, err)
	}
	m.Agent = driver.Traits().Name
	if err := checkMode(m.PermissionMode); err != nil {
		return c.Crew.Errorf(m.Lines["permissionMode"], "%s: %v", m.Name, err)
	}
	if _, err := checkArgs(driver, m.Args, c.Meta.Dir); err != nil {
		return c.Crew.Errorf(m.Lines["args"], "%s: %v", m.Name, err)
	}
	return nil
}

// memberDriver gives a member that names no agent the lead's. Under a lead that
// is a plain program, one that has no command line gets the first CLI on PATH.
func memberDriver(c lead.Config, m crew.Member) (agent.Driver, error) {
	hasCommand := len(m.Args) > 0 && !agentflags.IsFlag(m.Args[0])
	if m.Agent != "" || c.Lead.Kind != team.Command || hasCommand {
		return drivers.Named(cmp.Or(agentNamed(m.Agent), c.Lead.Agent))
	}
	driver := drivers.Installed(c.Env)
	if driver.Traits().Kind != team.Model {
		return nil, errors.New("it needs an agent CLI, and none is on PATH: 'ciurma doctor' says how to install one, or give it 'agent: worker'")
	}
	return driver, nil
}

func checkMode(name string) error {
	mode, err := team.ParseMode(name)
	if mode == team.ModeBypass {
		return errors.New(onlyByFlag)
	}
	return err
}

// checkArgs reads agent flags, and refuses any that leads to bypass.
func checkArgs(driver agent.Driver, args []string, dir string) (drivers.Given, error) {
	given, err := drivers.Parse(driver, args, "", dir)
	if err != nil {
		return given, err
	}
	table, _ := agentflags.For(driver.Traits().Name)
	for _, use := range agentflags.Of(table.Agent, args).Within(dir) {
		asks, err := asksForBypass(use, table.Bypass)
		if asks {
			err = fmt.Errorf("%s: %s", use.Name(), onlyByFlag)
		}
		if err != nil {
			return given, err
		}
	}
	return given, checkMode(string(given.Mode))
}

// asksForBypass looks at a flag, and for the agent's word for bypass in what the flag sets.
func asksForBypass(use agentflags.Use, word string) (bool, error) {
	for _, value := range use.Values {
		set, err := decodeValue(use, value)
		if err != nil || hasWord(set, word) {
			return err == nil, err
		}
	}
	return use.Bypass, nil
}

// decodeValue returns what a flag's value sets, as the agent will read it, or nil if it sets no permissions.
func decodeValue(use agentflags.Use, value string) (set any, err error) {
	switch {
	case use.Except != "":
		return value, nil
	case use.Value == agentflags.Setting:
		_, value, _ = strings.Cut(value, "=")
		if toml.Unmarshal([]byte("value="+value), &set) != nil {
			set = strings.Trim(value, " \t\n\"'") // what is not TOML is a plain text
		}
	case use.Value == agentflags.Config:
		var config []byte
		if config, err = settings.ReadConfig(use.Name(), value); config != nil {
			err = json.Unmarshal(config, &set)
		}
	}
	return set, err
}

// hasWord reports whether any text in a decoded document is the word, or names the built-in profile of that name.
func hasWord(document any, word string) bool {
	switch v := document.(type) {
	case string:
		return typed.Choice(strings.TrimPrefix(v, ":"), word) == word
	case map[string]any:
		return hasWord(slices.Collect(maps.Values(v)), word)
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return hasWord(item, word) })
	}
	return false
}
