// Package rules reads permission rules in Claude Code's syntax, and matches them
// against what a request of any agent would do.
//
// It errs on the side of asking: a rule allows only what is fully understood,
// while a deny or ask rule holds back whatever it might be about. It reads the
// disk to see where a path leads, and knows nothing of what a program does.
package rules

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"ciurma/internal/brackets"
	"ciurma/internal/roles"
	"ciurma/internal/team"
	"ciurma/internal/typed"
)

// maxRule is the length of the longest rule, in bytes.
const maxRule = 1000

// The tools that a rule can name, besides those of MCP servers.
const (
	bash      = "Bash"
	edit      = "Edit"
	write     = "Write"
	read      = "Read"
	webFetch  = "WebFetch"
	webSearch = "WebSearch"
)

// A Rule is about a tool, or with a pattern about some of its uses.
type Rule struct{ tool, pattern string }

// Edits is the rule for every edit inside a member's own folder.
var Edits = Rule{tool: edit}

func (r Rule) String() string {
	if r.pattern == "" {
		return r.tool
	}
	return r.tool + "(" + r.pattern + ")"
}

// Names returns the rules as they are written.
func Names(rules []Rule) []string {
	names := make([]string, len(rules))
	for i, r := range rules {
		names[i] = r.String()
	}
	return names
}

// Parse reads the rules that the user gives for a team in dir, each text being one
// or a list. It returns a usage error for one that is mistyped or could never match.
func Parse(dir string, texts ...string) (rules []Rule, err error) {
	for _, text := range texts {
		entries, matched := brackets.Round.Split(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		if !matched || len(entries) == 0 { // a bracket may be in a quoted word of a command
			entries = []string{text}
		}
		for _, entry := range entries {
			r, err := parse(dir, strings.Trim(strings.TrimSpace(entry), "\"'`\ufeff"))
			if err != nil {
				return nil, team.Usagef("%.100q is not a rule: %v", text, err)
			}
			rules = appendNew(rules, r)
		}
	}
	return rules, nil
}

func parse(dir, text string) (r Rule, err error) {
	name, rest, hasPattern := strings.Cut(text, "(")
	r.tool, r.pattern = roles.SplitRule(text)
	r.tool = typed.Choice(r.tool, bash, edit, write, read, webFetch, webSearch)
	switch {
	case len(text) > maxRule:
		return r, fmt.Errorf("it is over the limit of %d bytes", maxRule)
	case strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsPrint(c) }):
		return r, errors.New("it has a line break or an invisible character: type it again")
	case hasPattern && !strings.HasSuffix(rest, ")"):
		return r, errors.New("it must end with its closing bracket, as 'Bash(npm test *)' does")
	case hasPattern && strings.TrimSpace(rest) == ")":
		return r, fmt.Errorf("its brackets are empty: for the whole tool, write %s", name)
	}
	switch r.tool {
	case bash:
		r.pattern = withoutColon(r.pattern)
		_, err = commandPattern(r.pattern)
	case edit, write, read:
		err = checkPath(dir, r)
	case webFetch:
		r.pattern = strings.ToLower(r.pattern)
		if host, ok := r.domain(); r.pattern != "" && (!ok || host == "" || strings.ContainsAny(host, "/: ")) {
			err = errors.New("name a host, as in 'WebFetch(domain:example.com)'")
		}
	default:
		err = checkOther(r)
	}
	return r, err
}

// withoutColon spells "npm test:*" the newer way, as "npm test *".
func withoutColon(pattern string) string {
	if prefix, found := strings.CutSuffix(pattern, ":*"); found {
		return strings.TrimSpace(prefix) + " *"
	}
	return pattern
}

func (r Rule) domain() (host string, ok bool) {
	host, ok = strings.CutPrefix(r.pattern, "domain:")
	return strings.TrimSpace(host), ok
}

func checkPath(dir string, r Rule) error {
	names := strings.Split(r.pattern, "/")
	switch {
	case !doublestar.ValidatePattern(r.pattern):
		return errors.New("close each [ and {, or put a backslash before it")
	case strings.HasPrefix(r.pattern, "!"):
		return errors.New("it cannot leave files out: name those that it allows")
	case slices.Contains(names, ".."):
		return fmt.Errorf("for files outside a member's folder, give the whole path, as in '%s(//srv/data/**)'", r.tool)
	case r.tool != read && protectedName(r.pattern) != "":
		return fmt.Errorf("no rule covers an edit of %s, so approve each one", protectedName(r.pattern))
	case len(names) > 1 && names[0] == "" && names[1] != "" && exists("/"+names[1]) && !exists(filepath.Join(dir, names[1])):
		return fmt.Errorf("one slash starts at the member's folder, and two at the root: write '%s(/%s)'", r.tool, r.pattern)
	}
	return nil
}

func checkOther(r Rule) error {
	rest, isMCP := strings.CutPrefix(r.tool, roles.MCPPrefix)
	server, _, _ := strings.Cut(rest, "__")
	switch {
	case r.tool == "ExitPlanMode" || r.tool == "AskUserQuestion":
		return errors.New("plans and questions are answered one by one")
	case r.tool == "MultiEdit" || r.tool == "NotebookEdit":
		return errors.New("write Edit, which covers every tool that changes a file")
	case !isMCP && r.tool != webSearch:
		return errors.New("write one like 'Bash(npm test *)', for Bash, Edit, Write, Read, WebFetch, WebSearch or mcp__SERVER__TOOL")
	case r.pattern != "":
		return fmt.Errorf("this tool takes no pattern: write %s", r.tool)
	case isMCP && (server == "" || strings.Contains(server, "*") || strings.Contains(strings.TrimSuffix(rest, "*"), "*")):
		return errors.New("name a server, as in mcp__github, or one of its tools, as in mcp__github__get_issue")
	case isMCP && server == "team":
		return errors.New("the team tools ask only where a setting says that they must, and that stands")
	}
	return nil
}

// fromSettings reads rules that ciurma does not own, and so takes as they are.
func fromSettings(texts []string) []Rule {
	rules := make([]Rule, len(texts))
	for i, text := range texts {
		tool, pattern := roles.SplitRule(text)
		rules[i] = Rule{tool, pattern}
	}
	return rules
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func appendNew(rules []Rule, r Rule) []Rule {
	if slices.Contains(rules, r) {
		return rules
	}
	return append(rules, r)
}
