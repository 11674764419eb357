package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

const promptRow = `{"type":"user","message":{"content":"hi"}}` + "\n"

func memberSpec(name string, args ...string) agent.Spec {
	return agent.Spec{Member: team.Member{Name: name, Options: team.Options{Args: args}}}
}

// newProject returns a folder like those that Claude Code keeps a project's transcripts in.
func newProject(t *testing.T) string { return filepath.Join(t.TempDir(), "projects", "-the-project") }

func appendRows(t *testing.T, path string, rows ...string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	require.NoError(t, err)
	defer file.Close()
	for _, row := range rows {
		_, err = file.WriteString(row)
		require.NoError(t, err)
	}
}

// enterConversation plays the SessionStart of a conversation that has a turn, and returns its transcript.
func (r *rig) enterConversation(t *testing.T, project, id, source string) string {
	t.Helper()
	path := filepath.Join(project, id+".jsonl")
	appendRows(t, path, promptRow)
	r.hook(hookCall{Event: "SessionStart", SessionID: id, TranscriptPath: path, Source: source})
	return path
}

func TestOnlyATeammatesNewConversationIsNamed(t *testing.T) {
	resumed := team.Conversation{ID: "old", Transcript: filepath.Join(t.TempDir(), "old.jsonl")}
	appendRows(t, resumed.Transcript, promptRow)
	restarted := memberSpec("alice", "--name", "mine")
	restarted.Resume = resumed
	for _, spec := range []agent.Spec{memberSpec(team.Lead), memberSpec(team.Lead, "--continue"), memberSpec("alice", "--resume", "theirs"), restarted} {
		assert.NotContains(t, startRig(t, spec).Command().Argv, "--name")
	}
	assert.Equal(t, "alice", after(t, startRig(t, memberSpec("alice")).Command().Argv, "--name"))
	assert.Equal(t, "mine", after(t, startRig(t, memberSpec(team.Lead, "-c", "-n", "mine")).Command().Argv, "--name"))
}

func TestOnlyConversationsBegunForATeammateAreSetAside(t *testing.T) {
	r, project := startRig(t, memberSpec("alice")), newProject(t)
	first := after(t, r.Command().Argv, "--session-id")
	for _, step := range []struct {
		id, source string
		aside      bool
	}{
		{first, "startup", true},
		{first, "compact", true},
		{"branch", "fork", true},
		{"theirs", "resume", false},
		{"theirs", "compact", false},
		{"their-branch", "fork", false},
		{"cleared", "clear", true},
		{"theirs", "resume", false},
		{first, "resume", true},
		{"second-branch", "fork", true},
	} {
		assert.Equal(t, step.aside, isAside(r.enterConversation(t, project, step.id, step.source)), step)
	}

	lead := startRig(t, memberSpec(team.Lead))
	assert.False(t, isAside(lead.enterConversation(t, project, after(t, lead.Command().Argv, "--session-id"), "startup")))
	assert.False(t, isAside(lead.enterConversation(t, project, "leads", "clear")))
	lead.enterConversation(t, project, first, "resume")
	assert.False(t, isAside(lead.enterConversation(t, project, "leads-branch", "fork")))
	assert.False(t, isAside(startRig(t, memberSpec("bob", "--session-id", "named")).enterConversation(t, project, "named", "startup")))
}

func TestAForkThatATeammateIsSpawnedInIsItsOwn(t *testing.T) {
	r := startRig(t, memberSpec("alice", "--resume", "theirs", "--fork-session"))
	argv := r.Command().Argv
	assert.Subset(t, argv, []string{"--resume", "theirs", "--fork-session", "--name", "alice"})
	assert.True(t, isAside(r.enterConversation(t, newProject(t), after(t, argv, "--session-id"), "fork")))

	assert.NotContains(t, startRig(t, memberSpec(team.Lead, "-c", "--fork-session")).Command().Argv, "--session-id")
	named := startRig(t, memberSpec("bob", "-c", "--fork-session", "--session-id", "named"))
	assert.False(t, isAside(named.enterConversation(t, newProject(t), "named", "fork")))
}

