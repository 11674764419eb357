//go:build compat

package compat_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// sampleEveryCommand takes a team through the states in which optional keys
// appear. A comment at the end of a line names the keys that it is there for.
func sampleEveryCommand(t *testing.T, binary string) *sampler {
	s := &sampler{world: newWorld(t, binary), printed: shape{}, sampled: map[string]bool{}}
	s.installStandInClaude()
	s.startTeam()
	s.sampleMembers()
	s.sampleTasks()
	s.sampleMail()
	s.sampleHistory()
	s.sampleDamage()
	return s
}

func (s *sampler) sampleMembers() {
	s.WriteFile(s.stateFile("agents", "writer.md"), "---\nname: writer\ndescription: Writes\nmodel: sonnet\n---\nWrite.\n")
	s.sample("roles")
	s.sample("spawn", "ana", "--agent", "command", "--worktree") // branch
	s.sample("spawn", "bob", "--agent", "command")
	s.sample("spawn", "wes", "--agent", "worker")
	s.sample("spawn", "cleo", "--agent", "claude", "--role", "writer", "--model", "gpt-5") // model, reason, remarks
	s.Await("cleo to ask for a permission", func() bool { return s.Must("approvals", "--json") != "[]" })
	s.sample("approvals")
	s.sample("status") // role, tokens, worktree
}

func (s *sampler) sampleTasks() {
	s.sample("task add", "fail", "--run", "false") // run
	s.Run("wait")                                  // failure
	s.sample("task add", "write", "--files", "a/**", "--owner", "ana")
	s.Must("task", "update", "2", "--description", "in full", "--as", "team-lead") // editors
	s.Must("task", "release", "2")                                                 // releases, releasedBy
	s.sample("task claim", "2", "--as", "ana")
	s.sample("task add", "review", "--after", "2", "--as", "cleo") // turn
	s.Must("task", "add", "edit", "--files", "b/**")
	s.sample("task claim", "4", "--as", "team-lead")
	s.sample("task add", "edit too", "--files", "b/c", "--owner", "bob") // waitsFor
	s.sampleTaskList(5)

	s.commit(s.member("ana").Worktree.Path, "work.txt")
	s.Must("task", "done", "2", "--as", "ana")            // commit
	s.WriteFile(s.stateFile("tasks", teamName, "6.json"), // activeForm, which only Claude Code writes
		`{"id": "6", "subject": "test", "description": "", "activeForm": "Testing", "status": "pending", "blocks": [], "blockedBy": []}`)
	s.sample("task claim", "6", "--as", "ana")
	s.sampleTaskList(6)
}

func (s *sampler) sampleTaskList(count int) {
	s.sample("task list")
	for id := 1; id <= count; id++ {
		s.sample("task show", strconv.Itoa(id))
	}
}

func (s *sampler) sampleMail() {
	s.sample("send", "bob", "hello", "--summary", "a greeting", "--as", "cleo") // summary, color, hops
	s.Must("task", "add", "later", "--after", "3", "--owner", "bob")            // quiet, topic, task, author
	s.sample("inbox", "--as", "bob", "--peek")

	s.WriteFile(s.inboxFile("ana"), // stranger; and revives and retries, which no sender leaves unread for long
		`[{"from": "outsider", "text": "hello", "timestamp": "2026-01-01T00:00:00Z"},
		  {"from": "user", "text": "go on", "timestamp": "2026-01-01T00:00:00Z", "ciurma": {"revives": true, "retries": true}}]`)
	s.sample("inbox", "--as", "ana")
}

func (s *sampler) sampleHistory() {
	s.Must("shutdown", "bob")
	s.Must("spawn", "bob", "--agent", "command") // reason, for the mail that the first bob left unread
	s.sample("log")
	s.sample("log --follow", "--timeout", "1ms")
}

func (s *sampler) sampleDamage() {
	require.NoError(s.t, os.Remove(s.inboxFile("ana")))
	require.NoError(s.t, os.Mkdir(s.inboxFile("ana"), 0o700))
	s.sample("send", "ana", "hello") // error

	s.WriteFile(filepath.Join(s.member("ana").Worktree.Path, ".git"), "damaged")
	s.WriteFile(s.stateFile("tasks", teamName, "1.json"), "damaged")
	s.WriteFile(s.stateFile("ciurma", "other", "team.json"), "damaged")
	s.CutPower()
	s.awaitTeam("crashed")
	s.sample("status") // reason, problems, worktree.error
	s.sample("teams")  // error
	s.sample("clean", "--dry-run")
	s.sample("doctor")
}

func (s *sampler) inboxFile(member string) string {
	return s.stateFile("teams", teamName, "inboxes", member+".json")
}
