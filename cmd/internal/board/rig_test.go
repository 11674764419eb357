package board

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ciurma/internal/effect"
	"ciurma/internal/team"
	"ciurma/supervisor"
	"ciurma/tasks"
)

// A rig is a board at 80x24 with a clock of its own, whose verdicts go nowhere.
type rig struct {
	*model
	clock    time.Time
	verdicts []supervisor.Verdict
	refusal  error // what a verdict meets with
	closed   bool
}

func newRig(t *testing.T, teammates ...team.Presence) *rig {
	r := &rig{clock: epoch()}
	r.model = newModel(t.Context(), team.Actor{Team: team.Team{Root: t.TempDir(), Name: "shop"}, Name: team.User, Person: true}, palette{})
	r.now = func() time.Time { return r.clock }
	r.redrawIn = func(time.Duration) tea.Cmd { return nil }
	r.decide = func(_ context.Context, _ team.Actor, v supervisor.Verdict) error {
		r.verdicts = append(r.verdicts, v)
		return r.refusal
	}
	r.send(tea.WindowSizeMsg{Width: 80, Height: 24})
	r.send(running(teammates...))
	return r
}

func epoch() time.Time { return time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC) }

// send delivers a message, and then the outcome of any action that it starts.
func (r *rig) send(msg tea.Msg) {
	if _, quit := msg.(tea.QuitMsg); quit {
		r.closed = true
	} else if batch, ok := msg.(tea.BatchMsg); ok {
		for _, cmd := range batch {
			r.send(cmd())
		}
	} else if _, cmd := r.Update(msg); cmd != nil {
		r.send(cmd())
	}
}

// wait lets time pass.
func (r *rig) wait(d time.Duration) {
	r.clock = r.clock.Add(d)
	r.send(redraw{})
}

// pressKeys presses keys at the pace of someone who reads the screen.
func (r *rig) pressKeys(keys ...string) {
	for _, name := range keys {
		r.wait(time.Second)
		r.send(key(name))
		if r.held != nil {
			r.wait(settleTime)
		}
	}
}

// typeEvery presses keys at a steady pace.
func (r *rig) typeEvery(gap time.Duration, keys ...string) {
	for _, name := range keys {
		r.send(key(name))
		r.wait(gap)
	}
}

// typeAtOnce presses keys with no time between them.
func (r *rig) typeAtOnce(keys ...string) {
	for _, name := range keys {
		r.send(key(name))
	}
}

func key(name string) tea.KeyPressMsg {
	if char, ok := strings.CutPrefix(name, "ctrl+"); ok {
		return tea.KeyPressMsg{Code: rune(char[0]), Mod: tea.ModCtrl}
	}
	named := map[string]rune{"up": tea.KeyUp, "down": tea.KeyDown, "end": tea.KeyEnd, "enter": tea.KeyEnter, "esc": tea.KeyEscape, "backspace": tea.KeyBackspace}
	if code, ok := named[name]; ok {
		return tea.KeyPressMsg{Code: code}
	}
	return tea.KeyPressMsg{Code: []rune(name)[0], Text: name}
}

func (r *rig) text() string { return ansi.Strip(r.View().Content) }

// running is a team whose lead is a shell.
func running(teammates ...team.Presence) snapshot {
	lead := member(team.Lead, team.Working)
	lead.Agent, lead.Kind = "command", team.Command
	return snapshot{View: team.View{Team: team.Team{Name: "shop"}, Condition: team.TeamRunning, Members: append([]team.Presence{lead}, teammates...)}}
}

func member(name string, state team.State) team.Presence {
	return team.Presence{Member: team.Member{Name: name, Agent: "claude", Kind: team.Model, Color: "blue"}, State: state, Since: epoch()}
}

// members returns n teammates, named after their state: idle-1, idle-2 and so on.
func members(n int, state team.State) (all []team.Presence) {
	for i := range n {
		all = append(all, member(fmt.Sprintf("%s-%d", state, i+1), state))
	}
	return all
}

func task(id int, status tasks.Status, owner string) team.Task {
	return team.Task{Task: tasks.Task{ID: strconv.Itoa(id), Subject: fmt.Sprintf("Step %d", id), Status: status, Owner: owner}}
}

func asking(id, name, kind, field, value string) request {
	input, _ := json.Marshal(map[string]string{field: value}) // strings always encode
	return newRequest(supervisor.Approval{ID: id, Member: name, Kind: kind, Tool: "Bash", Input: input}, "", team.Actor{})
}

func permission(id, name, command string) request {
	e := effect.Effect{Command: &effect.Command{Script: command, Dir: "/shop"}}
	return newRequest(supervisor.Approval{ID: id, Member: name, Kind: "permission", Tool: "Bash", Effect: &e}, "/shop", team.Actor{})
}

func waiting(requests ...request) queue { return queue{requests: requests} }
