package claude

import (
	"fmt"

	"ciurma/supervisor/internal/agent"
)

// Check implements agent.Driver. Claude Code enforces all that a role can ask.
func (Driver) Check(spec agent.Spec) (remarks []string, err error) {
	_, remarks = holdRoleToFlags(spec)
	if warning := policyWarning(spec.Policy); warning != "" {
		remarks = append(remarks, warning)
	}
	return remarks, nil
}

// policyWarning says what the user's own settings keep from working.
func policyWarning(p agent.Policy) string {
	switch {
	case p.Inbound == "hold" || p.Inbound == "refuse":
		return fmt.Sprintf("your setting crossSessionInbound is %q, so Claude Code does not take team messages by itself", p.Inbound)
	case p.HooksOff:
		return "your setting disableAllHooks is on, so there are no final answers, queued approvals or file ownership"
	}
	return ""
}
