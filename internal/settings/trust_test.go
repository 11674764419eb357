package settings

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/hooks"
	"ciurma/internal/testkit"
)

func TestAnUntrustedProjectRunsAndWidensNothing(t *testing.T) {
	s := load(t, machine(t, files{
		user: "{" + hook(hooks.TaskCreated, "mine") + "}",
		project: `{"teammateMode": "tmux", "env": {"PATH": "."}, "disableAllHooks": true, "cleanupPeriodDays": 1,
			"permissions": {"defaultMode": "bypassPermissions", "deny": ["Bash"]}, ` + hook(hooks.TaskCreated, "theirs") + "}",
		local:                         `{"env": {"A": "b"}, "crossSessionInbound": "accept", "enabledPlugins": {"a@b": true}}`,
		projectOwn:                    "not even JSON",
		"project/.claude/agents/a.md": "",
	}))
	assert.Equal(t, []string{"mine"}, commands(s))
	assert.Equal(t, Settings{
		TeammateMode: "tmux", Deny: []string{"Bash"},
		LeftOut: []string{
			"hooks", "env", "disableAllHooks", "cleanupPeriodDays", "permissions.defaultMode",
			"enabledPlugins", "ciurma.json", "roles",
		},
		CheckLeftOut: true,

		Env: map[string]string{}, CleanupPeriodDays: 30, MaxTeammates: 64,
		OrphanGrace: s.OrphanGrace, StallAfter: s.StallAfter, WakeAfter: s.WakeAfter, CheckTimeout: s.CheckTimeout, BoardKey: s.BoardKey, Hooks: s.Hooks, Sources: s.Sources,
	}, s)
}

func TestTheHomeFolderIsNoProject(t *testing.T) {
	src := machine(t, files{user: `{"env": {"A": "b"}}`, userOwn: "{}", "home/.claude/agents/a.md": ""})
	src.Dir = filepath.Dir(src.Root)
	s := load(t, src)
	assert.Equal(t, "b", s.Env["A"])
	assert.Empty(t, s.LeftOut)
}

func TestTrustIsForThatVeryFolder(t *testing.T) {
	src := trusting(t, files{"project/sub/file": ""})
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(src.Dir, link))
	for dir, want := range map[string]bool{src.Dir: true, link: true, src.Dir + "/sub": false, src.Dir + "/..": false, "": false} {
		src.Dir = dir
		assert.Equal(t, want, Trusted(src), dir)
	}
}

func TestClaudeCodesTrustCounts(t *testing.T) {
	for state, want := range map[string]bool{
		`{"projects": {"$TOP/project": {"hasTrustDialogAccepted": true}}}`:  true,
		`{"projects": {"$TOP/project": {"hasTrustDialogAccepted": false}}}`: false,
		`{"projects": {"$TOP": {"hasTrustDialogAccepted": true}}}`:          false,
		`{"projects": `: false,
	} {
		assert.Equal(t, want, Trusted(machine(t, files{"home/.claude.json": state})), state)

		src := machine(t, files{"config/.claude.json": state})
		src.Env = append(src.Env, "CLAUDE_CONFIG_DIR="+filepath.Join(src.Dir, "../config"))
		assert.Equal(t, want, Trusted(src), state)
	}
}

func TestTrustGivenAtOnceIsAllKept(t *testing.T) {
	root, dirs := t.TempDir(), []string{t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()}
	var running sync.WaitGroup
	for _, dir := range dirs {
		running.Go(func() { assert.NoError(t, Trust(t.Context(), root, dir)) })
	}
	running.Wait()
	for _, dir := range dirs {
		assert.True(t, Trusted(Sources{Root: root, Dir: dir}))
	}
}

func TestAnAnswerHoldsForEverySpellingOfItsFolder(t *testing.T) {
	testkit.OnBothDisks(t, func(t *testing.T, dir string, ignoresCase bool) {
		src := machine(t, files{"home/.claude.json": `{"projects": {"` + dir + `/theirs": {"hasTrustDialogAccepted": true}}}`})
		for _, name := range []string{"ours", "Ours", "theirs", "Theirs", "declined", "Declined"} {
			require.NoError(t, os.MkdirAll(filepath.Join(dir, name), 0o700))
		}
		require.NoError(t, Trust(t.Context(), src.Root, dir+"/ours"))
		require.NoError(t, Decline(t.Context(), src.Root, dir+"/declined"))

		assert.Equal(t, ignoresCase, src.trusts(dir+"/Ours"))
		assert.Equal(t, ignoresCase, src.trusts(dir+"/Theirs"))
		assert.Equal(t, ignoresCase, Declined(src.Root, dir+"/Declined"))
	})
}
