package rules

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"ciurma/internal/spelling"
	"ciurma/internal/worktree/globs"
	"ciurma/supervisor/internal/drivers"
)

// selfRunning are the files and folders from which git, a shell, an editor or a
// package manager takes commands to run. An agent asks for these even while it accepts edits.
var selfRunning = []string{
	".git", ".gitconfig", ".gitmodules", ".githooks", ".husky", ".pre-commit-config.yaml", "lefthook.yml", ".worktreeinclude",
	".bashrc", ".bash_profile", ".bash_login", ".profile", ".zshrc", ".zshenv", ".zprofile", ".zlogin", ".envrc", ".ripgreprc", ".ssh",
	".vscode", ".idea", ".devcontainer", ".npmrc", ".yarnrc", ".yarnrc.yml", ".yarn", ".pnpmfile.cjs", "bunfig.toml", ".cargo", ".mvn",
}

// protectedName returns the element of a path that keeps every rule from it, if one does.
// Case never counts, since the file may reach a disk that ignores it.
func protectedName(path string) string {
	protected := slices.Concat(selfRunning, drivers.ConfigNames())
	for name := range strings.SplitSeq(path, "/") {
		if folded := spelling.Fold(name); slices.ContainsFunc(protected, func(p string) bool { return strings.EqualFold(p, folded) }) {
			return name
		}
	}
	return ""
}

// within returns where an absolute path leads, relative to dir, if that is inside it.
func within(dir, path string) (rel string, inside bool) {
	return spelling.Rel(globs.Resolve(dir), globs.Resolve(path))
}

// spellings returns an absolute path as it was given and as it resolves, each
// relative to the member's folder if it is inside that.
func (s Scope) spellings(path string) (paths []string) {
	for _, p := range []string{filepath.Clean(path), globs.Resolve(path)} {
		for _, dir := range []string{s.Dir, globs.Resolve(s.Dir)} {
			if rel, inside := spelling.Rel(dir, p); inside {
				p = rel
				break
			}
		}
		paths = append(paths, p)
	}
	return paths
}

// ConfigIn returns what configures git or an agent in a project's folder.
func ConfigIn(dir string) (paths []string) {
	for _, name := range append(drivers.ConfigPaths(), ".git") {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// resolved returns the scope with Closed as isProtected needs it: with the agents'
// configuration, since each part may be a link, and with every path followed to its end.
func (s Scope) resolved() Scope {
	closed := slices.Concat(s.Closed, ConfigIn(s.Dir), ConfigIn(s.TeamDir))
	for i, path := range closed {
		closed[i] = globs.Resolve(path)
	}
	slices.Sort(closed)
	s.Closed = slices.Compact(closed)
	return s
}

// isProtected reports whether no rule covers a change to the file at an absolute path.
func (s Scope) isProtected(path string) bool {
	if slices.ContainsFunc(s.spellings(path), func(p string) bool { return protectedName(p) != "" }) {
		return true
	}
	path, own := globs.Resolve(path), globs.Resolve(s.Dir)
	return isInGitFolder(path) || slices.ContainsFunc(s.Closed, func(closed string) bool {
		if !isUnder(closed, path) {
			return false
		}
		// A worktree may lie in a closed folder, such as the team's.
		return s.Dir == s.TeamDir || !isUnder(own, path) || !isUnder(closed, filepath.Dir(own))
	})
}

// holdsClosed reports whether a folder has within it one of Closed, as a project has its .git.
func (s Scope) holdsClosed(dir string) bool {
	dir = globs.Resolve(dir)
	return slices.ContainsFunc(s.Closed, func(closed string) bool { return isUnder(dir, closed) })
}

func isUnder(dir, path string) bool {
	return strings.HasPrefix(spelling.Fold(path+"/"), spelling.Fold(strings.TrimSuffix(dir, "/")+"/"))
}

// isInGitFolder finds a repository's git folder under any name, as when .git is a file that points to it.
func isInGitFolder(path string) bool {
	dir := filepath.Dir(path)
	return dir != path && (exists(dir+"/HEAD") && exists(dir+"/objects") && exists(dir+"/refs") || isInGitFolder(dir))
}

// hasOtherNames reports whether a file has a hard link, which may be anywhere.
func hasOtherNames(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Sys().(*syscall.Stat_t).Nlink > 1
}

// anchor splits a pattern into the folder that it starts at and a glob from there. As in
// a .gitignore, one with no slash before its end is for any depth. An empty dir is the member's.
func (s Scope) anchor(pattern string) (dir, glob string) {
	switch {
	case strings.HasPrefix(pattern, "~/"):
		pattern = path.Join(escapeGlob(s.Home), pattern[2:])
	case strings.HasPrefix(pattern, "//"):
		pattern = path.Clean(pattern)
	case !strings.Contains(strings.TrimSuffix(pattern, "/"), "/"):
		return "", path.Join("**", pattern)
	default:
		return "", path.Join(".", pattern)
	}
	return doublestar.SplitPattern(pattern)
}

// matchesGlob reports whether a glob takes in a file, or a folder above it.
func matchesGlob(glob, path string) bool {
	return glob == "." || doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path)
}

// allowsPath reports whether an allow rule's pattern takes in the file that a path leads to.
func (s Scope) allowsPath(pattern, path string) bool {
	dir, glob := s.anchor(pattern)
	if dir == "" {
		dir = s.Dir
	}
	rel, inside := within(dir, path)
	return inside && matchesGlob(glob, rel)
}

// guardsPath reports whether a deny or ask rule's pattern may be about a path: in any
// case, at any depth, through any link, or in the team's folder for a file of a worktree.
func (s Scope) guardsPath(pattern, path string) bool {
	dir, glob := s.anchor(pattern)
	paths := s.spellings(path)
	if dir == "" {
		return slices.ContainsFunc(paths, func(p string) bool {
			return matchesGlob(spelling.Fold("**/"+glob), spelling.Fold(strings.TrimPrefix(p, "/")))
		}) || s.guardsPath("//"+filepath.Join(escapeGlob(s.Dir), glob), path) // its folder may be a link
	}
	for _, p := range paths {
		if !filepath.IsAbs(p) {
			paths = append(paths, filepath.Join(s.Dir, p), filepath.Join(s.TeamDir, p))
		}
	}
	return slices.ContainsFunc(paths, func(p string) bool {
		if !filepath.IsAbs(p) {
			return false
		}
		rel, inside := within(dir, p)
		_, isTarget := within(filepath.Join(dir, glob), p) // a single file may be a link too
		return isTarget || inside && matchesGlob(spelling.Fold(glob), spelling.Fold(rel))
	})
}

func escapeGlob(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(name)
}
