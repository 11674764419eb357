package mcp

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"ciurma/internal/typed"
)

// A habit is what a model that is used to Claude Code's own tools may write in a
// call to one of ours. No schema lists it, since a model pays for every word there.
type habit struct {
	aliases  map[string]string // their parameter, and ours for the same thing
	needless []string          // parameters whose loss changes nothing that the caller would notice
	ignored  []string          // parameters that have no effect here, which the answer says
	names    string            // our parameter that has names with commas, and so may be given a list
	rewrite  func(arguments) error
}

func habitOf(tool string) habit {
	switch tool {
	case "send_message":
		return habit{
			aliases:  map[string]string{"recipient": "to", "recipients": "to", "content": "message"},
			needless: []string{"notify_when_idle"}, names: "to", rewrite: rewriteSend,
		}
	case "task_create":
		return habit{aliases: map[string]string{"addBlockedBy": "blocked_by"}, needless: []string{"activeForm"}, ignored: []string{"metadata"}}
	case "task_get", "task_claim":
		return habit{aliases: map[string]string{"taskId": "id"}}
	case "task_update":
		return habit{aliases: map[string]string{"taskId": "id"}, needless: []string{"activeForm"}, ignored: []string{"metadata"}}
	case "spawn_teammate":
		return habit{
			aliases:  map[string]string{"subagent_type": "role", "taskId": "task"},
			needless: []string{"description", "team_name", "run_in_background"}, ignored: []string{"mode", "effort"}, rewrite: rewriteSpawn,
		}
	case "shutdown_teammate":
		return habit{aliases: map[string]string{"names": "name", "to": "name", "recipient": "name", "task_id": "name"}, names: "name"}
	case "land_work":
		return habit{aliases: map[string]string{"name": "names"}}
	case "review_plan":
		return habit{aliases: map[string]string{"to": "name", "recipient": "name"}, needless: []string{"request_id"}}
	case "respond_shutdown":
		return habit{needless: []string{"request_id"}}
	}
	return habit{}
}

// parameter returns the one of ours that name stands for, however its words are joined.
func (h habit) parameter(name string, ours []string) (parameter string, known bool) {
	for theirs, parameter := range h.aliases {
		if spells(name, theirs) {
			return parameter, true
		}
	}
	parameter = typed.Choice(name, ours...)
	return parameter, slices.Contains(ours, parameter)
}

// value returns what was given for one of our parameters, with a list of names as one text.
func (h habit) value(parameter string, given json.RawMessage) json.RawMessage {
	if parameter != h.names {
		return given
	}
	if names, isList := list(given); isList && len(names) > 0 {
		given, _ = json.Marshal(strings.Join(names, ",")) // a string always encodes
	}
	return given
}

func spells(name string, choices ...string) bool {
	return slices.Contains(choices, typed.Choice(name, choices...))
}

// rewriteSend reads the type of a message. Only text is sent:
// a structured message is a request, and each has a tool with its own checks.
func rewriteSend(given arguments) error {
	var structured struct{ Type string }
	if json.Unmarshal(given["message"], &structured) != nil {
		structured.Type = given.take("type")
	}
	switch structured.Type {
	case "", "message":
	case "broadcast":
		if given["to"] == nil {
			given["to"] = json.RawMessage(`"all"`)
		}
	default:
		return errors.New("only text is sent: a shutdown has shutdown_teammate and respond_shutdown, and a plan has review_plan")
	}
	return nil
}

func rewriteSpawn(given arguments) error {
	switch given.take("isolation") {
	case "":
	case "worktree":
		given["worktree"] = json.RawMessage("true")
	default:
		return errors.New("the only isolation is worktree")
	}
	return nil
}
