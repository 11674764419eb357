package rules

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"ciurma/internal/effect"
	"ciurma/internal/roles"
)

// The programs whose every argument is taken for a file that they change, or read.
// A viewer is a reader that has no option to write a file or to run a program.
var (
	changers = strings.Fields("chmod chown cp dd install ln mkdir mv patch rm rmdir rsync sed tee touch truncate unlink")
	viewers  = strings.Fields("cat diff grep head ls tail wc")
	readers  = append(strings.Fields("awk find less rg sort"), viewers...)
)

// check says what keeps every rule from answering a use.
func (s Scope) check(u Use, steps []step) error {
	if len(u.Extra) > 0 && !isWhole(steps[0].tool) {
		return fmt.Errorf("it asks for more than a rule gives (%s)", u.Extra[0].Name)
	}
	if u.Command != nil {
		if _, inside := within(s.Dir, u.Command.Dir); !inside || !filepath.IsAbs(u.Command.Dir) || s.isProtected(u.Command.Dir) {
			return errors.New("it would run outside the member's own folder")
		}
	}
	for _, st := range steps {
		if s.Planning && st.tool != read && st.tool != webFetch && st.tool != webSearch {
			return errors.New("the member is planning")
		}
		if !s.isListed(st) {
			return errors.New("it is not among the member's tools")
		}
		if i := slices.IndexFunc(fromSettings(s.Guards), func(r Rule) bool { return s.guards(r, u, st) }); i >= 0 {
			return fmt.Errorf("a deny or ask rule stands: %s", s.Guards[i])
		}
		if st.changesFile() {
			if err := s.checkChange(st.path); err != nil {
				return err
			}
		}
	}
	if u.Command == nil {
		return nil
	}
	return s.checkArguments(u.Command.Dir, steps)
}

// isListed reports whether each list of tools has the step. The drivers keep a member from other MCP tools.
func (s Scope) isListed(st step) bool {
	return strings.HasPrefix(st.tool, roles.MCPPrefix) || !slices.ContainsFunc(s.ToolLists, func(list []string) bool {
		return list != nil && !slices.ContainsFunc(fromSettings(list), func(r Rule) bool {
			return r.pattern == "" && r.isAbout(st) || s.allows(r, st)
		})
	})
}

func (s Scope) checkChange(path string) error {
	if s.isProtected(path) || hasOtherNames(path) {
		return s.errProtected(path)
	}
	return s.MayEdit(path)
}

func (s Scope) errProtected(path string) error {
	return fmt.Errorf("no rule covers a change to %s", s.spellings(path)[0])
}

// guards reports whether a deny or ask rule may be about a step.
func (s Scope) guards(r Rule, u Use, st step) bool {
	switch {
	case st.path != "" && r.pattern != "" && r.isForFiles(st.changesFile()):
		return s.guardsPath(r.pattern, st.path)
	case !r.isAbout(st) && !matchesWildcard(r.tool, st.tool) && r.tool != u.Tool:
		return false
	case r.pattern == "" || r.namesField(u.Notes):
		return true
	case st.tool == bash:
		return matchesWildcard(r.pattern, u.Command.Script) || st.command.resembles(r.pattern)
	case st.tool == webFetch:
		host, ok := r.domain()
		return !ok || matchesWildcard(strings.ToLower(host), st.host)
	}
	return true
}

// isForFiles reports whether a rule's pattern bears on a file that is changed, or only read.
func (r Rule) isForFiles(changed bool) bool {
	return r.tool == read || changed && slices.Contains([]string{edit, write, "MultiEdit", "NotebookEdit"}, r.tool)
}

// namesField reports whether a rule is about a parameter that was given, as Bash(run_in_background:true) is.
func (r Rule) namesField(fields effect.Fields) bool {
	return slices.ContainsFunc(fields, func(f effect.Field) bool { return strings.HasPrefix(r.pattern, f.Name+":") })
}

// resembles reports whether a pattern may be meant for a command: for it or one that it
// wraps, under any path to the program, and whatever options stand between the pattern's words.
func (c command) resembles(pattern string) bool {
	pattern = strings.NewReplacer(`"`, "", `'`, "").Replace(strings.Join(strings.Fields(pattern), " "))
	if prefix, found := strings.CutSuffix(pattern, ":*"); found {
		pattern = prefix + "*"
	}
	words := strings.Fields(strings.Join(c, " ")) // as in sh -c 'git push'
	program, arguments, _ := strings.Cut(pattern, " ")
	for i, word := range words {
		if path.Base(word) == path.Base(strings.TrimSuffix(program, "*")) && hasInOrder(words[i+1:], strings.Fields(arguments)) {
			return true
		}
	}
	return matchesWildcard(pattern, strings.Join(words, " "))
}

