package opencode

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/effect"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestADialogSaysWhatItWouldDo(t *testing.T) {
	const header = `Index: /p/a\n===\n--- /p/a\n+++ /p/a\n`
	fields := func(object string) effect.Fields { return effect.Split(json.RawMessage(object)) }
	for _, c := range []struct {
		dialog, input string
		want          effect.Effect
	}{
		{
			`{"permission": "bash"}`, `{"command": "make", "workdir": "web", "timeout": 5, "env": 1}`,
			effect.Effect{Command: &effect.Command{Script: "make", Dir: "/p/web"}, Notes: fields(`{"timeout": 5}`), Extra: fields(`{"env": 1}`)},
		},
		{
			`{"permission": "external_directory", "patterns": ["/etc/*"]}`, `{"command": "ls /etc"}`,
			effect.Effect{Command: &effect.Command{Script: "ls /etc", Dir: "/p"}, Extra: fields(`{"outside its folder": "/etc/*"}`)},
		},
		{
			`{"permission": "external_directory", "patterns": ["/etc/*"]}`, `{"filePath": "/etc/hosts"}`,
			effect.Effect{Extra: fields(`{"outside its folder": "/etc/*", "filePath": "/etc/hosts"}`)},
		},
		{
			`{"permission": "edit"}`, `{"content": "x", "filePath": "a"}`,
			effect.Effect{Edits: []effect.Edit{{Op: effect.Write, Path: "/p/a", Text: "x"}}},
		},
		{
			`{"permission": "edit", "metadata": {"diff": "` + header + `@@ -1,1 +1,1 @@\n-x\n+y\n"}}`, `{"filePath": "/p/a", "oldString": "x", "newString": "y", "replaceAll": true}`,
			effect.Effect{Edits: []effect.Edit{{Op: effect.Replace, Path: "/p/a", Text: "@@ -1,1 +1,1 @@\n-x\n+y\n", Replacements: []effect.Replacement{{Old: "x", New: "y", All: true}}}}},
		},
		{
			`{"permission": "edit", "metadata": {"files": [
				{"filePath": "/p/a", "type": "add", "patch": "` + header + `@@ -0,0 +1,1 @@\n+x\n"},
				{"filePath": "/p/b", "type": "delete", "patch": "` + header + `@@ -1,1 +0,0 @@\n-x\n"},
				{"filePath": "/p/c", "type": "move", "movePath": "/p/d", "patch": "` + header + `@@ -1,1 +1,1 @@\n-x\n+y\n"}]}}`, `{"patchText": "*** Begin Patch"}`,
			effect.Effect{Edits: []effect.Edit{
				{Op: effect.Write, Path: "/p/a", Text: "x\n"},
				{Op: effect.Delete, Path: "/p/b"},
				{Op: effect.Patch, Path: "/p/c", MoveTo: "/p/d", Text: "@@ -1,1 +1,1 @@\n-x\n+y\n"},
			}},
		},
		{`{"permission": "edit"}`, `{"patchText": "x"}`, effect.Effect{Extra: fields(`{"patchText": "x"}`)}},
		{`{"permission": "webfetch"}`, `{"url": "https://example.com"}`, effect.Effect{Fetch: "https://example.com"}},
		{`{"permission": "charts_plot"}`, `{"command": "x"}`, effect.Effect{Extra: fields(`{"command": "x"}`)}},
	} {
		var d dialog
		require.NoError(t, json.Unmarshal([]byte(c.dialog), &d))
		assert.Equal(t, &c.want, d.effect(json.RawMessage(c.input), "/p"), c.input)
	}
}

func TestAPatchOfAnothersFileIsRefused(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.status("busy")
	r.emit("permission.asked", `{"id": "per_1", "sessionID": "ses_1", "permission": "edit", "metadata": {"filepath": "project/a, project/b", "files": [`+
		`{"filePath": "/project/a", "type": "update"}, {"filePath": "/project/b", "type": "move", "movePath": %q}]}}`, agenttest.OwnedFile)
	assert.Regexp(t, agenttest.ErrOwned.Error()+`.*"reject"`, r.nextPost())
}
