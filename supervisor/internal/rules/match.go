package rules

import (
	"net/url"
	"slices"
	"strings"

	"ciurma/internal/effect"
	"ciurma/internal/roles"
)

// A Use is one call of a tool.
type Use struct {
	Tool string // as a rule names it; it counts only where the Effect does not say what is done
	effect.Effect
}

// A Scope is the member that makes a request, and all that limits it.
type Scope struct {
	Dir     string // its own folder
	TeamDir string // the same, unless it has a worktree
	Home    string

	Closed    []string   // files and folders in which no rule covers a change
	Guards    []string   // deny and ask rules
	ToolLists [][]string // each has all that it may use, as a role's tools do; nil is everything
	Planning  bool

	MayEdit func(path string) error // refuses a file that is another member's
}

// A step is the least that one rule can allow: one command of a script, one file of a patch, or a whole call.
type step struct {
	tool    string
	command command
	path    string // absolute
	host    string
}

// steps takes a use apart. It returns nil for one that is not fully understood.
func (u Use) steps() (steps []step) {
	switch {
	case u.Command != nil:
		for _, c := range commandsOf(u.Command.Script, 0) {
			steps = append(steps, step{tool: bash, command: c})
		}
	case len(u.Edits) > 0:
		for _, e := range u.Edits {
			steps = append(steps, step{tool: toolOf(e), path: e.Path})
			if e.MoveTo != "" {
				steps = append(steps, step{tool: write, path: e.MoveTo})
			}
		}
	case u.Read != "":
		steps = []step{{tool: read, path: u.Read}}
	case u.Fetch != "":
		// A browser takes a backslash for a slash, and so may find another host.
		address, err := url.Parse(u.Fetch)
		if err != nil || address.Scheme != "https" && address.Scheme != "http" || address.User != nil || strings.Contains(u.Fetch, `\`) {
			return nil
		}
		steps = []step{{tool: webFetch, host: strings.ToLower(strings.TrimSuffix(address.Hostname(), "."))}}
	case isWhole(u.Tool):
		steps = []step{{tool: u.Tool}}
	}
	if slices.ContainsFunc(steps, func(s step) bool { return (s.changesFile() || s.tool == read) && !strings.HasPrefix(s.path, "/") }) {
		return nil
	}
	return steps
}

// isWhole reports whether rules take a tool as a whole, whatever its input.
func isWhole(tool string) bool { return tool == webSearch || strings.HasPrefix(tool, roles.MCPPrefix) }

func toolOf(e effect.Edit) string {
	if e.Op == effect.Write {
		return write
	}
	return edit
}

func (s step) changesFile() bool { return s.tool == edit || s.tool == write }

// isAbout reports whether a rule names the step's tool. Edit takes in Write.
func (r Rule) isAbout(s step) bool {
	return r.tool == edit && s.changesFile() || roles.Covers(r.tool, s.tool)
}

// allows reports whether a rule takes in a step.
func (s Scope) allows(r Rule, st step) bool {
	switch {
	case !r.isAbout(st):
		return false
	case st.tool == bash:
		return st.command.matches(r.pattern)
	case st.changesFile() || st.tool == read && r.pattern != "":
		return s.allowsPath(r.pattern, st.path)
	case st.tool == webFetch && r.pattern != "":
		host, ok := r.domain()
		return ok && matchesWildcard(host, st.host)
	}
	return r.pattern == ""
}

// Match returns the rules that between them take in every step of a use, or nil
// if they do not. With an error, they do and are overruled: it says by what.
func (s Scope) Match(rules []Rule, u Use) (used []Rule, overruled error) {
	steps := u.steps()
	if steps == nil {
		return nil, nil
	}
	for _, st := range steps {
		i := slices.IndexFunc(rules, func(r Rule) bool { return s.allows(r, st) })
		if i < 0 {
			return nil, nil
		}
		used = appendNew(used, rules[i])
	}
	return used, s.resolved().check(u, steps)
}
