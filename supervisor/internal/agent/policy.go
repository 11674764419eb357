package agent

import (
	"slices"

	"ciurma/internal/settings"
	"ciurma/internal/team"
)

// A Policy is what the user's settings, and their administrator's, say about one
// member. A driver keeps to it, and never looks for a way around it.
type Policy struct {
	Trusted bool     `json:"trusted"`         // the user trusts the folder
	Deny    []string `json:"deny,omitempty"`  // Claude Code's deny rules
	Model   string   `json:"model,omitempty"` // Claude Code's default model

	// A PolicyReader fills in the rest.
	Inbound     string `json:"inbound,omitempty"`     // crossSessionInbound
	HooksOff    bool   `json:"hooksOff,omitempty"`    // the agent will not run ciurma's hooks
	ToolsOff    bool   `json:"toolsOff,omitempty"`    // the agent will not load ciurma's MCP server
	ToolsAsk    bool   `json:"toolsAsk,omitempty"`    // rules that ciurma must keep to may hold a team tool back
	ToolsByName bool   `json:"toolsByName,omitempty"` // the server is allowed only as the command "ciurma mcp"
	NoMCPFlag   bool   `json:"noMcpFlag,omitempty"`   // the agent takes no MCP server on its command line

	// Losses has a sentence for each part of ciurma that will not work, with the setting and its file.
	Losses []string `json:"losses,omitempty"`
	// Refusal says why the member cannot work at all, if it cannot.
	Refusal string `json:"refusal,omitempty"`
}

// A PolicyReader is a Driver whose agent has settings that can disable a part of ciurma.
type PolicyReader interface {
	ReadPolicy(s settings.Settings, m team.Member) Policy
}

// NoTeamTools completes a sentence about the team tools with what their loss means.
const NoTeamTools = "so the model has no team tools for messages, tasks or spawning"

// Err returns the refusal, if there is one.
func (p Policy) Err() error {
	if p.Refusal == "" {
		return nil
	}
	return team.RefusedError(p.Refusal)
}

// Ciurma returns the program to give the agent for the team's MCP server. The
// team's own copy is first on a member's PATH.
func (p Policy) Ciurma(path string) string {
	if p.ToolsByName {
		return "ciurma"
	}
	return path
}

// Limited returns the event for losses that show only by their effect, as those
// of settings that come from a server do.
func (p Policy) Limited(seen ...string) Limited { return Limited{slices.Concat(p.Losses, seen)} }
