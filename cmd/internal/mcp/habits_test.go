package mcp

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/internal/typed"
)

func TestCallsWrittenForClaudeCodesToolsWork(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana", "bo")
	lead := connect(t, c.As(team.Lead))
	for _, step := range []struct{ tool, arguments, want string }{
		{"task_create", `{"subject": "a", "description": "", "activeForm": "Doing a"}`, `^Created task 1\.$`},
		{"task_create", `{"subject": "b", "metadata": {"ciurma": {"run": true}}}`, `^Created task 2\.\nIgnored.*: metadata$`},
		{"task_create", `{"subject": "c", "blockedBy": ["1"]}`, `^Created task 3\.$`},
		{"task_create", `{"subject": "d", "addBlockedBy": [1]}`, `^Created task 4\.$`},
		{"task_update", `{"taskId": "3", "addBlockedBy": ["#2", 1], "blocked_by": []}`, `^Task 3 updated\.$`},
		{"task_update", `{"task_id": 3, "addBlocks": ["4"]}`, `^Task 3 updated\.$`},
		{"task_list", `{}`, `\n3 \[pending, blocked by 1, 2\] c\n4 \[pending, blocked by 1, 3\] d$`},
		{"task_update", `{"taskId": 4, "addBlocks": [1]}`, `^refused: addBlocks stopped at task 1.*cycle`},
		{"task_claim", `{"taskId": 2}`, `^Claimed task 2`},
		{"task_get", `{"taskId": "1", "id": 1}`, `^task 1: a`},
		{"task_get", `{"taskId": "1", "id": 2}`, `^refused: id is given twice`},
		{"task_update", `{"id": 1, "priority": 2}`, `^refused: there is no argument "priority"; the tool takes id, status\?, result\?, .*, files\?$`},
		{"task_list", `{"all": true}`, `the tool takes no arguments$`},

		{"send_message", `{"type": "message", "recipient": "ana", "content": "one", "notify_when_idle": true}`, `^sent to ana[^\n]*$`},
		{"send_message", `{"to": "*", "message": "two"}`, `^sent to ana.*\nsent to bo`},
		{"send_message", `{"type": "broadcast", "content": "three"}`, `^sent to ana.*\nsent to bo`},
		{"send_message", `{"to": ["bo", "ana"], "message": "{\"type\": \"text\"}"}`, `^sent to bo.*\nsent to ana`},
		{"send_message", `{"recipient": ["bo"], "message": "four"}`, `^sent to bo[^\n]*$`},
		{"send_message", `{"recipients": "[\"bo\"]", "message": "five"}`, `^sent to bo[^\n]*$`},
		{"send_message", `{"to": [{}], "message": "six"}`, `^refused: to must be a string; the tool takes to, message`},
		{"shutdown_teammate", `{"name": ["ana", "cy"]}`, `^refused: no member is named "cy"`},
		{"shutdown_teammate", `{"names": ["ana", "cy"]}`, `^refused: no member is named "cy"`},
		{"send_message", `{"to": "ana", "message": {"type": "shutdown_request"}}`, `^refused: only text is sent.*shutdown_teammate`},
		{"send_message", `{"type": "shutdown_request", "recipient": "ana", "content": "bye"}`, `^refused: only text is sent`},
		{"spawn_teammate", `{"name": "cy", "prompt": "p", "isolation": "remote"}`, `^refused: the only isolation is worktree`},
	} {
		assert.Regexp(t, step.want, lead.call(step.tool, step.arguments), "%s %s", step.tool, step.arguments)
	}
	assert.Len(t, c.Unread("ana"), 4)
}

func TestEveryToolAnswersABadCallWithItsParameters(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana")
	for _, member := range []client{connect(t, c.As(team.Lead)), connect(t, c.As("ana"))} {
		for tool, signature := range member.signatures() {
			_, takes, _ := strings.Cut(member.call(tool, `{"colour": "red"}`), `there is no argument "colour"; the tool takes `)
			assert.ElementsMatch(t, typed.List(cmp.Or(signature, "no arguments")), typed.List(takes), tool)
		}
	}
}

func TestASpawnTakesTheParametersOfAgent(t *testing.T) {
	t.Parallel()
	schema, err := jsonschema.For[spawnInput](nil)
	require.NoError(t, err)
	in, remark, err := readArguments[spawnInput](schema, habitOf("spawn_teammate"), json.RawMessage(
		`{"name": "cy", "description": "d", "prompt": "p", "subagent_type": "Explore", "isolation": "worktree", "team_name": "t", "mode": "bypassPermissions"}`))
	require.NoError(t, err)
	assert.Equal(t, spawnInput{Name: "cy", Prompt: "p", Role: "Explore", Worktree: true}, in)
	assert.Regexp(t, "^Ignored.*: mode$", remark)
}

func TestATaskIsKeptForAnOwnerWhoIsNotSpawnedYet(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana")
	lead, ana := connect(t, c.As(team.Lead)), connect(t, c.As("ana"))
	const kept = " It is kept for cy, who is not spawned yet; the team has team-lead, ana."
	assert.Equal(t, "Created task 1."+kept, lead.call("task_create", `{"subject": "a", "owner": "cy"}`))
	assert.Contains(t, ana.call("task_claim", `{}`), "no task is ready")
	assert.Equal(t, "Task 1 updated.", lead.call("task_update", `{"id": 1, "owner": "ana"}`))
	assert.Equal(t, "Task 1 updated."+kept, lead.call("task_update", `{"id": 1, "owner": "cy"}`))

	for _, owner := range []string{"user", "*", "../cy"} {
		assert.Contains(t, lead.call("task_create", `{"subject": "b", "owner": "`+owner+`"}`), "refused: no member is named")
	}
	assert.Contains(t, lead.call("task_update", `{"id": 1, "owner": "di", "status": "completed"}`), "refused: no member is named")
	ana.call("task_claim", `{"id": `+c.Add("begun", team.Edit{})+`}`)
	assert.Contains(t, lead.call("task_update", `{"id": 2, "owner": "anna"}`), "refused: no member is named", "a slip takes no work away")
}
