package rules

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// What is offered must be read at a glance.
const (
	maxSuggested       = 3
	maxSuggestedLength = 120 // bytes, in all
)

// The commands that are offered with any arguments, since those do not change what kind of thing is done.
var (
	checkers = strings.Fields("eslint golangci-lint jest mypy pytest rspec ruff shellcheck tsc vitest")
	toolkits = strings.Fields("bun cargo deno dotnet git go mix npm pnpm swift yarn")
	verbs    = strings.Fields("add build check clippy commit diff fmt lint log show status test typecheck vet")
	scripted = strings.Fields("bun npm pnpm yarn") // these have "run SCRIPT"
)

// Suggest returns the narrowest useful rules that would answer a use, beside
// those in force. It is nil if none could, or if they would be too much to read.
func (s Scope) Suggest(inForce []Rule, u Use) (suggested []Rule) {
	for _, st := range u.steps() {
		if !slices.ContainsFunc(inForce, func(r Rule) bool { return s.allows(r, st) }) {
			suggested = appendNew(suggested, s.ruleFor(st))
		}
	}
	names := Names(suggested)
	if len(names) > maxSuggested || len(strings.Join(names, " ")) > maxSuggestedLength {
		return nil
	}
	// They are offered as text, so the text is what must work.
	parsed, err := Parse(s.TeamDir, names...)
	if used, overruled := s.Match(slices.Concat(inForce, parsed), u); err != nil || used == nil || overruled != nil {
		return nil
	}
	return parsed
}

func (s Scope) ruleFor(st step) Rule {
	switch {
	case st.tool == bash:
		return Rule{bash, st.command.pattern()}
	case st.changesFile():
		return Rule{edit, s.patternFor(st.path)}
	case st.tool == read:
		return Rule{read, s.patternFor(st.path)}
	case st.tool == webFetch:
		return Rule{webFetch, "domain:" + strings.ReplaceAll(st.host, "*", "")}
	}
	return Rule{tool: strings.ReplaceAll(st.tool, "*", "")}
}

// pattern is for the command with any arguments if it only builds or checks, and otherwise for itself alone.
func (c command) pattern() string {
	kept, open := c, true
	switch {
	case slices.Contains(checkers, c[0]):
		kept = c[:1]
	case len(c) > 1 && slices.Contains(toolkits, c[0]) && slices.Contains(verbs, c[1]) && (c[1] != "add" || c[0] == "git"):
		kept = c[:2]
	case len(c) > 2 && slices.Contains(scripted, c[0]) && c[1] == "run" && !strings.HasPrefix(c[2], "-"):
		kept = c[:3]
	default:
		open = false
	}
	words := make([]string, len(kept))
	for i, word := range kept {
		quoted, _ := syntax.Quote(word, syntax.LangBash) // it has only printable characters
		words[i] = strings.ReplaceAll(quoted, "*", `\*`)
	}
	if open {
		words = append(words, "*")
	}
	return strings.Join(words, " ")
}

// patternFor is for a file's folder. It is for the file alone at the top of the member's folder, and outside that.
func (s Scope) patternFor(file string) string {
	switch resolved := s.spellings(file)[1]; {
	case path.IsAbs(resolved):
		return "/" + escapeGlob(resolved)
	case path.Dir(resolved) == ".":
		return "./" + escapeGlob(resolved)
	case strings.HasPrefix(resolved, "~"): // a folder of that name, and not the home
		return "./" + escapeGlob(path.Dir(resolved)) + "/**"
	default:
		return escapeGlob(path.Dir(resolved)) + "/**"
	}
}
