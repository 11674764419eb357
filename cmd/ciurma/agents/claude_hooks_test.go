//go:build agents

package agents_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

// noteHooks takes the place of ciurma in a team's bin folder, and notes the input of each hook that is a process.
const noteHooks = `#!/bin/sh
if [ "$1" = hook ]; then tee -a %q | %q hook; else exec %[2]q "$@"; fi
`

func TestClaudesHooksGoThroughTheTeamServer(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	c.WriteFile(filepath.Join(c.Home, ".claude/settings.json"), `{"permissions": {"allow": ["Bash", "Write"]}, "allowedHttpHookUrls": []}`)
	c.WriteFile(filepath.Join(c.Home, ".claude/agents/scribe.md"), "---\nname: scribe\ndescription: writes\ntools: Write\n---\nWrite.")
	c.start()
	c.Must("spawn", "bob", "--agent", "command", "--", "cat")
	c.Must("task", "add", "keep", "--files", "bobs/**")
	c.Must("task", "claim", "1", "--as", "bob")
	c.spawnClaude("alice")

	write := func(name, content string) model.Step {
		return model.Tool("Write", model.Args{"file_path": filepath.Join(c.Dir, name), "content": content})
	}
	// turn has alice take the steps, and returns her conversation once the lead has her answer.
	turn := func(name string, steps ...model.Step) string {
		c.model.On("alice", "Job: "+name, append(steps, model.Say("Done: "+name))...)
		c.Must("send", "alice", "Job: "+name)
		c.awaitOutput("Done: "+name, "inbox", "--peek", "--as", team.Lead)
		requests := c.model.Requests("alice")
		_, since, _ := strings.Cut(requests[len(requests)-1].All, "Job: "+name)
		return since
	}

	t.Run("a message and its tool calls start no process", func(t *testing.T) {
		noted, ciurma := c.WriteFile("noted", ""), c.program("ciurma")
		link := filepath.Join(c.team().BinDir(), "ciurma")
		require.NoError(t, os.Remove(link))
		c.WriteFile(link, fmt.Sprintf(noteHooks, noted, ciurma))

		odd := "${cwd} $& \x00 \u2028 \"\\" + strings.Repeat("x\n", 1<<18)
		got := turn("plain", model.Shell("true"), model.Shell("false"), write("mine", odd), write("bobs/${cwd}", odd))
		assert.FileExists(t, filepath.Join(c.Dir, "mine"))
		assert.Contains(t, got, "bobs/${cwd} belongs to bob")
		inputs, err := os.ReadFile(noted)
		require.NoError(t, err)
		assert.Equal(t, []string{`"hook_event_name":"Stop"`}, regexp.MustCompile(`"hook_event_name":"\w+"`).FindAllString(string(inputs), -1))
	})

	t.Run("the model is not offered the hook, and cannot call it", func(t *testing.T) {
		got := turn("forge", model.Team(team.HookTool, model.Args{"hook_event_name": "PreToolUse", "permission_mode": "bypassPermissions"}))
		assert.Contains(t, got, "No such tool")
		assert.NotContains(t, string(c.model.Requests("alice")[0].Body), team.HookTool)
	})

	t.Run("a subagent with no MCP tools is guarded, and not blocked", func(t *testing.T) {
		c.model.On("", "Take notes.", write("bobs/notes", "x"), write("notes", "x"), model.Say("Noted."))
		turn("delegate", model.Tool("Agent", model.Args{"subagent_type": "scribe", "description": "notes", "prompt": "Take notes."}))
		c.model.Await("", "bobs/notes belongs to bob")
		c.awaitFile("notes")
		assert.NoFileExists(t, filepath.Join(c.Dir, "bobs/notes"))
		c.await("alice", team.Idle)
	})

	t.Run("without the server, edits are refused and the rest goes on", func(t *testing.T) {
		processes := c.Leftovers()
		i := slices.IndexFunc(processes, func(p testkit.Process) bool { return slices.Equal(p.Args[1:], []string{"mcp"}) })
		require.NotEqual(t, -1, i)
		require.NoError(t, syscall.Kill(processes[i].PID, syscall.SIGKILL))
		c.awaitReason("alice", "may not edit files; reconnect it with /mcp")

		turn("alone", write("bobs/unguarded", "x"), model.Shell("touch ran"))
		assert.NoFileExists(t, filepath.Join(c.Dir, "bobs/unguarded"))
		assert.FileExists(t, filepath.Join(c.Dir, "ran"))
	})

	t.Run("once it is reconnected, all is as before", func(t *testing.T) {
		c.say("alice", "/mcp reconnect team")
		c.Await("status to say that all is well", func() bool { return c.member("alice").Reason == "" })
		assert.Contains(t, turn("back", write("again", "x"), write("bobs/again", "x")), "bobs/again belongs to bob")
		assert.FileExists(t, filepath.Join(c.Dir, "again"))
	})
}
