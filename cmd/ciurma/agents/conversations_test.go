//go:build agents

package agents_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

// byHand runs an agent as the user would once the team is gone, and returns its screen once that shows the text.
func (c *crew) byHand(text string, argv ...string) string {
	c.t.Helper()
	c.AwaitNoLeftovers()
	pane := c.Tmux(append([]string{"new-session", "-d", "-P", "-F", "#{pane_id}", "-x", "160", "-y", "50", "-c", c.Dir}, argv...)...)
	c.AwaitScreen(pane, text)
	screen := c.Screen(pane)
	c.Tmux("kill-pane", "-t", pane)
	c.AwaitNoLeftovers()
	return screen
}

// output runs a program to its end.
func (c *crew) output(program string, args ...string) []byte {
	c.t.Helper()
	out, err := c.Command(program, args...).Output()
	require.NoError(c.t, err, "%s", out)
	return out
}

// assertCounted waits for a member's count to take in each of its requests, and no more.
func (c *crew) assertCounted(name string) {
	c.t.Helper()
	var counted, spent int64
	c.Await("the tokens of "+name, func() bool {
		if used := c.member(name).Tokens; used != nil {
			counted = used.Output
		}
		spent = int64(len(c.model.Requests(name))) * model.OutputTokens
		return counted >= spent
	})
	assert.Equal(c.t, spent, counted, "the tokens of %s", name)
}

// switchConversation types a command in alice's pane, and waits for the conversation that it opens.
func (c *crew) switchConversation(command string) {
	c.t.Helper()
	before := c.member("alice").Conversation
	c.say("alice", command)
	c.Await("another conversation", func() bool { return c.member("alice").Conversation != before })
}

func TestTheUsersClaudeConversationsStayTheirs(t *testing.T) {
	t.Parallel()
	const continued, borrowed = "11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"
	c := newCrew(t, (*testkit.World).InstallClaude)
	c.output("claude", "--print", "--session-id", borrowed, "borrowed words")
	c.byHand(model.DefaultAnswer, "claude", "--permission-mode", "manual", "--session-id", continued, "my own words")

	c.start("--agent", "claude", "--permission-mode", "manual", "--max-tokens", "100", "--", "--continue")
	lead := c.await(team.Lead, team.Idle)
	require.Equal(t, continued, lead.Conversation)
	require.Nil(t, lead.Tokens, "the team has spent nothing")
	c.Must("continue", "--max-tokens", "0")

	c.spawnClaude("alice")
	c.tellAlice("first words")
	first := c.member("alice").Conversation
	c.switchConversation("/branch")
	c.tellAlice("words in a branch")
	c.switchConversation("/resume " + borrowed)
	c.tellAlice("words in theirs")
	c.switchConversation("/clear")
	c.tellAlice("last words")
	c.assertCounted("alice")
	c.Must("send", team.Lead, "a word with the lead", "--wait")
	c.assertCounted(team.Lead)
	c.spawnClaude("bob", "--", "--resume", continued, "--fork-session")
	c.Must("send", "bob", "words in a fork")
	assert.Contains(t, c.model.Await("bob", "words in a fork").All, "my own words")
	c.assertCounted("bob")
	c.CutPower()

	assert.NotContains(t, c.byHand("my own words", "claude", "--permission-mode", "manual", "--continue"), "words in a fork")
	picker := c.byHand("ago", "claude", "--permission-mode", "manual", "--resume")
	for _, title := range []string{"alice", "bob", "Branch", team.Lead} {
		assert.NotContains(t, picker, title)
	}
	theirs, err := filepath.Glob(filepath.Join(c.Home, ".claude/projects/*", borrowed+".jsonl"))
	require.NoError(t, err)
	require.Len(t, theirs, 1, "a conversation that was resumed in her pane stays where it was")
	rows, err := os.ReadFile(theirs[0])
	require.NoError(t, err)
	assert.Empty(t, regexp.MustCompile(`"customTitle":"\w*"`).FindAllString(string(rows), 1), "and gets no name")

	c.output("claude", "--print", "--resume", first, "hers, by hand")
	assert.Contains(t, c.model.Await("", "hers, by hand").All, "first words", "it goes on, with no briefing")
}

func TestTheUsersCodexConversationsStayTheirs(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallCodex)
	c.start("--agent", "codex", "the lead's words")
	c.model.Await(team.Lead, "the lead's words")
	c.Must("spawn", "alice", "--agent", "codex")
	c.tellAlice("first words")
	c.switchConversation("/fork")
	c.tellAlice("last words")
	c.Must("stop")
	log := c.Must("log", "alice")
	assert.Equal(t, 2, strings.Count(log, "alice says: "), "each answer of both conversations, once:\n%s", log)

	c.byHand("the lead's words", "codex", "resume", "--no-daemon", "--last")
	archived, err := os.ReadDir(filepath.Join(c.Home, ".codex/archived_sessions"))
	require.NoError(t, err)
	assert.Len(t, archived, 2)

	c.Must("resume", "--detach")
	c.tellAlice("back again")
	assert.Equal(t, 1, c.shown("alice", "first words"))
	assert.Equal(t, 1, c.shown("alice", "last words"))
	c.assertCounted("alice")
}

func TestTheUsersOpenCodeConversationsStayTheirs(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallOpenCode)
	c.start("--agent", "opencode", "the lead's words")
	c.model.Await(team.Lead, "the lead's words")
	own := c.await(team.Lead, team.Idle).Conversation
	c.Must("spawn", "alice", "--agent", "opencode")
	spawned := time.Now().UnixMilli()
	c.model.On("alice", "last words", model.NewGate(), model.Say("never said"))
	c.Must("send", "alice", "last words")
	c.model.Await("alice", "last words")
	c.Must("stop")

	var latest []struct {
		ID, Title string
		Updated   int64
	}
	require.NoError(t, json.Unmarshal(c.output("opencode", "session", "list", "--format", "json"), &latest))
	require.Len(t, latest, 2)
	assert.Equal(t, own, latest[0].ID)
	assert.Equal(t, "Untitled", latest[0].Title, "the title that the scripted model gives")
	assert.Less(t, latest[0].Updated, spawned, "nothing that she does changes it")

	c.start("--agent", "opencode", "one more thing", "--", "--continue")
	assert.Contains(t, c.model.Await(team.Lead, "one more thing").All, "the lead's words")
	c.Await("the count", func() bool { return c.member(team.Lead).Tokens != nil })
	assert.EqualValues(t, model.OutputTokens, c.member(team.Lead).Tokens.Output)
}
