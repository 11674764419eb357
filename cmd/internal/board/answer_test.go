package board

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor"
)

func twoRequests(t *testing.T) *rig {
	r := newRig(t, member("ada", team.Blocked), member("bob", team.Blocked))
	r.send(waiting(permission("r1", "ada", "make test"), permission("r2", "bob", "rm -r build")))
	return r
}

func TestRequestsComeFirst(t *testing.T) {
	assert.Regexp(t, `(?s)2 requests wait for you.*ada asks to use Bash\s+command: make test.*bob asks.*Members`, twoRequests(t).text())
}

func TestAnswers(t *testing.T) {
	for keys, want := range map[string]supervisor.Verdict{
		"enter y enter":                    {ID: "r1", Allow: true},
		"down down enter t enter":          {ID: "r2", Allow: true, ForTeam: true},
		"enter n enter":                    {ID: "r1"},
		"enter n n o t y backspace enter":  {ID: "r1", Reason: "not"},
		"enter n o l d ctrl+w n e w enter": {ID: "r1", Reason: "new"},
	} {
		t.Run(keys, func(t *testing.T) {
			r := twoRequests(t)
			r.pressKeys(strings.Fields(keys)...)
			assert.Equal(t, []supervisor.Verdict{want}, r.verdicts)
			assert.Contains(t, r.text(), "Members")
		})
	}
}

func TestNoKeyTypedForSomethingElseAnswersARequest(t *testing.T) {
	onlyBob := waiting(permission("r2", "bob", "rm -r build"))
	for name, mishap := range map[string]func(*rig){
		"on the overview": func(r *rig) { r.pressKeys("down", "y", "n") },
		"type-ahead":      func(r *rig) { r.typeAtOnce("down", "enter", "y", "enter") },
		"before it could be read": func(r *rig) {
			r.pressKeys("enter")
			r.wait(readingTime - time.Millisecond)
			r.typeAtOnce("y")
			r.pressKeys("enter")
		},
		"a word":                 func(r *rig) { r.pressKeys("enter", "y", "e", "s", "enter") },
		"a paste":                func(r *rig) { r.pressKeys("enter", "down"); r.send(tea.PasteMsg{Content: "y\r"}); r.pressKeys("enter") },
		"a paste after the key":  func(r *rig) { r.pressKeys("enter", "y"); r.send(tea.PasteMsg{Content: "\r"}); r.pressKeys("enter") },
		"an unbracketed yes":     func(r *rig) { r.pressKeys("enter", "down"); r.typeAtOnce("y", "enter", "enter") },
		"an unbracketed no":      func(r *rig) { r.pressKeys("enter", "down"); r.typeAtOnce("n", "o", "enter") },
		"a held Enter":           func(r *rig) { r.pressKeys("enter", "enter", "enter") },
		"replaced while reading": func(r *rig) { r.pressKeys("enter"); r.send(onlyBob); r.pressKeys("y", "enter") },
		"replaced while asking":  func(r *rig) { r.pressKeys("enter", "y"); r.send(onlyBob); r.pressKeys("enter") },
		"replaced while denying": func(r *rig) { r.pressKeys("enter", "n"); r.send(onlyBob); r.pressKeys("y", "enter") },
	} {
		t.Run(name, func(t *testing.T) {
			r := twoRequests(t)
			mishap(r)
			assert.Empty(t, r.verdicts)
		})
	}
}

func TestAKeyIsOfferedOnlyOnceItCounts(t *testing.T) {
	r := twoRequests(t)
	r.pressKeys("enter")
	assert.NotContains(t, r.text(), "y approve")
	r.wait(readingTime)
	assert.Contains(t, r.text(), "y approve")
	r.pressKeys("y")
	assert.NotContains(t, r.text(), "enter yes")
	r.wait(pasteGap)
	assert.Contains(t, r.text(), "enter yes")
}

func TestARequestThatHasGoneSaysSo(t *testing.T) {
	r := twoRequests(t)
	r.pressKeys("enter")
	r.send(queue{err: errors.New("the lead process does not answer")})
	assert.Contains(t, r.text(), "Waiting requests are unknown")
	r.send(waiting())
	assert.Contains(t, r.text(), "no longer waits")
}

func TestALongPlanIsShownInFull(t *testing.T) {
	r := newRig(t, member("ada", team.Blocked))
	r.send(waiting(asking("r1", "ada", kindPlan, "plan", strings.Repeat("Think.\n", 100)+strings.Repeat("x", 200)+"END")))
	assert.Contains(t, r.text(), "there is more, which enter shows")

	r.pressKeys("enter", "y")
	assert.Contains(t, r.text(), "lines 1–21 of 104")
	assert.Contains(t, r.text(), "It goes on for 82 lines below.")

	r.pressKeys("esc", "end")
	assert.Contains(t, strings.Join(strings.Fields(r.text()), ""), strings.Repeat("x", 200)+"END")
}

func TestAQuestionHasNoVerdict(t *testing.T) {
	r := newRig(t, member("ada", team.Blocked))
	r.send(waiting(asking("r1", "ada", kindQuestion, "question", "Tabs?")))
	r.pressKeys("enter", "y")
	assert.Nil(t, r.prompt)
	assert.Contains(t, r.text(), "enter go to it")
}

func TestARefusedVerdictIsShown(t *testing.T) {
	r := twoRequests(t)
	r.refusal = team.RefusedError("only the user may answer a request")
	r.pressKeys("enter", "y", "enter")
	assert.Contains(t, r.text(), "only the user may answer a request")
	assert.NotContains(t, r.text(), "Approved")
}

func TestDescribeInputLeavesNothingOut(t *testing.T) {
	for input, want := range map[string]string{
		`{"z": "last", "a": 1}`:          "z: last\na: 1",
		`{"command": "ls\nsafe: yes"}`:   "command:\n  ls\n  safe: yes",
		`{"path": "a", "path": "b"}`:     "path: a\npath: b",
		`{"edits": [true], "why": null}`: "edits:\n  [\n    true\n  ]\nwhy: null",
		`["no", "object"]`:               `["no", "object"]`,
		`{"cut": `:                       `{"cut": `,
	} {
		assert.Equal(t, want, describeInput(json.RawMessage(input)))
	}
}
