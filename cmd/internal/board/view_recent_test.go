package board

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
)

// debaters are at work, each with an answer, two calls that have ended and one that runs.
func debaters(n int) snapshot {
	crew := members(n, team.Working)
	for i := range crew {
		crew[i].Options.Mode, crew[i].Options.Model = team.ModeManual, "claude-sonnet-4-6"
		recent := &crew[i].Activity.Recent
		recent.Say("The cache is to blame.\n\n"+strings.Repeat("Here is why. ", 100)+"That is all.", epoch())
		recent.Begin(team.Call{ID: "1", Tool: "Read", Detail: "cache.go", Began: epoch()})
		recent.End("1", team.CallDone, epoch())
		recent.Begin(team.Call{ID: "2", Tool: "Bash", Detail: "make lint", Began: epoch()})
		recent.End("2", team.CallFailed, epoch().Add(2*time.Second))
		recent.Begin(team.Call{ID: "3", Tool: "Bash", Detail: fmt.Sprint("npm test ", i+1), Began: epoch()})
	}
	s := running(crew...)
	for i := range 20 {
		s.messages = append(s.messages, team.Event{
			Time: epoch().Add(time.Duration(i) * time.Second), Kind: team.EventMessage, From: "working-1", To: "working-2",
			Text: fmt.Sprintf("point %d.\n%s\nend of %[1]d.", i+1, strings.Repeat("and so on ", 60)),
		})
	}
	return s
}

func TestEveryMemberShowsItsModeAndActivity(t *testing.T) {
	for size, row := range map[tea.WindowSizeMsg]string{
		{Width: 80, Height: 24}:  `working-%d +claude +sonnet-4-6 +working .*\n +manual +Bash: npm test %[1]d\n`,
		{Width: 200, Height: 50}: `working-%d +claude +sonnet-4-6 +manual +working .* Bash: npm test %[1]d\n`,
		{Width: 80, Height: 14}:  `working-%d +claude +sonnet-4-6 +working .* Bash: npm test %[1]d\n`,
	} {
		r := newRig(t)
		r.send(size)
		r.send(debaters(5))
		for i := range 5 {
			assert.Regexp(t, fmt.Sprintf(row, i+1), r.text())
		}
		assert.Contains(t, r.text(), "point 20.")
	}
}

func TestTheSelectedMemberShowsItsLastCallsAndAnswer(t *testing.T) {
	r := newRig(t)
	r.send(debaters(5))
	r.pressKeys("down", "down")
	assert.Regexp(t, `done +Read: cache.go\n.* failed +Bash: make lint\n.* running +Bash: npm test 1\n.* said: The cache is to blame.`, r.text())
	assert.Contains(t, r.text(), "Bash: npm test 5", "and the others keep their rows")

	r.pressKeys("v")
	assert.Contains(t, r.text(), "Bash: make lint (failed after 2s)")
	r.pressKeys("end")
	assert.Regexp(t, `That\s+is\s+all\.`, r.text())
}

func TestAMessageOpensInFull(t *testing.T) {
	r, s := newRig(t), debaters(1)
	r.send(s)
	r.pressKeys("up", "down")
	assert.Regexp(t, `▶ .*: point 16\.`, r.text(), "down leads from the last member to the messages")
	r.pressKeys("home")
	assert.Regexp(t, `▶ .*: point 1\.`, r.text())
	r.pressKeys("up")
	assert.Contains(t, r.text(), "▶ working-1")

	r.send(tea.KeyPressMsg{Code: tea.KeyTab})
	s.messages = append(s.messages[1:], team.Event{Kind: team.EventMessage, Text: "a newer one"})
	r.send(s)
	r.pressKeys("enter")
	assert.Contains(t, r.text(), "working-1 → working-2")
	assert.Contains(t, r.text(), "\nend of 20.")
}

func TestANoticeThatWasOvertakenIsShownInWords(t *testing.T) {
	var f feed
	notice := team.Notice{Type: team.TaskAssignment, TaskID: "1", Subject: "Schema"}
	f.remember(team.Event{Kind: team.EventOvertaken, From: "user", To: "ada", Text: notice.Letter().Text, Reason: "reassigned"})
	r, s := newRig(t), debaters(5)
	s.events = f.events
	r.send(s)
	r.pressKeys("up", "down", "end")
	assert.Regexp(t, `▶ .* user → ada, withdrawn \(reassigned\): Task 1 is assigned`, r.text())
	r.pressKeys("enter")
	assert.Contains(t, r.text(), "Not delivered: reassigned\n\nTask 1 is assigned to you: Schema")
}