func TestSettingATranscriptAsideLosesNoRow(t *testing.T) {
	project := newProject(t)
	path, aside := filepath.Join(project, "a.jsonl"), filepath.Join(project, "..", asideFolder, "a.jsonl")
	appendRows(t, path, "before\n")
	open, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	defer open.Close()
	require.NoError(t, setAside(path))
	require.NoError(t, setAside(path))
	fmt.Fprintln(open, "while open")
	appendRows(t, path, "after\n")
	assert.Equal(t, "before\nwhile open\nafter\n", contents(t, aside))

	t.Run("after it was written anew", func(t *testing.T) {
		require.NoError(t, os.Remove(path))
		appendRows(t, path, "anew\n")
		require.NoError(t, setAside(path))
		assert.Equal(t, "anew\n", contents(t, aside))
	})
	t.Run("and its link goes once it has expired", func(t *testing.T) {
		next, theirs := filepath.Join(project, "b.jsonl"), filepath.Join(project, "theirs.jsonl")
		require.NoError(t, os.Remove(aside))
		require.NoError(t, os.Symlink("/on/another/disk.jsonl", theirs))
		appendRows(t, next, promptRow)
		require.NoError(t, setAside(next))
		left, err := filepath.Glob(filepath.Join(project, "*"))
		require.NoError(t, err)
		assert.Equal(t, []string{next, theirs}, left)
	})
	t.Run("where there is no room for it", func(t *testing.T) {
		path := filepath.Join(newProject(t), "a.jsonl")
		appendRows(t, path, "kept\n")
		appendRows(t, filepath.Join(path, "..", "..", asideFolder))
		require.Error(t, setAside(path))
		assert.Equal(t, "kept\n", contents(t, path))
	})
	t.Run("from a project's folder that is a link", func(t *testing.T) {
		project := newProject(t)
		require.NoError(t, os.MkdirAll(filepath.Dir(project), 0o700))
		require.NoError(t, os.Symlink(t.TempDir(), project))
		path := filepath.Join(project, "a.jsonl")
		appendRows(t, path, "kept\n")
		require.NoError(t, setAside(path))
		assert.Equal(t, "kept\n", contents(t, path))
	})
}

func replyRow(id string, age time.Duration, output int) string {
	return fmt.Sprintf(`{"type":"assistant","timestamp":%q,"message":{"id":%q,"usage":{"output_tokens":%d}}}`+"\n",
		time.Now().Add(-age).Format(time.RFC3339Nano), id, output)
}

func TestAForkDoesNotCountWhatItsSourceSpentWhileItStarted(t *testing.T) {
	r := startRig(t, memberSpec("alice", "--continue", "--fork-session"))
	r.transcript.tokens.since = time.Now().Add(-time.Hour) // the launch was slow
	path := r.enterConversation(t, newProject(t), after(t, r.Command().Argv, "--session-id"), "fork")
	appendRows(t, path, replyRow("the lead's", time.Minute, 1000), replyRow("own", 0, 1))
	r.Close()
	assert.Equal(t, team.Tokens{Output: 1}, agenttest.Next[agent.TokenUsage](r.host).Tokens)
}

func TestOnlyTheRepliesOfThisRunAreCountedAndEachOnce(t *testing.T) {
	r, project := startRig(t, memberSpec(team.Lead, "--continue")), newProject(t)
	file := func(name string) string { return filepath.Join(project, name) }
	spent := func() int64 {
		r.Close()
		reports := append([]agent.TokenUsage{{}}, agenttest.Reported[agent.TokenUsage](r.host)...)
		return reports[len(reports)-1].Tokens.Output
	}

	old := replyRow("old", time.Hour, 1000)
	appendRows(t, file("a.jsonl"), old)
	appendRows(t, file("a/subagents/agent-1.jsonl"), replyRow("old subagent's", time.Hour, 1000))
	r.enterConversation(t, project, "a", "resume")
	assert.Zero(t, spent(), "a conversation that is continued")

	own := replyRow("own", 0, 2)
	appendRows(t, file("a.jsonl"), replyRow("own", 0, 1), own, own, `{"type":"assistant","message":{"model":"<synthetic>","usage":{"output_tokens":9}}}`+"\n")
	assert.EqualValues(t, 2, spent(), "a reply of several rows")

	appendRows(t, file("a/subagents/workflows/w/agent-2.jsonl"), replyRow("subagent's", 0, 10))
	appendRows(t, file("a/subagents/model-calls/calls.jsonl.record"),
		`{"uuid":"u","attachment":{"type":"model_call","source":"compact","came":{"usage":{"output_tokens":20}}}}`+"\n")
	r.enterConversation(t, project, "b", "fork")
	appendRows(t, file("b.jsonl"), old, own)
	assert.EqualValues(t, 32, spent(), "a subagent, a compaction, and a fork whose copies come late")

	appendRows(t, file("a.jsonl"), replyRow("made outside the team meanwhile", 0, 1000))
	r.enterConversation(t, project, "a", "resume")
	appendRows(t, file("a.jsonl"), replyRow("next", 0, 100))
	assert.EqualValues(t, 132, spent(), "a conversation that is come back to")
}
