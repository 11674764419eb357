//go:build bench && linux

package bench_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit/model"
)

// A stage is a rig with the pinned Claude Code and a scripted model of its own.
type stage struct {
	rig
	model *model.Server
}

func newStage(t *testing.T) stage {
	m := model.New(t)
	s := stage{newRig(t), m}
	s.InstallClaude(m)
	s.WriteFile(filepath.Join(s.Home, ".claude", "settings.json"), `{"permissions": {"allow": ["Bash(sleep:*)", "Write"]}}`)
	return s
}

// inboxFile returns the path of a member's inbox, which is the same in both kinds of team.
func (s stage) inboxFile(member string) string {
	configs, _ := filepath.Glob(filepath.Join(s.Home, ".claude", "teams", "*", "config.json"))
	require.Len(s.t, configs, 1)
	return filepath.Join(filepath.Dir(configs[0]), "inboxes", member+".json")
}

// A manner is what differs between ciurma's teams and Claude Code's own.
type manner interface {
	// send sends a message, and returns the moment from which its delivery is timed.
	send(to, text string) time.Time
	// alias is the name by which the model knows a member.
	alias(member string) string
	spawn(name, prompt string) model.Step
	remove(name string) model.Step
	pid(member string) int
	// leadIsDue reports whether the lead has mail that is about to reach it.
	leadIsDue() bool

	// planChain makes the tasks 1 to 3, each after the one before.
	planChain() []model.Step
	spawnFor(task, name, prompt string) model.Step
	claim(task string) model.Step
	// complete also sees to it that the first of those waiting, if any, gets the result.
	complete(task, result string, waiting []string) []model.Step
	// goAhead is the text that tells a task's owner that the one before has ended with the result.
	goAhead(task, result string) string
	shutDownAll() []model.Step
	// agree answers the shutdown request among the news, and is nil if there is none.
	agree(news string) model.Step
}

// A side is a team of Claudes in tmux, led by a Claude.
type side struct {
	stage
	manner
}

const opening = "Stand by for orders."

func newSide(s stage, m manner, command ...string) side {
	s.open(append(command, "--permission-mode", "manual", opening)...)
	s.model.Await(m.alias(team.Lead), opening)
	s.settle()
	return side{s, m}
}

// order types words that have the lead call a tool, and returns when the model told it to.
func (s side) order(words string, step model.Step) time.Time {
	lead := s.alias(team.Lead)
	s.model.On(lead, words, step)
	s.prompt(words)
	return s.model.Await(lead, words).At
}

// prompt types words to the lead.
func (s side) prompt(words string) {
	pane := s.Panes()[0]
	s.Tmux("send-keys", "-t", pane, "-l", words)
	s.AwaitScreen(pane, words)
	s.Tmux("send-keys", "-t", pane, "Enter")
}

// hire has the lead spawn a teammate, and returns the time to its first model request.
func (s side) hire(name string) time.Duration {
	prompt := "Welcome aboard, " + name + "."
	ordered := s.order("Hire "+name+".", s.spawn(name, prompt))
	return s.model.Await(s.alias(name), prompt).At.Sub(ordered)
}

// rest waits until the lead has heard a teammate's answer, and all is quiet.
func (s side) rest(answer string) {
	s.model.Await(s.alias(team.Lead), answer)
	s.settle()
}

// enlist is hire, up to where the teammate is idle.
func (s side) enlist(name string) time.Duration {
	answer := name + " is aboard."
	s.model.On(s.alias(name), "Welcome aboard, "+name+".", model.Say(answer))
	took := s.hire(name)
	s.rest(answer)
	return took
}

func (s side) dismiss(name string) {
	s.order("Dismiss "+name+".", s.remove(name))
	s.Await(name+"'s pane to close", func() bool { return len(s.Panes()) == 1 })
	s.settle()
}
