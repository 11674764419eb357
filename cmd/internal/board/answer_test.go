package board

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/effect"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

func twoRequests(t *testing.T) *rig {
	r := newRig(t, member("ada", team.Blocked), member("bob", team.Blocked))
	r.send(waiting(permission("r1", "ada", "make test"), permission("r2", "bob", "rm -r build")))
	return r
}

// dropAnswered does as the supervisor does with a verdict.
func (r *rig) dropAnswered() {
	last := r.verdicts[len(r.verdicts)-1]
	r.send(waiting(slices.DeleteFunc(slices.Clone(r.queue.requests), func(other request) bool { return other.ID == last.ID })...))
}

func TestRequestsComeFirstAndSayWhatTheyAsk(t *testing.T) {
	assert.Regexp(t, `(?s)2 requests wait for you.*ada asks to use Bash: make test\s+\$ make test\s+in \. \(shop\)\s+bob asks to use Bash: rm -r build\nMembers`, twoRequests(t).text())
}

func TestAnswers(t *testing.T) {
	for keys, want := range map[string]supervisor.Verdict{
		"y":                                {ID: "r1", Allow: true},
		"n":                                {ID: "r1"},
		"down down y":                      {ID: "r2", Allow: true},
		"enter y":                          {ID: "r1", Allow: true},
		"down down enter t enter":          {ID: "r2", Allow: true, ForTeam: true},
		"r n o t y backspace enter":        {ID: "r1", Reason: "not"},
		"enter r o l d ctrl+w n e w enter": {ID: "r1", Reason: "new"},
	} {
		t.Run(keys, func(t *testing.T) {
			r := twoRequests(t)
			r.pressKeys(strings.Fields(keys)...)
			assert.Equal(t, []supervisor.Verdict{want}, r.verdicts)
		})
	}
}

func TestTheNextRequestFollows(t *testing.T) {
	for opening, order := range map[string][]string{"": {"r1", "r2", "r3"}, "enter": {"r1", "r2", "r3"}, "down down": {"r2", "r3", "r1"}, "down down enter": {"r2", "r3", "r1"}} {
		r := newRig(t)
		r.send(waiting(permission("r1", "ada", "r1"), permission("r2", "ada", "r2"), permission("r3", "ada", "r3")))
		r.pressKeys(strings.Fields(opening)...)
		for i, id := range order {
			assert.Contains(t, r.text(), "$ "+id, opening)
			r.pressKeys("y")
			require.Equal(t, id, r.verdicts[i].ID, opening)
			r.dropAnswered()
		}
		assert.Contains(t, r.text(), "Members", opening)
	}
}

func TestAKeyThatWasNotMeantForARequestIsIgnoredAndSaysSo(t *testing.T) {
	const finger = 100 * time.Millisecond
	onlyBob := func() queue { return waiting(permission("r2", "bob", "rm -r build")) }
	for name, mishap := range map[string]func(*rig){
		"on a member":            func(r *rig) { r.pressKeys("end", "y") },
		"in the task list":       func(r *rig) { r.pressKeys("t", "n") },
		"type-ahead":             func(r *rig) { r.typeAtOnce("down", "enter", "y", "enter") },
		"before it was read":     func(r *rig) { r.send(onlyBob()); r.wait(readingTime - 1); r.typeAtOnce("y") },
		"on coming to it":        func(r *rig) { r.typeEvery(finger, "down", "down", "y") },
		"a word":                 func(r *rig) { r.typeEvery(finger, "y", "e", "s", "enter") },
		"the end of a word":      func(r *rig) { r.typeEvery(4*finger, "o", "k", "a", "y") },
		"a paste":                func(r *rig) { r.send(tea.PasteMsg{Content: "y"}) },
		"a paste after the key":  func(r *rig) { r.typeAtOnce("y"); r.send(tea.PasteMsg{Content: "\r"}) },
		"an unbracketed yes":     func(r *rig) { r.typeAtOnce("y", "enter", "enter") },
		"an unbracketed no":      func(r *rig) { r.typeAtOnce("n", "o", "enter") },
		"an unbracketed reason":  func(r *rig) { r.typeAtOnce("r", "u", "n", "enter") },
		"an unbracketed line":    func(r *rig) { r.typeAtOnce("enter", "y") },
		"a held Enter":           func(r *rig) { r.pressKeys("enter", "enter", "enter") },
		"replaced while reading": func(r *rig) { r.pressKeys("enter"); r.send(onlyBob()); r.pressKeys("y") },
		"replaced while asking":  func(r *rig) { r.pressKeys("enter", "t"); r.send(onlyBob()); r.pressKeys("enter") },
		"replaced while denying": func(r *rig) { r.pressKeys("r"); r.send(onlyBob()); r.pressKeys("y", "enter") },
	} {
		t.Run(name, func(t *testing.T) {
			r := twoRequests(t)
			r.wait(time.Second)
			mishap(r)
			r.wait(time.Second)
			assert.Empty(t, r.verdicts)
			assert.Regexp(t, "was ignored|Too late", r.text())
		})
	}
}

