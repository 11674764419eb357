package mcp

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

func TestArgumentsAreTakenAsModelsWriteThem(t *testing.T) {
	t.Parallel()
	lead := connect(t, teamtest.New(t, "ana").As(team.Lead))
	for _, step := range []struct{ tool, arguments, want string }{
		{"task_create", `{"subject": 404, "owner": null}`, "Created task 1."},
		{"task_create", `{"subject": "[1]", "blocked_by": [1], "files": "[\"a.go\", \"b.go\"]"}`, "Created task 2."},
		{"task_create", `{"subject": "c", "blocked_by": "1, #2", "files": "*.{go,md}, db/**"}`, "Created task 3."},
		{"task_update", `{"id": 2, "blocked_by": 1, "status": null}`, "Task 2 updated."},
		{"task_get", `{"id": 2}`, "task 2: [1]\nstatus: pending, blocked by 1\nafter: 1\nblocks: 3\nfiles: a.go, b.go"},
		{"task_get", `{"id": 3}`, "task 3: c\nstatus: pending, blocked by 1, 2\nafter: 1, 2\nfiles: *.go, *.md, db/**"},
		{"task_list", `null`, "0/3 tasks done\n1 [pending] 404\n2 [pending, blocked by 1] [1]\n3 [pending, blocked by 1, 2] c"},

		{"task_get", `{}`, "refused: id is missing; the tool takes id"},
		{"task_get", `[]`, "refused: the arguments must be an object; the tool takes id"},
		{"task_get", `{"number": "1"}`, `refused: there is no argument "number"; the tool takes id`},
		{"task_claim", `{"id": {}}`, "refused: id must be a string; the tool takes id?"},
		{"task_create", `{"subject": "s", "files": [{}]}`, "refused: files must be a list of strings; the tool takes subject, description?, blocked_by?, owner?, files?"},
		{"review_plan", `{"name": "ana", "approve": "maybe"}`, "refused: approve must be true or false; the tool takes name, approve, feedback?"},
	} {
		assert.Equal(t, step.want, lead.call(step.tool, step.arguments), "%s %s", step.tool, step.arguments)
	}
	assert.NotContains(t, lead.call("review_plan", `{"name": "ana", "approve": "false"}`), "approve must")
}
