package team

import (
	"slices"
	"strings"

	"ciurma/internal/typed"
)

// The names that no teammate can have.
const (
	Lead   = "team-lead"
	User   = "user"   // the user, outside every runner
	System = "system" // ciurma itself
	All    = "all"    // every running member but the sender
)

// CheckName refuses a team or member name that could not be a file's.
func CheckName(name string) error {
	valid := name != "" && len(name) <= 64
	for i, r := range name {
		alphanumeric := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
		valid = valid && (alphanumeric || i > 0 && (r == '-' || r == '_'))
	}
	if !valid {
		return Usagef("%.70q is not a valid name: use up to 64 letters, digits, - and _, starting with a letter or digit", name)
	}
	return nil
}

// CheckTeammateName is CheckName, and refuses the reserved names too.
func CheckTeammateName(name string) error {
	if slices.Contains([]string{Lead, "main", User, System, All}, strings.ToLower(name)) {
		return Usagef("the name %s is reserved: choose another", name)
	}
	return CheckName(name)
}

// ResolveName returns the name that is meant by one as people type it: "Alice",
// "@alice", Claude Code's "alice@team", "lead", or "*" for All. If none is, it returns what was typed.
func (t Team) ResolveName(text string) string {
	name := strings.TrimSuffix(typed.Name(text), "@"+t.Name)
	if name == "*" {
		return All
	}
	if CheckName(name) != nil {
		return text
	}
	if _, err := t.readMember(name); err == nil {
		return name
	}
	meta, _ := t.Meta() // whoever uses the name reports what cannot be read
	members, _ := t.members(meta)
	names := []string{Lead, User, All}
	for _, m := range members {
		names = append(names, m.Name)
	}
	if found, ok := anyCase(names, name); ok {
		return found
	}
	if typed.Choice(name, Lead) == Lead || strings.EqualFold(name, "lead") {
		return Lead
	}
	return name
}

// anyCase finds name itself, or else the only one that differs from it in case.
func anyCase(names []string, name string) (found string, ok bool) {
	if slices.Contains(names, name) {
		return name, true
	}
	for _, other := range names {
		if strings.EqualFold(other, name) && other != found {
			if ok {
				return "", false
			}
			found, ok = other, true
		}
	}
	return found, ok
}