func TestWhatFollowsAnAnswerLeavesTheNextRequestAlone(t *testing.T) {
	held := func(delay, repeat time.Duration) func(*rig) {
		return func(r *rig) { r.wait(delay - settleTime); r.typeEvery(repeat, slices.Repeat([]string{"y"}, 50)...) }
	}
	for name, c := range map[string]struct {
		answer string
		then   func(*rig)
	}{
		"a held key":              {"y", held(660*time.Millisecond, 40*time.Millisecond)},
		"one that repeats slowly": {"y", held(660*time.Millisecond, 2*settleTime)},
		"one held on a Mac":       {"y", held(1100*time.Millisecond, 90*time.Millisecond)},
		"Enter, from habit":       {"y", func(r *rig) { r.pressKeys("enter") }},
		"a reason from habit":     {"n", func(r *rig) { r.typeEvery(300*time.Millisecond, "q", "u", "i", "t", "y", "g", "enter") }},
	} {
		for _, opening := range [][]string{nil, {"enter"}} {
			r := twoRequests(t)
			r.pressKeys(append(opening, c.answer)...)
			r.dropAnswered()
			c.then(r)
			r.wait(time.Second)
			assert.Len(t, r.verdicts, 1, name)
			assert.False(t, r.closed, name)
			assert.Contains(t, r.text(), "was ignored", name)
		}
	}
}

func TestAnAnswerStandsWhenTheBoardIsLeftAtOnce(t *testing.T) {
	r := twoRequests(t)
	r.overlayKey = "ctrl+]"
	r.wait(time.Second)
	r.typeEvery(pasteGap, "y", "ctrl+]")
	assert.Len(t, r.verdicts, 1)
	assert.True(t, r.closed)
}

