package opencode

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ciurma/internal/environ"
	"ciurma/internal/statefile"
	"ciurma/internal/team"
)

const (
	// configVariable holds the highest layer of OpenCode's configuration.
	configVariable = "OPENCODE_CONFIG_CONTENT"
	// userConfigVariable keeps the user's own value of it, for the shell tool.
	userConfigVariable = "CIURMA_OPENCODE_CONFIG"

	// teamServer is the MCP server of the team tools, and teamPrefix begins OpenCode's names for them.
	teamServer = "team"
	teamPrefix = teamServer + "_"

	// toolTimeout outlasts a spawn that waits for the user.
	toolTimeout = 24 * time.Hour
)

// userConfig returns what the user has in configVariable.
func userConfig(env []string) (*object, error) {
	var config object
	if err := json.Unmarshal([]byte(cmp.Or(environ.Get(env, configVariable), "{}")), &config); err != nil {
		return nil, team.Refusef("ciurma adds to $%s, so it must be plain JSON with no comments: %v", configVariable, err)
	}
	return &config, nil
}

// configure returns the user's own layer with the member's needs added.
func (l *launch) configure() (*object, error) {
	config, err := userConfig(l.spec.Env)
	if err != nil {
		return nil, err
	}
	for _, add := range []func(*object) error{l.addServers, l.addInstructions, l.addShell, l.addRules, l.reserveLeadTools} {
		if err := add(config); err != nil {
			return nil, err
		}
	}
	if v := l.firstSelection; v.Model != (model{}) && (l.spec.Member.Options.Model != "" || v.Variant != "") {
		for _, name := range []string{v.Agent, l.workAgent} {
			config.child("agent").child(name).set("model", v.Model.String())
			config.child("agent").child(name).set("variant", v.Variant)
		}
	}
	return config, nil
}

func (l *launch) addServers(config *object) error {
	servers, err := roleServers(l.spec.Role, l.spec.Env)
	if err != nil {
		return err
	}
	tools := localServer([]string{l.spec.Ciurma, "mcp"}, nil)
	tools.Timeout = toolTimeout.Milliseconds()
	servers[teamServer] = tools
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		config.child("mcp").set(name, servers[name])
	}
	return nil
}

// addInstructions uses a file, since OpenCode would expand "{file:...}" in text given inline.
// Its path goes in the system prompt too, so the same text always has the same one.
func (l *launch) addInstructions(config *object) error {
	text := []byte(strings.TrimSpace(l.spec.Role.Prompt + "\n\n" + l.spec.Briefing))
	path := filepath.Join(l.spec.Shared, fmt.Sprintf("%.6x.md", sha256.Sum256(text)))
	var paths []string
	config.decode("instructions", &paths)
	config.set("instructions", append(paths, path, l.whereaboutsFile()))
	if err := os.MkdirAll(l.spec.Shared, 0o700); err != nil {
		return err
	}
	return statefile.Publish(path, text)
}

// reserveLeadTools keeps the lead's tools from its subagents. A rule could not, since one agent may be both.
// They lose the whole of the tool that can interrupt, as nothing here sees a call's arguments.
func (l *launch) reserveLeadTools(config *object) error {
	if l.spec.IsTeammate() {
		return nil
	}
	tools := slices.Clone(l.setup.config.Experimental.PrimaryTools)
	for _, name := range append(team.LeadTools(), team.SendTool) {
		tools = append(tools, teamPrefix+name)
	}
	config.child("experimental").set("primary_tools", tools)
	return nil
}

// addShell keeps the password, with which an agent could answer its own
// dialogs, from the shell tool. The wrapper has the name of the real shell,
// from which OpenCode tells how to call it.
func (l *launch) addShell(config *object) error {
	const script = `#!/bin/sh
%[1]s=$%[2]s
unset %[2]s %[3]s %[4]s
exec '%[5]s' "$@"
`
	target := realShell(l.setup.config.Shell, l.spec.Env)
	path := filepath.Join(l.spec.Scratch, filepath.Base(target))
	config.set("shell", path)
	quoted := strings.ReplaceAll(target, "'", `'\''`)
	return os.WriteFile(path, fmt.Appendf(nil, script, configVariable, userConfigVariable, userVariable, passwordVariable, quoted), 0o700)
}

// realShell returns the shell that OpenCode's tool would use.
func realShell(configured string, env []string) string {
	for _, name := range []string{configured, environ.Get(env, "SHELL"), "bash"} {
		path, err := environ.LookPath(env, "", name)
		base := filepath.Base(path)
		if err == nil && base != "fish" && base != "nu" { // OpenCode avoids these
			return path
		}
	}
	return "/bin/sh"
}

// addRules narrows every agent that can use a tool, or a subagent would be a way round.
func (l *launch) addRules(config *object) error {
	role, err := roleLimits(l.spec.Role)
	if err != nil {
		return err
	}
	for _, p := range l.setup.profiles {
		if p.Hidden && p.Mode == "primary" { // it writes titles or summaries
			continue
		}
		own := config.child("agent").child(p.Name)
		whole := action("")
		if own.decode("permission", &whole) {
			own.child("permission").set(everything, whole)
		}
		for _, f := range *l.rulesFor(p, role).layer() {
			own.child("permission").set(f.key, f.value)
		}
	}
	return nil
}

// rulesFor returns the rules to put after an agent's own.
func (l *launch) rulesFor(p profile, role toolLimits) ruleset {
	mode := l.mode
	if p.Name == planAgent && mode != "" {
		mode = team.ModePlan
	}
	return append(role.narrow(p.Permission, modeLimits(mode, l.servers())), p.teamRules(l.spec.Policy)...)
}

// servers returns the names of the user's MCP servers and of the role's. One may be in both.
func (l *launch) servers() []string {
	return slices.Concat(slices.Sorted(maps.Keys(l.setup.config.MCP)), slices.Sorted(maps.Keys(l.spec.Role.MCPServers)))
}
