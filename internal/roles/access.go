package roles

import (
	"maps"
	"slices"
	"strings"
)

// MCPPrefix begins the name of every tool of an MCP server: mcp__server__tool.
const MCPPrefix = "mcp__"

// SplitRule takes apart an entry of a tool list, such as "Bash(git diff:*)".
// The pattern is empty if the entry is for the whole tool.
func SplitRule(rule string) (tool, pattern string) {
	tool, pattern, _ = strings.Cut(rule, "(")
	if pattern = strings.TrimSpace(strings.TrimSuffix(pattern, ")")); pattern == "*" || pattern == ":*" {
		pattern = ""
	}
	return strings.TrimSpace(tool), pattern
}

// ServerRule returns the entry of a tool list that stands for all the tools of an MCP server.
func ServerRule(server string) string {
	return MCPPrefix + strings.Map(func(r rune) rune {
		if r > 'z' || isNotKeyRune(r) {
			return '_'
		}
		return r
	}, server)
}

// Covers reports whether an entry of a tool list takes in the whole of a tool,
// or of a server that is given by its ServerRule.
func Covers(rule, tool string) bool {
	name, pattern := SplitRule(rule)
	prefix, wild := strings.CutSuffix(name, "*")
	return pattern == "" && (name == tool || strings.HasPrefix(tool, name+"__") || wild && strings.HasPrefix(tool+"__", prefix))
}

// Allowed returns Tools, and with them each of the role's own MCP servers
// unless the list picks among its tools. It is nil for every tool.
func (r Role) Allowed() []string {
	if r.Tools == nil {
		return nil
	}
	allowed := slices.Clone(r.Tools)
	for _, server := range slices.Concat(slices.Sorted(maps.Keys(r.MCPServers)), r.NamedServers) {
		whole := ServerRule(server)
		if !slices.ContainsFunc(r.Tools, func(rule string) bool { return strings.HasPrefix(rule+"__", whole+"__") }) {
			allowed = append(allowed, whole)
		}
	}
	return allowed
}

// Lists reports whether the role's list takes in the whole of a tool, as no list does too.
func (r Role) Lists(tool string) bool { return r.Tools == nil || anyCovers(r.Allowed(), tool) }

// Denies reports whether the role takes the whole of a tool away.
func (r Role) Denies(tool string) bool { return anyCovers(r.DisallowedTools, tool) }

// IsNamedBy reports whether a permission rule is about this role, as "Agent(Explore)" is.
func (r Role) IsNamedBy(rule string) bool {
	tool, name := SplitRule(rule)
	return (tool == "Agent" || tool == "Task") && name != "" && name == r.Name
}

func anyCovers(rules []string, tool string) bool {
	return slices.ContainsFunc(rules, func(rule string) bool { return Covers(rule, tool) })
}

// DescribeTools says in a few words which tools the role has.
func (r Role) DescribeTools() string {
	tools := slices.DeleteFunc(r.Allowed(), func(rule string) bool {
		tool, _ := SplitRule(rule)
		return r.Denies(tool)
	})
	// What takes a whole entry off the list needs no mention.
	denied := slices.DeleteFunc(slices.Clone(r.DisallowedTools), func(rule string) bool {
		tool, _ := SplitRule(rule)
		return tools != nil && !anyCovers(tools, tool)
	})
	text := strings.Join(tools, ",")
	switch {
	case tools == nil:
		text = "all"
	case text == "":
		text = "none"
	}
	if len(denied) > 0 {
		text += " but " + strings.Join(denied, ",")
	}
	return text
}
