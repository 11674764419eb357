package settings

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"ciurma/internal/agentflags"
	"ciurma/internal/environ"
)

// Sources says where settings come from.
type Sources struct {
	// Root is ciurma's root. If that is not Claude Code's user folder, its
	// files are read on top of that folder's.
	Root string
	// Dir is the project's folder.
	Dir string
	// Flag is the value of --settings: a file, relative to Dir, or JSON.
	Flag string
	// Only is the value of --setting-sources. Nil means all of them.
	Only []string
	// AgentFlags are the lead's other flags, which may bring plugins and roles.
	AgentFlags agentflags.Line
	// Env is the environment, for $HOME and $CLAUDE_CONFIG_DIR.
	Env []string
	// Managed replaces the system's folder of managed settings.
	Managed string
}

// A scope is whose settings a file holds. The first three can be left out with
// --setting-sources.
type scope string

const (
	userScope    scope = "user"
	projectScope scope = "project"
	localScope   scope = "local"
	flagScope    scope = "flag"
	managedScope scope = "managed"
)

func (s scope) inProject() bool { return s == projectScope || s == localScope }

func (src Sources) check() error {
	for _, name := range src.Only {
		if s := scope(strings.TrimSpace(name)); s != "" && s != userScope && !s.inProject() {
			return fmt.Errorf("unknown setting source %q: use user, project or local", name)
		}
	}
	return nil
}

func (src Sources) uses(s scope) bool {
	return src.Only == nil || slices.ContainsFunc(src.Only, func(name string) bool { return scope(strings.TrimSpace(name)) == s })
}

// claudeDir is Claude Code's user folder, or "" if the environment names none.
func (src Sources) claudeDir() string {
	return cmp.Or(environ.Get(src.Env, "CLAUDE_CONFIG_DIR"), within(environ.Get(src.Env, "HOME"), ".claude"))
}

// userDirs lists the user's folders that are in use, lowest first.
func (src Sources) userDirs() []string {
	if !src.uses(userScope) {
		return nil
	}
	dirs := slices.DeleteFunc([]string{src.claudeDir(), src.Root}, func(dir string) bool { return dir == "" })
	return slices.CompactFunc(dirs, sameFile)
}

// projectDir is the .claude folder in dir, or "" if it is not in use. Someone
// who starts in their home folder has no project: that .claude is the user's.
func (src Sources) projectDir(dir string) string {
	folder := within(dir, ".claude")
	isFolder := func(other string) bool { return sameFile(folder, other) }
	if !src.uses(projectScope) || slices.ContainsFunc(src.userDirs(), isFolder) {
		return ""
	}
	return folder
}

// projectDirs lists the folders of a name in the project's .claude folders, nearest first.
func (src Sources) projectDirs(name string) []string {
	var dirs []string
	for _, dir := range upToRepository(src.Dir) {
		if folder := src.projectDir(dir); folder != "" {
			dirs = append(dirs, filepath.Join(folder, name))
		}
	}
	return dirs
}

// upToRepository lists dir and its parents as far as the top of its git
// repository. Outside a repository there is only dir.
func upToRepository(dir string) []string {
	for dirs := []string{dir}; ; {
		last := dirs[len(dirs)-1]
		if _, err := os.Lstat(filepath.Join(last, ".git")); err == nil {
			return dirs
		}
		if filepath.Dir(last) == last {
			return dirs[:1]
		}
		dirs = append(dirs, filepath.Dir(last))
	}
}

func (src Sources) managedDir() string {
	switch {
	case src.Managed != "":
		return src.Managed
	case runtime.GOOS == "darwin":
		return "/Library/Application Support/ClaudeCode"
	}
	return "/etc/claude-code"
}

// within joins a path onto dir, unless there is no dir.
func within(dir string, names ...string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Join(names...))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
