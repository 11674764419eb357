//go:build compat

package compat_test

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	blockingHook = `{"hooks": {"MessageSend": [{"hooks": [{"type": "command", "command": "! grep -q forbidden || exit 2"}]}]}}`
	reviewerRole = "---\nname: reviewer\ndescription: Reviews\ntools: Read, Grep, Edit\ndisallowedTools: Write\n---\nReview.\n"

	tokenCap = "6" // three launches of the stand-in for Claude Code
)

// startWithSettings starts a team with a hook, a token cap, and a lead that is planning.
func (w *world) startWithSettings() {
	w.t.Helper()
	w.installStandInClaude()
	w.WriteFile(w.stateFile("ciurma.json"), blockingHook)
	w.WriteFile(w.stateFile("agents", "reviewer.md"), reviewerRole)
	w.startTeam("--max-tokens", tokenCap, "--permission-mode", "plan")
}

// spawnModels adds cleo and pia, and lets pia's mail through to cleo.
func (w *world) spawnModels() {
	w.t.Helper()
	w.Must("spawn", "cleo", "--agent", "claude", "--role", "reviewer", "--model", "opus", "--permission-mode", "bypassPermissions", "--",
		"--effort", "high", "--add-dir", w.Home, "--allowedTools", "Read", "--disallowedTools", "WebFetch", "--tools", "Read,Grep,Bash",
		"--setting-sources", "user", "--settings", "{}", "--fallback-model", "haiku")

	// A plan is trusted only if a planning lead, and not the user, asked for the teammate.
	w.Must("spawn", "pia", "--agent", "claude", "--as", "team-lead")

	w.Must("send", "cleo", "hello", "--as", "pia")
	var approvals []struct{ ID string }
	w.Await("pia's message to wait for approval", func() bool {
		w.decode(&approvals, "approvals")
		return len(approvals) > 0
	})
	w.Must("approve", approvals[0].ID, "--for-team")
	w.Await("the approval to be stored", func() bool { return w.storedShape()[approvedMailKey] != nil })
}

// reachTokenCap pauses the team, by the third launch of a model.
func (w *world) reachTokenCap() {
	w.t.Helper()
	w.Must("restart", "cleo")
	w.awaitTeam("paused")
}

// assertSettingsHold checks the pause, the cap, the hook and how cleo is launched. It ends the pause.
func (r *releasedTeam) assertSettingsHold() {
	r.t.Helper()
	assert.Equal(r.t, "paused", r.status().State)
	assert.Equal(r.t, refused, r.Run("continue").Code, "the token cap holds")
	r.Must("continue", "--max-tokens", "1000")
	assert.Equal(r.t, refused, r.Run("send", "ana", "forbidden").Code, "the hook blocks")

	require.NoError(r.t, os.Remove(r.argvFile("cleo")))
	r.Must("restart", "cleo")
	flags := r.launchFlags("cleo")
	for flag, values := range map[string][]string{
		"--resume":          {r.conversation},
		"--model":           {"opus"},
		"--permission-mode": {"bypassPermissions"},
		"--effort":          {"high"},
		"--add-dir":         {r.Home},
		"--allowedTools":    {"Read"},
		"--disallowedTools": {"WebFetch", "Write"}, // hers, and her role's
		"--tools":           {"Read,Grep"},         // those that she and her role both have
		"--setting-sources": {"user"},
		"--fallback-model":  {"haiku"},
	} {
		assert.Subset(r.t, flags[flag], values, "cleo's %s", flag)
	}
}

func (w *world) argvFile(member string) string {
	return filepath.Join(w.Home, member+".argv")
}

// launchFlags returns the values of each flag of a stand-in's latest launch.
func (w *world) launchFlags(member string) map[string][]string {
	w.t.Helper()
	argv, err := os.ReadFile(w.argvFile(member))
	require.NoError(w.t, err)
	flags := map[string][]string{}
	var flag string
	for arg := range strings.FieldsSeq(string(argv)) {
		if strings.HasPrefix(arg, "--") {
			flag, arg, _ = strings.Cut(arg, "=")
		}
		if arg != "" {
			flags[flag] = append(flags[flag], arg)
		}
	}
	return flags
}

// approvedMailKey lists who may write to a member in bypass mode. It lasts as long as the supervisor.
const approvedMailKey = "ciurma/" + teamName + "/team.json .cleared"

// storedShape returns the keys of the files that describe the team, its members and its tasks.
// A key that the new program has renamed or dropped goes when its file is rewritten, so
// a comparison finds it even if no test looks for its effect.
func (w *world) storedShape() shape {
	w.t.Helper()
	stored, root := shape{}, os.DirFS(w.stateFile())
	for _, pattern := range []string{
		"ciurma/*/*.json", "ciurma/*/members/*/*.json", "ciurma/*/worktrees/*.json", "teams/*/config.json", "tasks/*/*.json",
	} {
		files, _ := fs.Glob(root, pattern) // The pattern is well formed.
		require.NotEmpty(w.t, files, pattern)
		for _, file := range files {
			data, err := fs.ReadFile(root, file)
			require.NoError(w.t, err)
			var value any
			require.NoError(w.t, json.Unmarshal(data, &value), file)
			stored.add(file, value)
		}
	}
	maps.DeleteFunc(stored, func(key string, _ []string) bool { return strings.HasSuffix(key, " .holdup") }) // it comes and goes with the mail
	return stored
}