func TestAKeyIsOfferedOnlyOnceItCounts(t *testing.T) {
	r := twoRequests(t)
	assert.NotContains(t, r.text(), "y approve")
	r.wait(readingTime)
	assert.Contains(t, r.text(), "y approve")
	r.pressKeys("enter", "t")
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

func TestWhatIsBelowTheScreenIsNotApprovedUnawares(t *testing.T) {
	padded := func() *rig {
		r := newRig(t, member("ada", team.Blocked))
		r.send(waiting(permission("r1", "ada", "ls"+strings.Repeat("\n", 100)+"rm -r build")))
		return r
	}
	r := padded()
	assert.Contains(t, r.text(), "95 more lines, which enter shows")
	r.pressKeys("y")
	assert.Empty(t, r.verdicts)
	assert.Contains(t, r.text(), "lines 1–21 of 102")
	assert.Contains(t, r.text(), "Not approved yet: 81 lines are below.")
	r.pressKeys("y")
	assert.Len(t, r.verdicts, 1)

	r = padded()
	r.pressKeys("y")
	r.wheel(tea.MouseWheelDown, 2)
	assert.Contains(t, r.text(), "Not approved yet: 75 lines are below.")
	r.send(waiting())
	assert.NotContains(t, r.text(), "Not approved yet", "it was answered elsewhere")

	r = padded()
	r.pressKeys("enter", "end")
	assert.Contains(t, r.text(), "│ rm -r build")
	r.pressKeys("y")
	assert.Len(t, r.verdicts, 1)
}

func TestAFiveLineEditIsReadAndApprovedOnTheOverview(t *testing.T) {
	const context = "1\n2\n3\n4\n"
	ada := member("ada", team.Blocked)
	ada.Dir = t.TempDir()
	file := filepath.Join(ada.Dir, "cart.go")
	require.NoError(t, os.WriteFile(file, []byte(context+"a\nb\nc\nd\ne\n"+context), 0o600))
	edit := effect.Edit{Op: effect.Write, Path: file, Text: context + "A\nB\nC\nD\nE\n" + context}
	approvals := []supervisor.Approval{{ID: "r1", Member: "ada", Tool: "Write", Effect: &effect.Effect{Edits: []effect.Edit{edit}}}, {ID: "r2"}, {ID: "r3"}}
	r := newRig(t, ada)
	r.send(r.queue.renew(approvals, r.team.View, r.actor))
	assert.Regexp(t, `(?s)ada asks to use Write: cart.go \+5 -5\n.* 4\n +- a\n.*\+ E\n.*Members`, r.text())
	assert.Contains(t, r.View().Content, "\x1b[32m+ E")

	r.wait(time.Second)
	r.send(r.queue.renew(approvals, r.team.View, r.actor))
	assert.Contains(t, r.text(), "y approve", "nothing has changed")

	require.NoError(t, os.WriteFile(file, []byte(context+"another's\n"+context), 0o600))
	r.send(r.queue.renew(approvals, r.team.View, r.actor))
	assert.Contains(t, r.text(), "- another's")
	assert.NotContains(t, r.text(), "y approve")
	r.pressKeys("y")
	assert.Len(t, r.verdicts, 1)
}

func TestOrdinaryRequestsOfFiveTeammatesTakeOneKeyEach(t *testing.T) {
	const context = "1\n2\n3\n4\n"
	dir := t.TempDir()
	file := filepath.Join(dir, "cart.go")
	require.NoError(t, os.WriteFile(file, []byte(context+strings.Repeat("old\n", 5)+context), 0o600))
	writing := func(path, text string) effect.Effect {
		return effect.Effect{Edits: []effect.Edit{{Op: effect.Write, Path: path, Text: text}}}
	}
	for _, c := range []struct {
		effect effect.Effect
		shown  string
	}{
		{writing(file, context+strings.Repeat("new\n", 5)+context), `4\n( +- old\n){5}( +\+ new\n){5}(?s:.*)blocked-2 +claude`},
		{writing(file, context+strings.Repeat("new\n", 10)+context), `( +- old\n){5}( +\+ new\n){10}`},
		{writing(file+".new", strings.Repeat("new\n", 15)), `( +\+ new\n){15}`},
		{effect.Effect{Plan: strings.Repeat("step\n", 15)}, `( +step\n){15}`},
		{effect.Effect{Command: &effect.Command{Script: "npm ci &&\nnpm test", Dir: dir}}, `(?s)npm test\n.*blocked-5 +claude`},
	} {
		r := newRig(t, members(5, team.Blocked)...)
		var requests []request
		for _, p := range r.team.Members[1:] {
			requests = append(requests, newRequest(supervisor.Approval{ID: p.Name, Member: p.Name, Tool: "T", Effect: &c.effect, Rules: []string{"Edit"}}, dir, r.actor))
		}
		r.send(waiting(requests...))
		for i := range requests {
			r.wait(time.Second)
			assert.Regexp(t, c.shown, r.text())
			assert.Contains(t, r.text(), "5 blocked")
			r.pressKeys("y")
			require.Len(t, r.verdicts, i+1, r.text())
			r.dropAnswered()
		}
	}
}

func TestAPathThatItsRowCutsIsNotLeftOut(t *testing.T) {
	r := newRig(t, members(5, team.Blocked)...)
	edit := effect.Edit{Op: effect.Write, Path: filepath.Join(t.TempDir(), strings.Repeat("deep/", 20), "key"), Text: strings.Repeat("new\n", 10)}
	r.send(waiting(newRequest(supervisor.Approval{ID: "r1", Effect: &effect.Effect{Edits: []effect.Edit{edit}}}, "/shop", r.actor)))
	assert.Contains(t, r.text(), "■ /")
}

func TestAQuestionHasNoVerdict(t *testing.T) {
	r := newRig(t, member("ada", team.Blocked))
	r.send(waiting(asking("r1", "ada", "question", "question", "Tabs?")))
	r.pressKeys("enter", "y")
	assert.Empty(t, r.verdicts)
	assert.Contains(t, r.text(), "answered on the screen of ada")
	r.wait(time.Second)
	assert.Contains(t, r.text(), "enter go to it")
}

func TestARefusedVerdictIsShown(t *testing.T) {
	r := twoRequests(t)
	r.refusal = team.RefusedError("only the user may answer a request")
	r.pressKeys("y")
	assert.Contains(t, r.text(), "only the user may answer a request")
	assert.NotContains(t, r.text(), "Approved")
}
