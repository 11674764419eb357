package codex

import (
	"slices"
	"strings"

	"ciurma/internal/roles"
	"ciurma/internal/team"
)

// limits are what a role's lists of Claude Code's tools leave out, in kinds that
// Codex can be held to. Codex reads files through its shell, so a role that may
// read keeps the shell, in a sandbox.
type limits struct {
	noEdits    bool
	noCommands bool
	noShell    bool // neither commands nor reading
	noWeb      bool
	someMCP    bool // not every MCP tool
}

// limitsOf refuses a role that no sandbox can hold to what it disallows.
func limitsOf(role roles.Role) (limits, error) {
	has := func(tool string) bool { return role.Lists(tool) && !role.Denies(tool) }
	hasAny := func(tools ...string) bool { return slices.ContainsFunc(tools, has) }
	l := limits{
		noEdits:    !hasAny("Edit", "MultiEdit", "Write"),
		noCommands: !has("Bash"),
		noShell:    !hasAny("Bash", "Read", "Grep", "Glob") && !listsCommands(role),
		noWeb:      !hasAny("WebSearch", "WebFetch"),
		someMCP:    limitsMCP(role),
	}
	for _, rule := range role.DisallowedTools {
		switch tool, pattern := roles.SplitRule(rule); {
		case tool == "Edit" || tool == "Write":
			l.noEdits = true
		case tool == "WebSearch" || tool == "WebFetch":
			l.noWeb = true
		case pattern != "" && slices.Contains([]string{"Bash", "Read", "Grep", "Glob"}, tool):
			return l, team.Refusef("role %s disallows %s, and Codex cannot enforce that: choose another role or agent", role.Name, rule)
		}
	}
	return l, nil
}

// listsCommands reports whether the role may run some commands, as with "Bash(git diff:*)".
func listsCommands(role roles.Role) bool {
	return !role.Denies("Bash") && slices.ContainsFunc(role.Tools, func(rule string) bool { return strings.HasPrefix(rule, "Bash(") })
}

func limitsMCP(role roles.Role) bool {
	return role.Tools != nil || slices.ContainsFunc(role.DisallowedTools, func(rule string) bool { return strings.HasPrefix(rule, roles.MCPPrefix) })
}

// narrow returns the nearest permissions that can change no more than the role may.
func (l limits) narrow(p permissions) permissions {
	switch {
	case l.noEdits:
		p.Sandbox, p.Approval, p.Reviewer = readOnly, never, userReview
	case l.noCommands && p.Sandbox != readOnly:
		p.Sandbox, p.Approval, p.Reviewer = workspaceWrite, never, userReview
	case l.noCommands: // it must be able to ask for each edit
		p.Reviewer = userReview
	}
	return p
}

// switchOff takes the tools that no sandbox covers out of a conversation's configuration.
func (l limits) switchOff(config object) {
	if l.noWeb {
		config["web_search"] = encode("disabled")
	}
	if l.noShell {
		config["features.shell_tool"], config["features.view_image"] = encode(false), encode(false)
	}
	if l.someMCP { // both bring MCP tools that the configuration does not name
		config["features.apps"], config["features.plugins"] = encode(false), encode(false)
	}
}

// differences says how the limits are kept, or nothing if there are none.
func (l limits) differences() string {
	var parts, off []string
	switch {
	case l.noEdits:
		parts = append(parts, "it runs in its read-only sandbox, and cannot ask for more")
	case l.noCommands:
		parts = append(parts, "it can change nothing outside its workspace unless you approve")
	}
	if l.noCommands && !l.noShell {
		parts = append(parts, "it reads through a shell, which runs any command inside the sandbox")
	}
	if l.noShell {
		off = append(off, "shell")
	}
	if l.noWeb {
		off = append(off, "web search")
	}
	if l.someMCP {
		off = append(off, "apps, plugins (nor their hooks) or MCP tools beyond the role's")
	}
	if off != nil {
		parts = append(parts, "it has no "+strings.Join(off, ", "))
	}
	return strings.Join(parts, "; ")
}