// hasInOrder reports whether each pattern, a lone * aside, matches one of the words, in order.
// A word with a wildcard of its own counts for what the shell could make of it.
func hasInOrder(words, patterns []string) bool {
	for _, pattern := range slices.DeleteFunc(patterns, func(p string) bool { return p == "*" }) {
		i := slices.IndexFunc(words, func(word string) bool {
			expands, _ := path.Match(word, strings.Trim(pattern, "*")) // one that is malformed stays as it is
			return expands || matchesWildcard(pattern, word)
		})
		if i < 0 {
			return false
		}
		words = words[i+1:]
	}
	return true
}

// checkArguments holds the files that a script names to the limits on edits and reads.
func (s Scope) checkArguments(dir string, steps []step) error {
	const maxFolders, maxFiles = 8, 2000
	checked := 0
	dirs := []string{dir} // a cd may fail, so each of them counts
	for i, st := range steps {
		for _, word := range st.command[1:] {
			files, all := s.filesNamed(dirs, word)
			checked += len(files)
			if !all || checked > maxFiles {
				return errors.New("it names too many files to check")
			}
			for _, file := range files {
				if err := s.checkArgument(st.command[0], word, file); err != nil {
					return err
				}
			}
		}
		if program := st.command[0]; program == "cd" || program == "pushd" {
			target := st.command.cdTarget()
			if target == "-" && i < len(steps)-1 {
				return errors.New("it goes back to a folder that it does not name")
			}
			targets, _ := s.filesNamed(dirs, target) // it has just been checked, or is the home
			if dirs = append(dirs, targets...); len(dirs) > maxFolders {
				return errors.New("it changes folder too often to follow")
			}
		}
	}
	return nil
}

// cdTarget returns the word that says where a cd leads. With only options, that is the home.
func (c command) cdTarget() string {
	last := c[len(c)-1]
	if len(c) == 1 || last != "-" && strings.HasPrefix(last, "-") && c[len(c)-2] != "--" {
		return "~"
	}
	return last
}

// checkArgument checks one of the files that a word of a program's may stand for.
func (s Scope) checkArgument(program, word, file string) error {
	name := path.Base(program)
	_, inOwnFolder := within(s.Dir, file)
	onlyViews := inOwnFolder && slices.Contains(viewers, program)
	if !onlyViews && s.isProtected(file) || name == "rm" && s.holdsClosed(file) {
		return s.errProtected(file)
	}
	changes := slices.Contains(changers, name)
	isFile := changes || slices.Contains(readers, name) || strings.ContainsAny(word, "./")
	for i, r := range fromSettings(s.Guards) {
		if isFile && r.pattern != "" && r.isForFiles(changes) && s.guardsPath(r.pattern, file) {
			return fmt.Errorf("a deny or ask rule stands: %s", s.Guards[i])
		}
	}
	if changes {
		return s.MayEdit(file)
	}
	return nil
}

// filesNamed returns the paths that a word may stand for, from any of the folders,
// and whether those are all. It does not search a disk for wildcards within wildcards.
func (s Scope) filesNamed(dirs []string, word string) (files []string, all bool) {
	const maxWildcards = 3
	literal := slices.DeleteFunc(strings.Split(word, "/"), func(name string) bool { return strings.ContainsAny(name, "*?[") })
	if strings.Count(word, "/")+1-len(literal) > maxWildcards {
		return nil, false
	}
	for _, name := range namesIn(word) {
		if name == "~" || strings.HasPrefix(name, "~/") {
			name = s.Home + name[1:]
		}
		for _, dir := range dirs {
			files = append(files, effect.Abs(dir, name))
			matches, _ := filepath.Glob(effect.Abs(escapeGlob(dir), name)) // one that is malformed stays as it is
			files = append(files, slices.DeleteFunc(matches, func(match string) bool { return isHiddenFrom(name, match) })...)
		}
	}
	return slices.Compact(files), true
}

// namesIn returns a word, and each end of it that may be an option's value, as in --output=FILE and -roFILE.
func namesIn(word string) []string {
	const maxOptions = 8 // of one letter each, in one word
	names := []string{word}
	if _, value, _ := strings.Cut(word, "="); value != "" {
		names = append(names, value)
	}
	for i := 2; strings.HasPrefix(word, "-") && i < min(len(word), maxOptions+2) && unicode.IsLetter(rune(word[i-1])); i++ {
		names = append(names, word[i:])
	}
	return names
}

// isHiddenFrom reports whether a shell would leave a file out of a wildcard's matches, for its leading dot.
func isHiddenFrom(word, match string) bool {
	return strings.HasPrefix(filepath.Base(match), ".") && !strings.HasPrefix(filepath.Base(word), ".")
}
