package codex

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/effect"
)

func TestAScriptIsTakenOutOfTheSystemsShellAlone(t *testing.T) {
	for line, script := range map[string]string{
		`/bin/bash -lc 'npm test && echo $HOME *'`:         `npm test && echo $HOME *`,
		"/bin/bash -lc 'a \\\nb\u200b\n~/{c,d}'":           "a \\\nb\u200b\n~/{c,d}",
		"/bin/bash -lc \"printf 'a\\\\n' \"'`b` $(c) # d'": "printf 'a\\n' `b` $(c) # d",
		`/bin/bash -lc ls`:                                 `ls`,
		`/bin/bash -lc "echo 'a' \"b\" "'$c'`:              `echo 'a' "b" $c`,
	} {
		assert.Equal(t, &effect.Command{Script: script, Dir: "/work", Shell: "/bin/bash -lc"}, commandOf(line, "/work"), line)
	}
	for _, line := range []string{
		`npm test`, `./bash -lc ls`, `bash -lc ls`, `/bin/../tmp/bash -lc ls`, `/usr/bin/python3 -c ls`, `/bin/bash -lc ls more`,
		`/bin/bash -lc ls; rm x`, `/bin/bash -lc 'ls`, "/bin/bash -lc ls\nrm x", "/bin/bash -lc 'a\r\nb'", "/bin/bash -lc 'a\x00b'",
	} {
		assert.Equal(t, &effect.Command{Script: line, Dir: "/work"}, commandOf(line, "/work"), line)
	}
}

func TestAPatchSaysWhatItWouldDo(t *testing.T) {
	e := effectOf("apply_patch", json.RawMessage(`{"changes": [
		{"path": "/p/a", "kind": {"type": "add"}, "diff": "x\n"},
		{"path": "/p/b", "kind": {"type": "delete"}, "diff": "x\n"},
		{"path": "/p/c", "kind": {"type": "update", "move_path": "/p/d"}, "diff": "@@ -1 +1 @@\n-x\n+y\n\n\nMoved to: /p/d"}], "grantRoot": "/"}`), "/p")
	assert.Equal(t, &effect.Effect{
		Edits: []effect.Edit{
			{Op: effect.Write, Path: "/p/a", Text: "x\n"},
			{Op: effect.Delete, Path: "/p/b"},
			{Op: effect.Patch, Path: "/p/c", MoveTo: "/p/d", Text: "@@ -1 +1 @@\n-x\n+y\n"},
		},
		Extra: effect.Fields{{Name: "grantRoot", Value: json.RawMessage(`"/"`)}},
	}, e)
}
