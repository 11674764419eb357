package worktree

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ciurma/internal/environ"
	"ciurma/internal/plain"
	"ciurma/internal/spelling"
	"ciurma/internal/statefile"
	"ciurma/internal/worktree/globs"
)

// Differences says how a member with env would fare otherwise in the worktree
// than in dir, a folder of the lead's checkout.
func (t Tree) Differences(ctx context.Context, dir string, env []string) (remarks []string) {
	if names := t.leadingToLead(env); len(names) > 0 {
		remarks = append(remarks, "the environment leads to your checkout by "+plain.List(names)+", so the worktree may build and test your code and not its own: start the team without that")
	}
	files, _ := t.own().indexedFiles(ctx) // these are only remarks
	dir, _ = t.lead().within(dir)
	if dir != "." && !slices.ContainsFunc(files, func(f indexedFile) bool { return strings.HasPrefix(f.path, dir+"/") }) {
		remarks = append(remarks, "nothing in "+dir+" is committed, so the worktree lacks its files")
	}
	if slices.ContainsFunc(files, func(f indexedFile) bool {
		return f.isSubmodule() && isEmpty(t.own().path(f.path)) && !isEmpty(t.lead().path(f.path))
	}) {
		remarks = append(remarks, "the worktree's submodules are empty: worktreeSetup can run 'git submodule update --init'")
	}
	return remarks
}

// gitDirApart reports whether the lead's checkout is a repository's main one,
// and yet has its git folder elsewhere, as a submodule does. Nothing then leads
// an agent from a worktree back to it.
func (t Tree) gitDirApart() bool {
	dir, apart := t.lead().stateFile("")
	return apart && spelling.Same(globs.Resolve(dir), globs.Resolve(t.CommonDir))
}

// harmless are the variables that may name the lead's checkout without steering a build.
var harmless = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(_|PWD|OLDPWD|INIT_CWD|TMUX.*|CIURMA_.*|CLAUDE_.*|DIRENV_.*|VSCODE_.*)$`)
})

// leadingToLead returns the variables that the member keeps and that name
// something in the lead's checkout, or a Python that has it installed for editing.
func (t Tree) leadingToLead(env []string) (names []string) {
	inLead := func(path string) bool {
		_, inside := t.lead().within(path)
		return filepath.IsAbs(path) && inside
	}
	dotfiles := inLead(environ.Get(env, "HOME")) // nearly every variable would count
	for _, entry := range withoutRedirects(env) {
		name, value, _ := strings.Cut(entry, "=")
		if (name == "VIRTUAL_ENV" || name == "CONDA_PREFIX") && t.installedIn(value) ||
			!dotfiles && !harmless().MatchString(name) && slices.ContainsFunc(filepath.SplitList(value), inLead) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t Tree) installedIn(python string) bool {
	for _, pattern := range []string{"*.pth", "__editable__*.py"} {
		files, _ := filepath.Glob(filepath.Join(python, "lib", "python*", "site-packages", pattern)) // an odd name finds none
		for _, file := range files {
			if content, _ := os.ReadFile(file); strings.Contains(string(content), t.Repo) {
				return true
			}
		}
	}
	return false
}

var (
	pathInText      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?[\w.-]*[./][\w./-]*\w`) })
	scriptExtension = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.(sh|bash|py|[cm]?[jt]s|rb|pl)$`) })
)

// missingScripts names the scripts that the guards call, and that only the lead's checkout has.
func (t Tree) missingScripts(files map[string]carriedFile) (remarks []string) {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if !files[path].guard {
			continue
		}
		text, _ := statefile.Read(files[path].from, textLimit) // the user may have no such file
		var missing []string
		for _, word := range pathInText().FindAllString(string(text), -1) {
			if strings.HasPrefix(word, "$") { // a variable for the project's folder
				_, word, _ = strings.Cut(word, "/")
			}
			for _, script := range under(lineage(filepath.Dir(path)), []string{word}) {
				if filepath.IsLocal(script) && isScript(t.lead().path(script)) && !exists(t.own().path(script)) && !slices.Contains(missing, script) {
					missing = append(missing, script)
				}
			}
		}
		if len(missing) > 0 {
			remarks = append(remarks, fmt.Sprintf("%s calls %s, which the worktree lacks: commit that, list it in %s, or copy it with worktreeSetup", path, plain.List(missing), includeFile))
		}
	}
	return remarks
}

func isScript(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && (info.Mode()&0o100 != 0 || scriptExtension().MatchString(path))
}
