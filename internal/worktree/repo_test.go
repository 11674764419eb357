package worktree

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestMain hides the user's git configuration, and points git's own variables
// at nothing, which the package must shrug off.
func TestMain(m *testing.M) {
	for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "EMAIL"} {
		_ = os.Unsetenv(name)
	}
	for _, name := range []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"} {
		_ = os.Setenv(name, os.DevNull)
	}
	m.Run()
}

// prelude defines `save FILE TEXT`, which commits one file, and `hook NAME SCRIPT`.
const prelude = `
save() { mkdir -p "$(dirname "$1")"; echo "$2" >"$1"; git add -f "$1"; git commit -qm "$1"; }
hook() { mkdir -p .git/hooks; printf '#!/bin/sh\n%s\n' "$2" >.git/hooks/$1; chmod +x .git/hooks/$1; }
`

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	return shWith(t, dir, withoutRedirects(os.Environ()), script)
}

func shWith(t *testing.T, dir string, env []string, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "/bin/sh", "-ec", prelude+script)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", script, out)
	return strings.TrimSpace(string(out))
}

func newRepo(t *testing.T) string {
	dir := t.TempDir()
	sh(t, dir, `git init -q -b main --template=
		printf '[user]\nname=A\nemail=a@example.com\nuseConfigOnly=true\n[maintenance]\nauto=false\n' >>.git/config
		mkdir src; echo a >src/a; echo b >b; printf '.env\nbuild/\n' >.gitignore; git add .; git commit -qm start`)
	return dir
}

func newTree(t *testing.T, repo, name string) Tree {
	tree, err := Create(t.Context(), repo, filepath.Join(t.TempDir(), "trees", name), "ciurma/"+name)
	require.NoError(t, err)
	return tree
}

// snapshot describes a checkout: its HEAD, its index, any merge under way, and every file.
func snapshot(t *testing.T, dir string) string {
	state := sh(t, dir, "git rev-parse HEAD; git ls-files -s; git rev-parse -q --verify MERGE_HEAD || true")
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return filepath.SkipDir
		}
		content, _ := os.ReadFile(path) // a folder has none
		state += "\n" + path + ": " + string(content)
		return err
	}))
	return state
}
