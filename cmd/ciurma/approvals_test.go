package main_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/supervisor"
)

// askAll has the stand-in for Claude Code ask for each line of NAME.asks at once, and keep the answers in NAME.answers.
const askAll = `while read -r call; do
	printf '{"hook_event_name":"PermissionRequest","cwd":"%s",%s}\n' "$PWD" "$call" | ciurma hook >>"$CIURMA_MEMBER.answers" &
done <"$CIURMA_MEMBER.asks"
`

// asks spawns a teammate that asks to make these calls, and returns the ids of its requests.
func (d *desk) asks(name string, calls ...string) (ids []string) {
	d.t.Helper()
	d.WriteFile(name+".asks", strings.Join(calls, "\n")+"\n")
	d.Must("spawn", name, "--agent", "claude")
	d.Await("the requests of "+name, func() bool {
		var waiting []supervisor.Approval
		require.NoError(d.t, json.Unmarshal([]byte(d.Must("approvals", "--json")), &waiting))
		ids = nil
		for _, request := range waiting {
			if request.Member == name && request.Tool != "dialog" {
				ids = append(ids, request.ID)
			}
		}
		return len(ids) == len(calls)
	})
	return ids
}

func (d *desk) awaitAnswer(name, behavior string) {
	d.t.Helper()
	d.Await(name+" to be answered with "+behavior, func() bool {
		answers, _ := os.ReadFile(filepath.Join(d.Dir, name+".answers"))
		return strings.Contains(string(answers), `"behavior":"`+behavior+`"`)
	})
}

func bashCall(command string) string {
	return `"tool_name":"Bash","tool_input":{"command":"` + command + `"}`
}

func TestRequestsAreShownAndAnswered(t *testing.T) {
	t.Parallel()
	d := boardOfShop(t)
	d.Link("claude", d.WriteFile("claude", strings.Replace(standInClaude, "{\n", askAll+"{\n", 1)))
	d.WriteFile("src/cart.js", "one\ntwo\nthree\n")
	edit := d.asks("ada", `"tool_name":"Edit","tool_input":{"file_path":"`+d.Dir+`/src/cart.js","old_string":"two","new_string":"2"}`)[0]
	command := d.asks("bob", bashCall(`npm ci && npm\u200b test`))[0]
	shown := d.Must("approvals")
	assert.Contains(t, shown, edit+`  ada asks to use Edit: src/cart.js +1 -1
  ■ src/cart.js +1 -1
  @@ -1,3 +1,3 @@
    one
  - two
  + 2
    three
`)
	assert.Contains(t, shown, command+`  bob asks to use Bash: npm ci && npm<U+200B> test
  $ npm ci && npm<U+200B> test
  in . (project)`)

	d.see(`(?s)- two\n +\+ 2\n.*bob asks.*^y approve`)
	d.press("y")
	d.awaitAnswer("ada", "allow")
	d.see(`(?s)\$ npm ci.*^y approve`)
	d.press("n")
	d.awaitAnswer("bob", "deny")

	cy := d.asks("cy", bashCall("make a"), bashCall("make b"), bashCall("make c"), bashCall("make d"))
	d.asks("di", bashCall("make e"), `"tool_name":"AskUserQuestion","tool_input":{"questions":[{"question":"Tabs?"}]}`)
	for args, code := range map[string]int{cy[0] + " nobody": 3, cy[0] + " ada": 3, "cy --all": 2, "": 2} {
		result := d.Run(strings.Fields("approve " + args)...)
		assert.Equal(t, code, result.Code, args)
		assert.Empty(t, result.Stdout, args)
	}
	assert.Regexp(t, `^approved `+cy[0]+`  cy asks to use Bash: make .\napproved `+cy[1]+` .*$`, d.Must("approve", cy[1], "#"+strings.ToUpper(cy[0]), cy[0]))
	assert.Regexp(t, `^approved `+cy[2]+` .*\napproved `+cy[3]+` .*$`, d.Must("approve", "@Cy"))
	all := d.Run("approve", "--all")
	assert.Zero(t, all.Code)
	assert.Regexp(t, `^approved \w+  di asks to use Bash: make e\n$`, all.Stdout)
	assert.Contains(t, all.Stderr, "is a question, to be answered in its pane")
	assert.Equal(t, 3, d.Run("approve", "di").Code)
}
