package claude

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"ciurma/internal/team"
)

var (
	errNamedSubagent = errors.New("this would start a subagent, which has no pane and gets no messages. " +
		"For a teammate, call spawn_teammate. If you do want a subagent, repeat this call")
	errLeadsTool      = errors.New("only team-lead has this tool, and you are its subagent: say in your answer what you would have it do")
	errLeadsInterrupt = errors.New("only team-lead may interrupt, and you are its subagent: say in your answer whom it should")
)

// checkSubagent keeps the lead's tools and its interrupts from its subagents, and the lead from taking one for a teammate.
func (s *session) checkSubagent(call hookCall) error {
	tool, isTeams := strings.CutPrefix(call.Tool, teamServer+"__")
	switch {
	case s.spec.IsTeammate() || s.spec.Policy.ToolsOff:
	case call.Subagent != "" && isTeams && slices.Contains(team.LeadTools(), tool):
		return errLeadsTool
	case call.Subagent != "" && isTeams && tool == team.SendTool && interrupts(call.Input):
		return errLeadsInterrupt
	case call.Subagent == "" && call.Tool == "Agent":
		return s.checkAgentName(call.Input)
	}
	return nil
}

// interrupts reports whether a message asks to interrupt, which the tool also takes as a text.
func interrupts(input json.RawMessage) bool {
	var message struct{ Interrupt json.RawMessage }
	_ = json.Unmarshal(input, &message) // the tool itself refuses what is malformed
	return strings.EqualFold(strings.Trim(string(message.Interrupt), `"`), "true")
}

// checkAgentName refuses each name once. A name is what makes that call start a teammate in Claude Code's own teams.
func (s *session) checkAgentName(input json.RawMessage) error {
	var call struct{ Name string }
	_ = json.Unmarshal(input, &call) // the tool itself refuses what is malformed
	s.mu.Lock()
	defer s.mu.Unlock()
	if call.Name == "" || slices.Contains(s.refusedNames, call.Name) {
		return nil
	}
	s.refusedNames = append(s.refusedNames, call.Name)
	return errNamedSubagent
}
