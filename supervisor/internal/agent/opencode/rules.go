package opencode

import (
	"regexp"
	"slices"
	"strings"
)

// An action is what a rule does with a use of a tool.
type action string

const (
	deny  action = "deny"
	ask   action = "ask"
	allow action = "allow"
)

// everything is the wildcard for any permission or subject.
const everything = "*"

// A rule covers the uses of the permissions that its name matches, on the
// subjects (commands, paths) that its pattern matches.
type rule struct {
	Permission string
	Pattern    string
	Action     action
}

// A ruleset is in OpenCode's order: the last rule that matches decides.
type ruleset []rule

func (rs ruleset) decide(permission, subject string) action {
	for _, r := range slices.Backward(rs) {
		if matches(r.Permission, permission) && matches(r.Pattern, subject) {
			return r.Action
		}
	}
	return ask
}

// about returns the rules that can still decide a use of one permission.
func (rs ruleset) about(permission string) (live ruleset) {
	for _, r := range rs {
		if matches(r.Permission, permission) {
			live = live.with(rule{permission, r.Pattern, r.Action})
		}
	}
	return live
}

func (rs ruleset) has(a action) bool {
	return slices.ContainsFunc(rs, func(r rule) bool { return r.Action == a })
}

// matches applies one of OpenCode's wildcards, in which "ls *" also matches "ls".
func matches(wildcard, text string) bool {
	if wildcard == everything || wildcard == text {
		return true
	}
	if !strings.ContainsAny(wildcard, "*?") {
		return false
	}
	if stem, found := strings.CutSuffix(wildcard, " *"); found && matches(stem, text) {
		return true
	}
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(wildcard))
	matched, _ := regexp.MatchString("(?s)^"+expression+"$", text) // it is quoted
	return matched
}

// A limit is the most that a member may do with the permissions that a name matches.
type limit struct {
	permission string
	widest     action
	exceptions bool // the user's rules that allow one particular subject still do
}

// narrow returns the rules that, put after rs, hold it to the limits. Of two
// limits on one permission the later stands. None lifts a denial of rs.
func (rs ruleset) narrow(limits []limit) (added ruleset) {
	for _, l := range limits {
		for _, r := range rs.about(l.permission) {
			added = added.with(l.apply(r))
		}
		if l.widest != deny {
			added = added.with(rs.within(l.permission)...)
		}
	}
	return added
}

// with appends rules, and drops those that they leave with nothing to decide.
func (rs ruleset) with(rules ...rule) ruleset {
	for _, r := range rules {
		rs = append(slices.DeleteFunc(rs, func(old rule) bool {
			return old.Permission == r.Permission && (r.Pattern == everything || r.Pattern == old.Pattern)
		}), r)
	}
	return rs
}

// within returns the rules for single tools that a wildcard such as "github_*"
// would override. Those that allow stand only if they name the tool in full.
func (rs ruleset) within(wildcard string) (inner ruleset) {
	prefix, wild := strings.CutSuffix(wildcard, "*")
	for _, r := range rs {
		stem, _, open := strings.Cut(strings.ReplaceAll(r.Permission, "?", "*"), "*")
		switch {
		case !wild:
		case matches(r.Permission, wildcard):
			if r.Pattern == everything {
				inner = nil
			}
		case strings.HasPrefix(stem, prefix) && (!open || r.Action != allow),
			open && strings.HasPrefix(prefix, stem) && r.Action == deny: // such as "*_delete"
			inner = append(inner, r)
		}
	}
	return inner
}

func (l limit) apply(r rule) rule {
	excepted := l.exceptions && r.Pattern != everything
	if !excepted && l.widest != allow && r.Action != deny {
		r.Action = l.widest
	}
	return r
}

// layer renders rules as the "permission" of a configuration.
func (rs ruleset) layer() *object {
	var permissions object
	for _, r := range rs {
		permissions.child(uniqueWildcard(r.Permission)).set(r.Pattern, r.Action)
	}
	return &permissions
}

// uniqueWildcard returns a wildcard for a name and nothing else. OpenCode would merge
// a key that the user also wrote into the place of theirs, out of order.
func uniqueWildcard(name string) string {
	switch {
	case strings.HasSuffix(name, "*"):
		return name + "*"
	case strings.Contains(name, "_"): // its siblings may differ by one letter
		return name + " *"
	}
	return name[:len(name)-1] + "?"
}
