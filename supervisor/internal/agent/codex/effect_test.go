package codex

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/effect"
)

func TestAScriptIsTakenOutOfTheSystemsShellAlone(t *testing.T) {
	for line, script := range map[string]string{
		`/bin/bash -lc 'npm test && echo $HOME *'`:         `npm test && echo $HOME *`,
		"/bin/bash -lc 'a \\\nb\r\nc\x00'":                 "a \\\nb\r\nc\x00",
		"/bin/bash -lc \"printf 'a\\\\n' \"'`b` $(c) # d'": "printf 'a\\n' `b` $(c) # d",
		`/bin/bash -lc ls`:                                 `ls`,
		`/bin/bash -lc "echo 'a' \"b\" "'$c'`:              `echo 'a' "b" $c`,
	} {
		assert.Equal(t, &effect.Command{Script: script, Dir: "/work", Shell: "/bin/bash -lc"}, commandOf(line, "/work"), line)
	}
	for _, line := range []string{
		`npm test`, `./bash -lc ls`, `bash -lc ls`, `/bin/../tmp/bash -lc ls`, `/usr/bin/python3 -c ls`, `/bin/bash -lc ls more`,
		`/bin/bash -lc ls; rm x`, `/bin/bash -lc 'ls`, "/bin/bash -lc ls\nrm x",
	} {
		assert.Equal(t, &effect.Command{Script: line, Dir: "/work"}, commandOf(line, "/work"), line)
	}
}
