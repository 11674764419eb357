package codex

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2"

	"ciurma/internal/roles"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

// requirementsPath is where an administrator limits Codex, if not from the cloud or a device profile.
const requirementsPath = "/etc/codex/requirements.toml"

// toolsTimeout is generous: a conversation opens only once its required servers are up.
const toolsTimeout = 5 * time.Second

// ReadPolicy implements agent.PolicyReader.
func (Driver) ReadPolicy(_ settings.Settings, m team.Member) agent.Policy {
	requirements, _ := os.ReadFile(requirementsPath) // few systems have it
	return policyOf(requirements, m)
}

func policyOf(requirements []byte, m team.Member) (p agent.Policy) {
	var file struct {
		Servers *map[string]struct {
			Identity struct{ Command any } // a program, or a table that matches one
		} `toml:"mcp_servers"`
		Sandboxes []any `toml:"allowed_sandbox_modes"`
		Approvals []any `toml:"allowed_approval_policies"` // names, or tables of rules
	}
	if toml.Unmarshal(requirements, &file) != nil { // Codex itself reports a broken file
		return p
	}
	if file.Servers != nil {
		server, listed := (*file.Servers)[teamServer]
		p.ToolsOff, p.ToolsByName = !listed, server.Identity.Command == "ciurma"
	}
	if p.ToolsOff {
		p.Losses = []string{"mcp_servers in " + requirementsPath + ` keeps out the MCP server "team" (ciurma mcp), ` + agent.NoTeamTools}
	}
	check := func(key string, allowed []any, wanted string) {
		if allowed != nil && !slices.Contains(allowed, any(wanted)) {
			p.Losses = append(p.Losses, fmt.Sprintf("%s in %s leaves out %q, so Codex chooses another", key, requirementsPath, wanted))
		}
	}
	limits, _ := limitsOf(roles.Role{Tools: m.RoleTools, DisallowedTools: m.RoleDisallowed}) // Check makes the refusal
	if wanted := launchPermissions(m.Options, limits); wanted != nil {
		check("allowed_sandbox_modes", file.Sandboxes, string(wanted.Sandbox))
		check("allowed_approval_policies", file.Approvals, string(wanted.Approval))
	}
	return p
}

// Serve implements agent.Server, only to learn that the team tools are in.
func (s *session) Serve(_ context.Context, helper string, _ *wire.Conn) {
	if helper == agent.ToolsHelper {
		s.mu.Update(func() { s.hasTools = true })
	}
}

// watchTools notices, by their effect, requirements that cannot be read.
func (s *session) watchTools() {
	hasTools := func() bool { return s.hasTools }
	if s.spec.Policy.ToolsOff || !s.mu.Await(s.ctx, func() bool { return s.everOpened }) || s.mu.AwaitFor(s.ctx, toolsTimeout, hasTools) || s.ctx.Err() != nil {
		return
	}
	s.host.Report(s.spec.Policy.Limited(`Codex has not loaded the MCP server "team", ` + agent.NoTeamTools +
		"; see its /mcp, and look for mcp_servers in your administrator's requirements"))
	if s.mu.Await(s.ctx, hasTools) {
		s.host.Report(s.spec.Policy.Limited())
	}
}
