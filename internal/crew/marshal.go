package crew

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"ciurma/internal/frontmatter"
)

// A mapping is a YAML map that keeps its order. Its methods other than add leave out what is empty.
type mapping struct{ yaml.Node }

func newMapping() *mapping { return &mapping{yaml.Node{Kind: yaml.MappingNode}} }

func (m *mapping) add(key string, value *yaml.Node) {
	m.Content = append(m.Content, stringNode(key), value)
}

func (m *mapping) text(key, value string) {
	if value != "" {
		m.add(key, stringNode(value))
	}
}

func (m *mapping) plain(key, value string, given bool) {
	if given {
		m.add(key, &yaml.Node{Kind: yaml.ScalarNode, Value: value})
	}
}

func (m *mapping) list(key string, values []string) {
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, value := range values {
		list.Content = append(list.Content, stringNode(value))
	}
	if len(values) > 0 {
		m.add(key, list)
	}
}

func (m *mapping) section(key string, inner *mapping) {
	if len(inner.Content) > 0 {
		m.add(key, &inner.Node)
	}
}

func stringNode(text string) *yaml.Node {
	node := new(yaml.Node)
	node.SetString(text)
	if frontmatter.Indent(text) > 0 || strings.ContainsAny(text, "\u0085\u2028\u2029"+noBreakSpace+curlyQuotes) { // these would not come back otherwise
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func (c Crew) marshal() (string, error) {
	head, params, members, tasks := newMapping(), newMapping(), newMapping(), newMapping()
	for _, name := range slices.Sorted(maps.Keys(c.Params)) {
		param := newMapping()
		param.add("default", stringNode(c.Params[name]))
		params.section(name, param)
	}
	for _, name := range c.withheld {
		param := newMapping()
		param.plain("required", "true", true)
		params.section(name, param)
	}
	for _, m := range c.Members {
		members.add(m.Name, &m.mapping().Node)
	}
	for _, t := range c.Tasks {
		tasks.section(t.Key, t.mapping())
	}
	head.section("params", params)
	if c.Lead != nil {
		head.section("lead", Member{Agent: c.Lead.Agent, Model: c.Lead.Model, PermissionMode: c.Lead.PermissionMode, Args: c.Lead.Args}.mapping())
	}
	head.section("members", members)
	head.section("tasks", tasks)
	forTeam, forTeammates := c.Rules()
	head.list("allow", forTeam)
	head.list("allowTeammates", forTeammates)
	if c.MaxTokens != nil {
		head.plain("maxTokens", fmt.Sprint(*c.MaxTokens), true)
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(&head.Node), encoder.Close())
	escaped := strings.ReplaceAll(text.String(), noBreakSpace, `\_`) // or it would be read as a space
	return frontmatter.Fence + "\n" + escaped + frontmatter.Fence + "\n" + asBody(c.Prompt), err
}

func (m Member) mapping() *mapping {
	options := newMapping()
	options.text("agent", m.Agent)
	options.text("role", m.Role)
	options.text("model", m.Model)
	options.text("permissionMode", m.PermissionMode)
	options.plain("plan", "true", m.Plan)
	options.plain("worktree", "true", m.Worktree)
	options.text("dir", m.Dir)
	options.list("args", m.Args)
	options.text("task", m.Task)
	options.text("prompt", escape(m.Prompt))
	return options
}

func (t Task) mapping() *mapping {
	options := newMapping()
	options.text("subject", escape(t.Subject))
	options.text("description", escape(t.Description))
	options.list("after", t.After)
	options.text("owner", t.Owner)
	options.text("run", t.Run)
	options.list("files", t.Files)
	return options
}

// escape returns text in a form that filling leaves as it was.
func escape(text string) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
	return replacePlaceholders(strings.TrimSpace(text), func(found placeholder) string { return `\` + found.written })
}

func asBody(prompt string) string {
	switch prompt = escape(prompt); {
	case prompt == "":
		return ""
	case startsSetting(prompt):
		return strings.ToUpper(prompt[:1]) + prompt[1:] + "\n"
	}
	return prompt + "\n"
}
