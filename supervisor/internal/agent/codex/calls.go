package codex

import (
	"strings"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// call describes an item, if it is a tool call. Tools have the names that their requests have.
func (it item) call(spec agent.Spec) (call agent.ToolCalled, isCall bool) {
	call.ID = it.ID
	switch it.Type {
	case "commandExecution":
		call.Tool, call.Detail = "shell", commandOf(it.Command, "").Script
	case "fileChange":
		paths := pathsOf(it.Changes)
		for i, path := range paths {
			paths[i] = spec.Relative(path)
		}
		call.Tool, call.Detail = "apply_patch", strings.Join(paths, ", ")
	case "mcpToolCall":
		call = spec.Called(it.ID, "mcp__"+it.Server+"__"+it.Tool, it.Arguments)
	case "dynamicToolCall":
		call = spec.Called(it.ID, it.Tool, it.Arguments)
	case "webSearch":
		call.Tool, call.Detail = "web_search", it.Query
	case "imageView":
		call.Tool, call.Detail = "view_image", spec.Relative(it.Path)
	case "imageGeneration", "sleep":
		call.Tool = it.Type
	default:
		return call, false
	}
	return call, true
}

// outcome says how a call that has completed ended. Some kinds have no status.
func (it item) outcome() team.Outcome {
	switch it.Status {
	case "failed":
		return team.CallFailed
	case "declined":
		return team.CallRefused
	}
	return team.CallDone
}
