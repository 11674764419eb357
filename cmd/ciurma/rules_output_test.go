package main_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
)

func TestNoEscapeSequenceReachesTheTerminal(t *testing.T) {
	t.Parallel()
	const hostile = "EVIL\x1b]52;c;eA==\a\x1b[2J\u009b2J\r\u202e"
	quoted, err := json.Marshal(hostile)
	require.NoError(t, err)
	fill := strings.NewReplacer("HOSTILE", string(quoted)).Replace

	w, shop := teamOnDisk(t)
	ana := shop.AddMember("ana", team.Command)
	require.NoError(t, shop.SaveActivity("ana", team.Activity{State: team.Blocked, Reason: hostile, Model: hostile}))
	shop.Add(hostile, team.Edit{Description: new(hostile)})
	shop.Write("tasks/shop/2.json", fill(`{"id": "2", "subject": "s", "description": "", "status": "pending", "owner": HOSTILE, "blockedBy": [HOSTILE]}`))
	shop.Write("tasks/shop/3.json", fill(`{"id": "3", "subject": "s", "status": HOSTILE}`))
	shop.Write("teams/shop/inboxes/ana.json", fill(`[{"from": HOSTILE, "text": HOSTILE, "summary": HOSTILE, "timestamp": HOSTILE}]`))
	shop.Write("teams/theirs/config.json", fill(`{"members": [{"name": "team-lead", "cwd": HOSTILE, "tmuxPaneId": HOSTILE}, {"name": HOSTILE}]}`))
	shop.Write("agents/role.md", "---\nname: role\ndescription: "+strings.ReplaceAll(hostile, "\r", "")+"\n---\n")
	_, err = ana.Send(t.Context(), []string{"ana"}, team.Letter{Text: hostile})
	require.NoError(t, err)

	check := func(args ...string) {
		result := w.Run(args...)
		shown := result.Stdout + result.Stderr
		assert.Contains(t, shown, "EVIL", args)
		assert.False(t, strings.ContainsFunc(shown, func(r rune) bool { return unicode.IsControl(r) && r != '\n' || r == '\u202e' }), "%q: %q", args, shown)
	}
	for _, line := range []string{
		"status", "status --json", "status --team theirs", "teams", "roles", "task list", "task list --json", "task show 1",
		"task claim 2 --as ana", "inbox --as ana --peek --json", "inbox --as ana", "log", "log --json",
	} {
		check(strings.Fields(line)...)
	}
	check("send", hostile, "hello")
	check("status", "--"+hostile)
}

func TestJSONHasItsDocumentedShape(t *testing.T) {
	t.Parallel()
	w, shop := teamOnDisk(t)
	decode := func(into any, line string) {
		require.NoError(t, json.Unmarshal([]byte(w.Must(strings.Fields(line+" --json")...)), into), line)
	}
	keysOfFirst := func(line string) []string {
		var objects []map[string]any
		decode(&objects, line)
		require.NotEmpty(t, objects, line)
		return slices.Sorted(maps.Keys(objects[0]))
	}
	for _, line := range []string{"task list", "inbox --as team-lead", "log", "clean"} {
		assert.Equal(t, "[]", w.Must(strings.Fields(line+" --json")...), line)
	}

	require.NoError(t, shop.SaveActivity(team.Lead, team.Activity{State: team.Idle, PID: 42, Usage: map[string]team.Tokens{"": {Input: 1, Output: 2, CacheRead: 3, CacheWrite: 4}}}))
	_, err := shop.AddMember("ana", team.Command).Claim(t.Context(), shop.Add("schema", team.Edit{}))
	require.NoError(t, err)
	assert.Equal(t, []string{"id", "outlook", "state", "to", "waiting"}, keysOfFirst("send ana hello"))
	assert.Equal(t, []string{"blocked", "blockedBy", "blocks", "description", "id", "metadata", "owner", "status", "subject"}, keysOfFirst("task list"))
	assert.Equal(t, []string{"description", "disallowedTools", "model", "name", "path", "tools"}, keysOfFirst("roles"))
	assert.Subset(t, keysOfFirst("inbox --as ana --peek"), []string{"from", "text", "timestamp", "msgV", "msg_id", "type", "read"})

	var status struct {
		Team, State string
		Members     json.RawMessage
	}
	decode(&status, "status")
	assert.Equal(t, "shop running", status.Team+" "+status.State)
	assert.JSONEq(t, `[
		{"name": "team-lead", "agent": "model", "state": "idle", "reason": "", "activity": "", "mode": "", "pane": "", "pid": 42, "model": "", "task": "", "unread": 0,
		 "tokens": {"input": 1, "output": 2, "cacheRead": 3, "cacheWrite": 4}, "context": {"used": 0, "limit": null}},
		{"name": "ana", "agent": "command", "state": "idle", "reason": "", "activity": "", "mode": "", "pane": "", "pid": 0, "model": "", "task": "1", "unread": 1, "tokens": null, "context": null}
	]`, string(status.Members))
}

func TestExitCodesTellMistakesFromRefusals(t *testing.T) {
	t.Parallel()
	w, shop := teamOnDisk(t)
	shop.Add("never done", team.Edit{Owner: new(team.Lead)})
	shop.AddMember("ana", team.Command)
	for line, want := range map[string]int{
		"status --team nope":  1,
		"frobnicate":          2,
		"task":                2,
		"task frobnicate":     2,
		"send ana":            2,
		"wait --timeout soon": 2,
		"status --team ../x":  2,
		"task claim":          2,
		"task claim --as ana": 3,
		"task show 9":         3,
		"log ../x":            3,
		"wait --timeout 1ms":  4,
	} {
		result := w.Run(strings.Fields(line)...)
		assert.Equal(t, want, result.Code, line)
		assert.Empty(t, result.Stdout, line)
		assert.Regexp(t, `^ciurma: .+\n$`, result.Stderr, line)
	}
}
