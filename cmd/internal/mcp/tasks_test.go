package mcp

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/hooks"
	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

func TestAnUpdateWhoseStatusIsRefusedChangesNothing(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana", "bo")
	c.Add("schema", team.Edit{Files: &[]string{"db/**"}})
	c.Add("api", team.Edit{After: &[]string{"1"}})
	c.Add("docs", team.Edit{})
	lead, ana, bo := connect(t, c.As(team.Lead)), connect(t, c.As("ana")), connect(t, c.As("bo"))
	require.Contains(t, bo.call("task_claim", `{"id": "1"}`), "Claimed")
	require.NoError(t, c.ApproveDelivery(t.Context(), team.BypassDelivery{To: "bo", Task: "3"}))
	require.NoError(t, c.UpdateMeta(t.Context(), func(m *team.Meta) error {
		m.Hooks = hooks.Set{hooks.TaskCompleted: {{Command: `grep -o 'subject":"[a-z]*' >&2; exit 2`}}}
		return nil
	}))
	files := func() map[string]string {
		all := c.Files()
		delete(all, c.Root+"/ciurma/shop/history.jsonl") // which tells of the hook's refusal
		return all
	}
	before := files()
	for _, step := range []struct {
		who             client
		arguments, want string
	}{
		{ana, `{"id": "2", "subject": "new", "status": "completed"}`, "blocked by 1"},
		{ana, `{"id": "3", "subject": "new", "status": "completed"}`, `subject":"new`},
		{ana, `{"id": "3", "owner": "bo", "status": "completed"}`, "belongs to bo"},
		{lead, `{"id": "2", "owner": "ana", "status": "completed"}`, "blocked by 1"},
		{ana, `{"id": "2", "description": "new", "status": "in_progress"}`, "blocked by 1"},
		{ana, `{"id": "3", "blocked_by": ["1"], "status": "in_progress"}`, "blocked by 1"},
		{ana, `{"id": "3", "files": ["db/a.sql"], "status": "in_progress"}`, "waits for bo"},
		{lead, `{"id": "1", "owner": "team-lead", "blocked_by": ["3"], "status": "in_progress"}`, "blocked by 3"},
		{ana, `{"id": "3", "subject": "new", "blocked_by": ["3"], "status": "pending"}`, "itself"},
		{ana, `{"id": "3", "subject": "new", "status": "deleted"}`, "only the lead"},
	} {
		assert.Regexp(t, "(?s)^refused: .*"+step.want, step.who.call("task_update", step.arguments))
		after := files()
		assert.Equal(t, before, after, step.arguments)
		before = after
	}
}

func TestAnUpdatesStatusIsJudgedOnTheEditedTask(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana")
	c.Add("schema", team.Edit{})
	c.Add("fixtures", team.Edit{})
	c.Add("api", team.Edit{After: &[]string{"1"}})
	ana := connect(t, c.As("ana"))
	assert.Equal(t, "Task 2 completed; ready now: 1 (schema).", ana.call("task_update", `{"id": "2", "subject": "data", "status": "completed"}`))
	assert.Equal(t, "task 2: data\nstatus: completed\nowner: ana", ana.call("task_get", `{"id": "2"}`))
	assert.Equal(t, "Claimed task 3: api\nstatus: in_progress\nowner: ana\nafter: 2", ana.call("task_update", `{"id": "3", "blocked_by": ["2"], "status": "in_progress"}`))
	assert.Equal(t, "Task 3 released.", ana.call("task_update", `{"id": "3", "subject": "rest", "status": "pending"}`))
	assert.Equal(t, "task 3: rest\nstatus: pending\nafter: 2", ana.call("task_get", `{"id": "3"}`))
}
