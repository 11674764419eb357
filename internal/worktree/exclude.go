package worktree

// Git has no place for one worktree's ignore rules: info/exclude and the
// configuration are the whole repository's, and the user's. So a supplied file
// is kept out of the member's commits in one of three ways. One that is tracked
// is marked in the worktree's index. One that is not is listed in a file that
// the member's environment names, and if it is in a folder such as .claude, in
// a .gitignore there too, which anyone's git obeys.

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/statefile"
)

const (
	configFile   = "ciurma-config"
	excludesFile = "ciurma-excludes"

	ignoreHeader = "# Written by ciurma: these files are not this worktree's work.\n/.gitignore\n"
)

// Env returns env as it should be for a member that works in the worktree. Its
// git is led to no other checkout, and in this one alone passes over the supplied files.
func (t Tree) Env(env []string) []string {
	env = withoutRedirects(env)
	config, isWorktree := t.own().stateFile(configFile)
	if !isWorktree || !exists(config) {
		return env
	}
	pattern := regexp.MustCompile(`[][*\\=]`).ReplaceAllString(filepath.Dir(config), "?")
	return withSetting(env, "includeIf.gitdir:"+pattern+".path", config)
}

// Reveal lets git see the supplied files that the member has edited, so that they can be committed.
func (t Tree) Reveal(ctx context.Context) error {
	s, err := t.own().supply()
	if len(s.files) == 0 || err != nil {
		return err
	}
	return s.hide(ctx)
}

// hide saves the record, and has git pass over those of its files that are intact or private, and no others.
func (s supply) hide(ctx context.Context) error {
	all := slices.Sorted(maps.Keys(s.files))
	states, err := s.states(ctx, all)
	if err != nil {
		return err
	}
	var mark, unmark, refresh, untracked []string
	for _, path := range all {
		file, state := s.files[path], states[path]
		if !state.tracked {
			if !file.Ignored {
				untracked = append(untracked, path)
			}
			continue
		}
		// What a set-up changed, such as a lock file, is left in view: the member may well change it again.
		switch hidden := file.Copy && state.edited && s.intact(path); {
		case hidden && !state.marked:
			mark = append(mark, path)
		case !hidden && state.marked:
			unmark = append(unmark, path)
		}
		file.Ignored, file.Private = false, false
		s.files[path] = file
		if !state.edited {
			refresh = append(refresh, path) // git takes a copy with other line ends for changed until it has read it
			delete(s.files, path)
		}
	}
	record, _ := s.stateFile(recordFile)
	if err := statefile.WriteJSON(record, s.files); err != nil {
		return err
	}
	// An index that is locked, or in a conflict, must not keep a member from coming back.
	diag.Ignore("mark a worktree's files", errors.Join(s.mark(ctx, "--", mark), s.mark(ctx, "--no-", unmark), s.updateIndex(ctx, refresh)))
	return s.exclude(ctx, untracked)
}

// mark sets or clears both marks: a sparse checkout drops the one, and `git stash` overrules the other.
func (c checkout) mark(ctx context.Context, prefix string, paths []string) error {
	return errors.Join(c.updateIndex(ctx, paths, prefix+"skip-worktree"), c.updateIndex(ctx, paths, prefix+"assume-unchanged"))
}

func (c checkout) updateIndex(ctx context.Context, paths []string, flags ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := c.git(ctx, slices.Concat([]string{"update-index"}, flags, []string{"--"}, paths)...)
	return err
}

var (
	dotFolder     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*?/)??\.[^/]+/`) })
	specialInRule = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[][*?\\ ]`) })
)

// exclude writes ignore rules for those of the paths that are intact or private.
func (s supply) exclude(ctx context.Context, paths []string) error {
	rule := func(path string) string {
		return "/" + strings.ReplaceAll(specialInRule().ReplaceAllString(path, `\$0`), "\n", "?") + "\n"
	}
	all, byFolder := s.usersExcludes(ctx)+"\n", map[string]string{}
	for _, path := range paths {
		folder := dotFolder().FindString(path)
		byFolder[folder] += ""
		if s.files[path].Private || s.intact(path) {
			all += rule(path)
			byFolder[folder] += rule(path[len(folder):])
		}
	}
	excludes, _ := s.stateFile(excludesFile)
	config, _ := s.stateFile(configFile)
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(excludes)
	err := errors.Join(statefile.Write(excludes, []byte(all)), statefile.Write(config, []byte("[core]\nexcludesFile = \""+quoted+"\"\n")))
	for folder, rules := range byFolder {
		path := s.path(folder, ".gitignore")
		vacant := folder != "" && filepath.Base(folder) != s.leftAlone && exists(s.path(folder)) && !exists(path)
		if vacant || isOurIgnoreFile(path) {
			err = errors.Join(err, os.WriteFile(path, []byte(ignoreHeader+rules), 0o600))
		}
	}
	return err
}

func isOurIgnoreFile(path string) bool {
	if filepath.Base(path) != ".gitignore" {
		return false
	}
	rules, _ := os.ReadFile(path) // there may be none
	return strings.HasPrefix(string(rules), ignoreHeader)
}

// usersExcludes returns the rules of the file that ours takes the place of.
func (c checkout) usersExcludes(ctx context.Context) string {
	ctx, cancel := bounded(ctx)
	defer cancel()
	cmd := c.command(ctx, "", "config", "--path", "core.excludesFile")
	cmd.Env = environ.Without(cmd.Env, "GIT_CONFIG_PARAMETERS") // this may be the member's own process
	path, _ := output(ctx, cmd)                                 // it fails if that is not set
	home := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config"))
	rules, _ := os.ReadFile(absolute(string(c), cmp.Or(path, filepath.Join(home, "git", "ignore")))) // most users have none
	return string(rules)
}
