package opencode

import "ciurma/internal/team"

// The permissions that the driver has to name.
const (
	editing   = "edit"
	shell     = "bash"
	teamTools = teamPrefix + "*"

	// outside is the permission to reach another folder. It is asked before the tool's own, which may not be asked at all.
	outside = "external_directory"
)

// modeLimits are the limits that make OpenCode no wider than a mode, given the
// names of the user's MCP servers. The empty mode leaves it as they set it up.
//
// What is then still asked is refused in dontAsk, and granted in bypass.
func modeLimits(mode team.Mode, servers []string) (limits []limit) {
	switch mode {
	case "", team.ModeBypass:
		return nil
	case team.ModePlan:
		limits = append(limits, limit{editing, deny, true}) // but for its plan files
	case team.ModeAcceptEdits, team.ModeAuto:
	default:
		limits = append(limits, limit{editing, ask, true})
	}
	for _, name := range []string{shell, "webfetch", "websearch", outside} {
		limits = append(limits, limit{name, ask, true})
	}
	for _, server := range servers {
		limits = append(limits, limit{serverTools(server), ask, true})
	}
	return limits
}

// modeOf returns the widest mode that allows no more than an agent does. Its
// rules are the user's own, and granted is the mode that ciurma holds it to.
func modeOf(p profile, granted team.Mode) team.Mode {
	own := team.ModeAcceptEdits
	edits := p.Permission.about(editing)
	switch {
	case p.Name == planAgent:
		return team.ModePlan
	case granted == team.ModeBypass: // deny rules hold in every agent's bypass
		return granted
	case edits.has(deny) || edits.has(ask):
		own = team.ModeManual
	}
	if granted != "" && own.WiderThan(granted) {
		return granted
	}
	return own
}

// workingMode is the mode of a member when it is not planning. The user can
// switch agents in the pane, but not rules, so it follows from the first mode.
func workingMode(first, last team.Mode) team.Mode {
	switch {
	case first != team.ModePlan:
		return first
	case last == team.ModeAcceptEdits:
		return last
	}
	return team.ModeManual
}
