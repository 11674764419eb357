package roles

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"ciurma/internal/brackets"
	"ciurma/internal/plain"
)

// tools reads a list of tools, however it is written. It returns nil only if
// the list says, in so many words, every tool.
func (f field) tools() ([]string, error) {
	entries, err := splitOutsideBrackets(f.flatten(), func(r rune) bool { return r == ',' || r == ';' || r == '\n' })
	if err != nil {
		return nil, err
	}
	if len(entries) == 1 {
		switch strings.ToLower(entries[0]) {
		case "*", "all", "all tools", "inherit":
			return nil, nil
		case "none":
			return []string{}, nil
		}
	}
	tools := []string{}
	for _, entry := range entries {
		names, _ := splitOutsideBrackets(entry, unicode.IsSpace) // its brackets are balanced
		for _, name := range names {
			// Spaces separate tools too, but must not turn a sentence into a list.
			if !isTool(name) || len(names) > 1 && unicode.IsLower(rune(name[0])) && !strings.HasPrefix(name, MCPPrefix) {
				return nil, fmt.Errorf("%q is not a tool", entry)
			}
			tools = append(tools, properCase(name))
		}
	}
	return tools, nil
}

// flatten turns any form of list into one with commas. That also repairs a rule
// that YAML cut at the comma inside its brackets.
func (f field) flatten() string {
	// YAML would take a word that starts with ! or & for a tag or anchor, and drop it.
	words, err := splitOutsideBrackets(f.raw(), isListSyntax)
	if err == nil && !slices.ContainsFunc(words, isYAMLProperty) {
		if list, err := decode[[]string](f); err == nil {
			return strings.Join(list, ", ")
		}
		if text, err := decode[string](f); err == nil {
			return text
		}
	}
	var lines []string
	for line := range strings.Lines(f.raw()) {
		line = strings.TrimPrefix(uncomment(line), "- ")
		lines = append(lines, strings.TrimSuffix(strings.TrimPrefix(line, "["), "]"))
	}
	return strings.Join(lines, "\n")
}

func isListSyntax(r rune) bool { return r == ',' || r == '[' || unicode.IsSpace(r) }

func isYAMLProperty(word string) bool { return word[0] == '!' || word[0] == '&' }

// splitOutsideBrackets returns the entries of text, trimmed and unquoted. It
// leaves a rule such as "Bash(git diff:*, git log)" in one piece.
func splitOutsideBrackets(text string, isSeparator func(rune) bool) ([]string, error) {
	fields, matched := brackets.Round.Split(text, isSeparator)
	if !matched {
		return nil, errors.New("its brackets do not match")
	}
	var entries []string
	for _, field := range fields {
		if entry := strings.Trim(strings.TrimSpace(field), "\"'`"); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func isTool(entry string) bool {
	name, rule, hasRule := strings.Cut(entry, "(")
	if name == "" || !unicode.IsLetter(rune(name[0])) || strings.HasSuffix(name, ":") || hasRule && !strings.HasSuffix(rule, ")") {
		return false
	}
	return !strings.ContainsFunc(name, func(r rune) bool { return isNotKeyRune(r) && !strings.ContainsRune("*.:/", r) })
}

// builtInTools are Claude Code's, of this release or an earlier one.
func builtInTools() []string {
	return []string{
		"Agent", "AskUserQuestion", "Bash", "BashOutput", "CronCreate", "CronDelete", "CronList", "Edit", "EnterPlanMode", "EnterWorktree",
		"ExitPlanMode", "ExitWorktree", "Glob", "Grep", "KillBash", "KillShell", "ListAgents", "ListMcpResourcesTool", "LS", "LSP", "Monitor",
		"MultiEdit", "NotebookEdit", "NotebookRead", "PowerShell", "Read", "ReadMcpResourceTool", "ReportFindings", "ScheduleWakeup",
		"SendMessage", "Skill", "SlashCommand", "Task", "TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskStop", "TaskUpdate",
		"TodoRead", "TodoWrite", "ToolSearch", "WebFetch", "WebSearch", "Workflow", "Write",
	}
}

func isKnownTool(rule string) bool {
	tool, _ := SplitRule(rule)
	return strings.HasPrefix(tool, MCPPrefix) || match(tool, builtInTools()...) != ""
}

// properCase spells a built-in tool the way Claude Code does, so that denying
// "write" or "web_fetch" denies something.
func properCase(entry string) string {
	name, _, _ := strings.Cut(entry, "(")
	if known := match(name, builtInTools()...); known != "" && !strings.Contains(name, "*") {
		return known + entry[len(name):]
	}
	return entry
}

func (p *parser) tools(f field) []string {
	tools, err := f.tools()
	if err != nil {
		p.fail(f.line, fmt.Errorf("cannot read the tool list: %w; write it like `Read, Grep, Bash(git diff:*)`", err))
	}
	return tools
}

func (p *parser) readTools(f field) {
	p.role.Tools = p.tools(f)
	if len(p.role.Tools) > 0 && !slices.ContainsFunc(p.role.Tools, isKnownTool) {
		p.warn(f.line, "no known tool is on this list, so the role gets only the team tools: write it like `Read, Grep, Bash`")
		p.role.Skip("the tools "+plain.ListFirst(3, p.role.Tools), "none is known, so it gets only the team tools")
	}
}

func (p *parser) readDisallowed(f field) {
	if p.role.DisallowedTools = p.tools(f); p.role.DisallowedTools == nil {
		p.fail(f.line, errors.New(`to deny every tool, write "tools: []"`))
	}
	for _, rule := range slices.DeleteFunc(slices.Clone(p.role.DisallowedTools), isKnownTool) {
		tool, _ := SplitRule(rule)
		for _, known := range builtInTools() {
			if isNear(tool, known) {
				p.fail(f.line, fmt.Errorf("%q is not a tool, so denying it denies nothing: did you mean %s?", tool, known))
			}
		}
		p.skip(f.line, fmt.Sprintf("%s %.40q", f.name, tool), "no such tool is known")
	}
}
