//go:build compat

package compat_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A releasedTeam is a team that the release started, in the middle of its work.
//
//   - ana is a shell in a worktree. She has task 2, a commit, an uncommitted
//     file, and two messages to read.
//   - wes is a worker. He has completed task 1, and is running task 3, which
//     lasts until the file "proceed" exists.
//   - Task 4 has a command, and comes after 2 and 3.
//   - cleo is a stand-in for Claude Code in bypass mode, with a role, a model
//     and agent flags. pia is another, in plan mode, and may write to her.
//   - A hook blocks some messages, and the team is paused at its token cap.
type releasedTeam struct {
	*world
	ana          member   // as the release last showed her
	records      document // likewise
	stored       shape    // the keys in the release's files
	conversation string   // cleo's
}

func newReleasedTeam(t *testing.T) *releasedTeam {
	t.Helper()
	w := newWorld(t, released(t, "ciurma"))
	w.startWithSettings()
	w.Must("spawn", "ana", "--agent", "command", "--worktree")
	w.Must("spawn", "wes", "--agent", "worker")

	w.Must("task", "add", "prepare", "--run", "true")
	w.awaitTask("1", "completed")
	w.Must("task", "add", "write", "--description", "in full", "--files", "*.txt")
	w.Must("task", "claim", "2", "--as", "ana")
	w.Must("task", "add", "build", "--run", "until [ -e proceed ]; do sleep 0.05; done")
	w.Must("task", "add", "publish", "--after", "2,3", "--run", "touch published")
	w.awaitTask("3", "in_progress")
	w.awaitMember("wes", "working")

	w.Must("send", "ana", "already read")
	w.Must("inbox", "--as", "ana")
	w.Must("send", "ana", "first unread", "--summary", "first")
	w.Must("send", "ana", "second unread", "--as", "wes")

	worktree := w.member("ana").Worktree.Path
	w.commit(worktree, "committed.txt")
	w.WriteFile(filepath.Join(worktree, "draft.txt"), "draft")

	w.spawnModels()
	stored := w.storedShape() // now, since the pause will be over when it is compared
	w.reachTokenCap()
	resumed := w.launchFlags("cleo")["--resume"]
	require.Len(t, resumed, 1, "cleo has a conversation")
	return &releasedTeam{world: w, ana: w.member("ana"), records: w.readRecords(), stored: stored, conversation: resumed[0]}
}

// resume gives the team a new supervisor, which is meant to forget what mail was approved.
func (r *releasedTeam) resume() {
	r.t.Helper()
	r.Must("resume", "--detach")
	maps.DeleteFunc(r.stored, func(key string, _ []string) bool { return strings.HasPrefix(key, approvedMailKey) })
}

// readRecords returns the tasks, the history and ana's mail.
func (w *world) readRecords() document {
	w.t.Helper()
	var tasks, history, mail any
	w.decode(&tasks, "task", "list")
	w.decode(&history, "log")
	w.decode(&mail, "inbox", "--as", "ana", "--peek")
	return flatten(map[string]any{"tasks": tasks, "history": history, "mail": mail})
}

// assertNothingLost compares the team with what the release showed of it.
func (r *releasedTeam) assertNothingLost() {
	r.t.Helper()
	r.assertSettingsHold()
	r.awaitMember("ana", "working")
	r.awaitMember("wes", "working")
	assert.Equal(r.t, r.ana.Worktree, r.member("ana").Worktree)
	assert.Equal(r.t, "2", r.member("ana").Task)
	assert.Equal(r.t, "3", r.member("wes").Task)
	assert.Regexp(r.t, "(?s)### `wes`.*Task 1, `prepare`: completed.*of `ana`: 1 ahead, 1 uncommitted", r.Must("report"))

	now := r.readRecords()
	for _, path := range slices.Sorted(maps.Keys(r.records)) {
		if was := r.records[path]; now[path] != was {
			r.t.Errorf("%s was %v, and is now %v", path, was, now[path])
		}
	}
	assertShapeKept(r.t, r.stored, r.storedShape())
	if r.t.Failed() {
		r.t.FailNow() // the rest of the test would only time out
	}
}

// finishWork takes the tasks, the mail and the worktree to their end.
func (r *releasedTeam) finishWork() {
	r.t.Helper()
	assert.Equal(r.t, refused, r.Run("task", "claim", "2", "--as", "team-lead").Code, "ana's claim holds")
	r.Must("send", "wes", "hello", "--wait")
	r.Must("send", "ana", "third unread")

	// Ana acts from her own pane, where ciurma has to work out who she is.
	r.Tmux("send-keys", "-t", r.member("ana").Pane, "ciurma inbox && git add . && git commit -qm Finish && ciurma task done 2", "Enter")
	r.awaitTask("2", "completed")
	screen := r.Screen(r.member("ana").Pane)
	assert.Regexp(r.t, "(?s)first unread.*second unread.*third unread", screen)
	assert.NotContains(r.t, screen, "already read")
	assert.NotContains(r.t, r.Must("inbox", "--as", "ana", "--peek"), "unread")

	require.Equal(r.t, "5", r.Must("task", "add", "announce", "--after", "4", "--run", "touch announced"))
	r.WriteFile("proceed", "")
	r.Must("wait")
	r.Must("merge", "ana")
	for _, file := range []string{"published", "announced", "committed.txt", "draft.txt"} {
		assert.FileExists(r.t, filepath.Join(r.Dir, file))
	}
}

// changeMembersAndStop makes the requests that go to the supervisor, and through it to the runners.
func (r *releasedTeam) changeMembersAndStop() {
	r.t.Helper()
	for _, request := range []string{
		"spawn bob --agent worker", "approvals", "focus ana", "interrupt ana", "pause", "continue", "shutdown wes", "restart wes", "shutdown ana",
	} {
		r.Must(strings.Fields(request)...)
	}
	r.awaitMember("bob", "idle")
	r.awaitMember("wes", "idle")
	r.awaitMember("ana", "stopped")
	assert.NoDirExists(r.t, r.ana.Worktree.Path, "a merged worktree goes with its owner")
	r.Must("shutdown", "all")
	r.awaitMember("bob", "stopped")
	r.awaitMember("wes", "stopped")

	r.Must("stop")
	r.AwaitNoLeftovers()
	assert.Equal(r.t, "ended", r.status().State)
}
