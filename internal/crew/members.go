package crew

import (
	"fmt"
	"strconv"
	"strings"

	"ciurma/internal/team"
	"ciurma/internal/typed"
)

func (p *parser) readLead(e entry) {
	p.Lead = &Lead{Line: e.line}
	if e.isScalar() {
		p.Lead.Agent, p.Lead.Lines = p.word(e), Lines{"agent": e.line}
		return
	}
	var options []entry
	options, p.Lead.Lines = p.options(e, "the lead", "agent", "model", "permissionMode", "args")
	for _, o := range options {
		switch o.key {
		case "agent":
			p.Lead.Agent = p.word(o)
		case "model":
			p.Lead.Model = p.word(o)
		case "permissionMode":
			p.Lead.PermissionMode = p.word(o)
		case "args":
			p.Lead.Args = p.args(o)
		}
	}
}

func (p *parser) readMember(e entry) {
	options, lines := p.options(e, "the member "+e.key,
		"agent", "role", "model", "permissionMode", "prompt", "task", "plan", "worktree", "dir", "args", "count")
	m, count := Member{Line: e.line, Lines: lines, Name: typed.Name(e.key)}, 0
	for _, o := range options {
		switch o.key {
		case "agent":
			m.Agent = p.word(o)
		case "role":
			m.Role = typed.Name(p.word(o))
		case "model":
			m.Model = p.word(o)
		case "permissionMode":
			m.PermissionMode = p.word(o)
		case "prompt":
			m.Prompt = p.text(o)
		case "task":
			m.Task = p.word(o)
		case "plan":
			m.Plan = p.flag(o)
		case "worktree":
			m.Worktree = p.flag(o)
		case "dir":
			m.Dir = p.word(o)
		case "args":
			m.Args = p.args(o)
		case "count":
			count = p.count(o)
		}
	}
	if count > 1 && m.Task != "" {
		p.fail(lines["task"], "a task has one owner, and %s makes %d members: give the task an owner, such as %[1]s-1", m.Name, count)
	}
	p.addMembers(m, count)
}

func (p *parser) count(e entry) int {
	word := p.word(e)
	count, err := strconv.Atoi(word)
	if err != nil || count < 1 || count > maxMembers {
		p.fail(e.line, "count must be a whole number from 1 to maxTeammates (64 by default), not %.70q", word)
		return 0
	}
	return count
}

// addMembers adds m under its name, or so many times with a number after it.
func (p *parser) addMembers(m Member, count int) {
	if count == 0 {
		p.addMember(m)
		return
	}
	group, names := m.Name, make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%s-%d", group, i+1)
		m.Name = names[i]
		p.addMember(m)
	}
	p.groups[strings.ToLower(group)] = names
}

func (p *parser) addMember(m Member) {
	if err := team.CheckTeammateName(m.Name); err != nil {
		p.fail(m.Line, "%v", err)
	}
	if first := p.member(m.Name); first != nil {
		p.fail(m.Line, "the name %s is taken by the member on line %d: rename one", m.Name, first.Line)
	}
	if len(p.Members) == maxMembers {
		p.fail(m.Line, "a crew may have at most %d members", maxMembers)
	}
	p.spend(m.Line, len(m.Prompt)+len(strings.Join(m.Args, " ")))
	if p.err == nil {
		p.Members = append(p.Members, m)
	}
}

// member finds a member by its name in any case, or returns nil.
func (p *parser) member(name string) *Member {
	for i := range p.Members {
		if strings.EqualFold(p.Members[i].Name, name) {
			return &p.Members[i]
		}
	}
	return nil
}
