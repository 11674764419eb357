package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ciurma/internal/spelling"
	"ciurma/internal/worktree/globs"
)

// maxConfigFiles bounds the search of an agent's folders, where a link may lead anywhere.
const maxConfigFiles = 10_000

// A Config names the files that an agent reads from a project.
type Config struct {
	// Names are those of its files and folders, in any folder of the project.
	Names []string
	// Guards are the paths among them that can give it a right or take one
	// away, from the folder that it runs in or one above.
	Guards []string
	// Skip are paths among them that it needs no copy of.
	Skip []string
	// Ignoring is a folder among them that it gives a .gitignore, unless there is one.
	Ignoring string

	// Above are the paths that it reads from the folders above the repository too.
	// Those that are Markdown go into Rules, a folder of instructions that it reads whole.
	Above []string
	Rules string
}

// byproducts are what agents and their hooks leave among those files.
var byproducts = []string{".git", ".DS_Store", "__pycache__", "*.log", "*.jsonl", "*" + setAsideSuffix + "*"}

func (c Config) skips(path string) bool {
	logs := under(append([]string{"hooks"}, c.Names...), []string{"logs"})
	return slices.ContainsFunc(append(logs, c.Skip...), func(skip string) bool { return strings.HasSuffix("/"+path, "/"+skip) }) ||
		slices.ContainsFunc(byproducts, func(pattern string) bool {
			matched, _ := filepath.Match(pattern, filepath.Base(path)) // the patterns are well formed
			return matched
		})
}

// isPackages reports whether path is named like a folder of installed packages.
func isPackages(path string) bool {
	return slices.Contains([]string{"node_modules", ".venv", "venv"}, filepath.Base(path))
}

// guards reports whether path is a guard of an agent that runs in dir.
func (c Config) guards(dir, path string) bool {
	return slices.ContainsFunc(under(lineage(dir), c.Guards), func(guard string) bool { return strings.HasPrefix(path+"/", guard+"/") })
}

// lineage returns dir and each folder above it.
func lineage(dir string) []string {
	if parent := filepath.Dir(dir); parent != dir {
		return append([]string{dir}, lineage(parent)...)
	}
	return []string{dir}
}

// under returns the path of each of the names in each of the folders.
func under(folders, names []string) (paths []string) {
	for _, folder := range folders {
		for _, name := range names {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

// configFiles lists the checkout's files for an agent that runs in its folder
// dir, whether git tracks them or not. It follows links, and lists a folder of packages as one file.
func (c checkout) configFiles(ctx context.Context, config Config, dir string) ([]string, error) {
	// Untracked folders, such as those of packages, come as one line each.
	known, listErr := c.git(ctx, "ls-files", "-z", "--cached", "--others", "--directory")
	roots := under(lineage(dir), config.Names)
	for _, path := range splitNUL(known) {
		names := strings.Split(path, "/")
		if i := slices.IndexFunc(names, func(name string) bool { return slices.Contains(config.Names, name) }); i >= 0 {
			roots = append(roots, filepath.Join(names[:i+1]...))
		}
	}
	// A set-up generates hooks such as husky's, and git would commit without them.
	if hooks, _ := c.git(ctx, "config", "core.hooksPath"); isInCheckout(hooks) {
		roots = append(roots, filepath.Clean(hooks))
	}
	search := configSearch{checkout: c, config: config, seen: map[string]bool{}}
	for _, root := range roots {
		if !isHome(c.path(filepath.Dir(root))) { // as in a repository of dotfiles
			search.visit(root)
		}
	}
	if len(search.seen) > maxConfigFiles {
		return nil, fmt.Errorf("%s hold over %d files in %s, which is the limit for a worktree", strings.Join(config.Names, ", "), maxConfigFiles, c)
	}
	return search.files, listErr
}

// isInCheckout reports whether a path in git's configuration names a folder among a checkout's files.
func isInCheckout(path string) bool {
	top, _, _ := strings.Cut(filepath.Clean(path), "/")
	return filepath.IsLocal(path) && top != "." && top != ".git" && !strings.HasPrefix(top, "~")
}

// filesAbove lists what the agent reads above the lead's checkout, but not above the worktree.
func (t Tree) filesAbove(config Config) (files []string) {
	shared := lineage(globs.Resolve(t.Path))
	for _, folder := range lineage(filepath.Dir(t.Repo)) {
		if spelling.Among(shared, folder) || isHome(folder) {
			continue
		}
		search := configSearch{checkout: checkout(folder), config: config, seen: map[string]bool{}}
		for _, name := range config.Above {
			search.visit(name)
		}
		files = append(files, under([]string{folder}, search.files)...)
	}
	return files
}

// isHome reports whether an agent's files in dir are the user's own, which it reads wherever it runs.
func isHome(dir string) bool {
	return spelling.Same(globs.Resolve(dir), globs.Resolve(os.Getenv("HOME")))
}

type configSearch struct {
	checkout
	config Config
	seen   map[string]bool
	files  []string
}

// imported matches a file that a Markdown file of instructions brings in.
var imported = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|\s)@([\w./-]*\w)`) })

func (s *configSearch) visit(path string) {
	if s.seen[path] || len(s.seen) > maxConfigFiles || s.config.skips(path) || !exists(s.path(path)) {
		return
	}
	s.seen[path] = true
	if !isFile(s.path(path)) && !isPackages(path) {
		here := globs.Resolve(s.path(path))
		if _, above := spelling.Rel(here, globs.Resolve(s.path(filepath.Dir(path)))); above {
			return // a link to a folder above it
		}
		entries, _ := os.ReadDir(here) // the agent could not read it either
		for _, entry := range entries {
			s.visit(filepath.Join(path, entry.Name()))
		}
		return
	}
	s.files = append(s.files, path)
	if filepath.Ext(path) == ".md" {
		text, _ := os.ReadFile(s.path(path))
		for _, match := range imported().FindAllSubmatch(text, -1) {
			if other := filepath.Join(filepath.Dir(path), string(match[1])); filepath.IsLocal(other) && isFile(s.path(other)) {
				s.visit(other)
			}
		}
	}
}

// isFile reports whether path leads to a regular file.
func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// within returns where in the checkout a path really leads, if it stays inside.
func (c checkout) within(path string) (rel string, inside bool) {
	return spelling.Rel(globs.Resolve(string(c)), globs.Resolve(path))
}
