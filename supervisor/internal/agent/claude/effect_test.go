package claude

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/effect"
)

func TestACallSaysWhatItWouldDo(t *testing.T) {
	fields := func(object string) effect.Fields { return effect.Split(json.RawMessage(object)) }
	edit := func(e effect.Edit) effect.Effect { e.Path = "/p/a"; return effect.Effect{Edits: []effect.Edit{e}} }
	run := &effect.Command{Script: "make", Dir: "/p"}
	for call, want := range map[string]effect.Effect{
		`Bash {"command": "make", "timeout": 5, "dangerouslyDisableSandbox": false}`: {Command: run, Notes: fields(`{"timeout": 5}`)},
		`Bash {"command": "make", "dangerouslyDisableSandbox": true}`:                {Command: run, Extra: fields(`{"sandbox": "it runs outside the sandbox"}`)},
		`Bash {"command": "make", "Command": "ls"}`:                                  {Command: run, Extra: fields(`{"Command": "ls"}`)},
		`Bash {"command": ["make"], "timeout": 5}`:                                   {Extra: fields(`{"command": ["make"], "timeout": 5}`)},

		`Write {"file_path": "a", "content": "x"}`:                                               edit(effect.Edit{Op: effect.Write, Text: "x"}),
		`Edit {"file_path": "/p/a", "old_string": "x", "new_string": "y", "replace_all": true}`:  edit(effect.Edit{Op: effect.Replace, Replacements: []effect.Replacement{{Old: "x", New: "y", All: true}}}),
		`MultiEdit {"file_path": "a", "edits": [{"old_string": "x", "new_string": ""}]}`:         edit(effect.Edit{Op: effect.Replace, Replacements: []effect.Replacement{{Old: "x", AndLineEnd: true}}}),
		`MultiEdit {"file_path": "a", "edits": [{"old_string": "x", "new_string": "", "z": 1}]}`: {Extra: fields(`{"file_path": "a", "edits": [{"old_string": "x", "new_string": "", "z": 1}]}`)},
		`NotebookEdit {"notebook_path": "a", "cell_id": "c1", "new_source": "x"}`:                edit(effect.Edit{Op: effect.ReplaceCell, Cell: "c1", Text: "x"}),
		`NotebookEdit {"notebook_path": "a", "cell_id": "c1", "edit_mode": "delete"}`:            edit(effect.Edit{Op: effect.DeleteCell, Cell: "c1"}),

		`Read {"file_path": "/etc/hosts"}`:                      {Read: "/etc/hosts"},
		`WebFetch {"url": "https://example.com"}`:               {Fetch: "https://example.com"},
		`ExitPlanMode {"plan": "Sail.", "planFilePath": "/pl"}`: {Plan: "Sail.", Notes: fields(`{"planFilePath": "/pl"}`)},
		`mcp__charts__plot {"command": "x"}`:                    {Extra: fields(`{"command": "x"}`)},
	} {
		tool, input, _ := strings.Cut(call, " ")
		assert.Equal(t, &want, hookCall{Tool: tool, Input: json.RawMessage(input), Cwd: "/p"}.effect(), call)
	}
}
