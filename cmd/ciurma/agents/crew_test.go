//go:build agents

// Package agents_test runs the real agent CLIs as members of real teams, against a scripted model.
package agents_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
	"ciurma/supervisor"
)

// A crew is a world with ciurma and a scripted model in it, for one team named "crew".
type crew struct {
	*testkit.World
	t     *testing.T
	model *model.Server
}

// newCrew makes the world, and installs agents in it, such as (*testkit.World).InstallClaude.
func newCrew(t *testing.T, installs ...func(*testkit.World, *model.Server)) *crew {
	t.Helper()
	c := &crew{t: t, model: model.New(t), World: testkit.NewWorld(t)}
	c.InstallCiurma()
	for _, install := range installs {
		install(c.World, c.model)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s\n%s", c.Run("status", "--team", "crew").Stdout, c.Run("log", "--team", "crew").Stdout)
		}
		c.Run("stop", "--force")
	})
	return c
}

// start starts the team detached. With no arguments its lead is a shell, which leaves the test in charge.
func (c *crew) start(args ...string) {
	c.t.Helper()
	if len(args) == 0 {
		args = []string{"--agent", "command"}
	}
	c.Must(append([]string{"start", "--detach", "--team", "crew"}, args...)...)
}

// team gives the team's files, for what no command prints.
func (c *crew) team() team.Team {
	return team.Team{Root: filepath.Join(c.Home, ".claude"), Name: "crew"}
}

// decode runs a command with --json.
func (c *crew) decode(v any, args ...string) {
	c.t.Helper()
	require.NoError(c.t, json.Unmarshal([]byte(c.Must(append(args, "--json")...)), v))
}

// member returns a member's status, which is zero if there is no such member.
func (c *crew) member(name string) team.MemberStatus {
	c.t.Helper()
	var status team.Status
	c.decode(&status, "status", "--team", "crew")
	for _, m := range status.Members {
		if m.Name == name {
			return m
		}
	}
	return team.MemberStatus{}
}

// await returns the member's status once it is in the state with no mail waiting, or blocked.
func (c *crew) await(name string, state team.State) (m team.MemberStatus) {
	c.t.Helper()
	c.Await(name+" to be "+string(state), func() bool {
		m = c.member(name)
		return m.State == state && (state != team.Idle || m.Unread == 0)
	})
	return m
}

// awaitApprovals returns the queue once it has n requests.
func (c *crew) awaitApprovals(n int) (waiting []supervisor.Approval) {
	c.t.Helper()
	c.Await("the queue of approvals", func() bool {
		c.decode(&waiting, "approvals")
		return len(waiting) == n
	})
	return waiting
}

// awaitOutput runs a command again and again, until it prints the text.
func (c *crew) awaitOutput(text string, args ...string) {
	c.t.Helper()
	c.Await(strings.Join(args, " ")+" to print "+text, func() bool { return strings.Contains(c.Run(args...).Stdout, text) })
}

// say types a line in a member's pane, as the person.
func (c *crew) say(name, line string) {
	c.t.Helper()
	pane := c.member(name).Pane
	c.Tmux("send-keys", "-t", pane, "-l", line)
	c.AwaitScreen(pane, line)
	c.Tmux("send-keys", "-t", pane, "Enter")
}

// kill kills a member's agent outright.
func (c *crew) kill(name string) {
	c.t.Helper()
	pid := c.member(name).PID
	require.Positive(c.t, pid)
	require.NoError(c.t, syscall.Kill(pid, syscall.SIGKILL))
}
