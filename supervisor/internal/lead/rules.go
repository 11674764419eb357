package lead

// This file is the rules that the user gives the team. They live in this
// process alone, so no file that an agent could edit makes one.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/approvals"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/rules"
)

const maxRules = 200

// teamRules are the rules in force. They are safe for concurrent use.
type teamRules struct {
	mu         sync.Mutex
	rules      []rules.Rule
	notForLead []rules.Rule // those of them that only a crew gave, for its teammates
}

func (t *teamRules) list() []rules.Rule {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.rules)
}

// of returns the rules that may answer a member.
func (t *teamRules) of(member string) []rules.Rule {
	t.mu.Lock()
	defer t.mu.Unlock()
	if member == team.Lead {
		return without(t.rules, t.notForLead)
	}
	return slices.Clone(t.rules)
}

// add returns the rules that are new.
func (t *teamRules) add(more []rules.Rule) ([]rules.Rule, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	added := without(more, t.rules)
	if len(t.rules)+len(added) > maxRules {
		return nil, team.Refusef("a team has at most %d rules: take some back with 'ciurma allow --remove'", maxRules)
	}
	t.rules, t.notForLead = append(t.rules, added...), without(t.notForLead, more)
	return added, nil
}

func (t *teamRules) remove(some []rules.Rule) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if unknown := without(some, t.rules); len(unknown) > 0 {
		return team.Refusef("the team has no rule %s: 'ciurma allow' lists those that it has", unknown[0])
	}
	t.rules = without(t.rules, some)
	return nil
}

func without[T comparable](all, some []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return slices.Contains(some, item) })
}

func (s *supervisor) loadRules() error {
	if s.Crew != nil {
		_, forTeammates := s.Crew.Rules()
		limited, err := rules.Parse(s.Meta.Dir, forTeammates...)
		if err != nil {
			return err
		}
		s.allowed.rules, s.allowed.notForLead = limited, slices.Clone(limited) // nothing else runs yet
	}
	first, err := rules.Parse(s.Meta.Dir, s.Allow...)
	if err == nil {
		_, err = s.allowed.add(first)
	}
	return err
}

func (s *supervisor) listRules(context.Context, team.Actor, control.None) ([]string, error) {
	return rules.Names(s.allowed.list()), nil
}

func (s *supervisor) allow(_ context.Context, a team.Actor, texts []string) (control.Allowed, error) {
	given, err := s.rulesFrom(a, texts)
	if err != nil {
		return control.Allowed{}, err
	}
	added, err := s.allowed.add(given)
	if err != nil {
		return control.Allowed{}, err
	}
	s.logAllowed(added)
	result := control.Allowed{Rules: rules.Names(given), Approved: []string{}}
	for _, e := range s.approvals.Reconsider() {
		result.Approved = append(result.Approved, "approved "+s.describe(e))
	}
	for _, e := range s.approvals.List() {
		if why := s.whyStillAsked(e); why != "" {
			result.Remarks = append(result.Remarks, why)
		}
	}
	return result, nil
}

func (s *supervisor) disallow(_ context.Context, a team.Actor, texts []string) ([]string, error) {
	given, err := s.rulesFrom(a, texts)
	if err == nil {
		err = s.allowed.remove(given)
	}
	if err != nil {
		return nil, err
	}
	for _, r := range given {
		s.outbox.log(team.EventTeam, "", "%s took back the rule %s", team.User, r)
	}
	return rules.Names(given), nil
}

func (s *supervisor) rulesFrom(a team.Actor, texts []string) ([]rules.Rule, error) {
	if err := a.OnlyUser("change the team's rules"); err != nil {
		return nil, err
	}
	return rules.Parse(s.Meta.Dir, texts...)
}

func (s *supervisor) logAllowed(added []rules.Rule) {
	for _, r := range added {
		s.outbox.log(team.EventTeam, "", "%s allowed %s for the team", team.User, r)
	}
}

// groundsFor says what allows a request without asking, if anything does.
func (s *supervisor) groundsFor(e approvals.Entry) string {
	if used, overruled := s.match(s.allowed.of(e.Member), e); used != nil && overruled == nil {
		return "the rule " + strings.Join(rules.Names(used), " and ")
	}
	if s.followsLead(e) {
		if used, overruled := s.match([]rules.Rule{rules.Edits}, e); used != nil && overruled == nil {
			return "the lead's mode acceptEdits"
		}
	}
	return ""
}

// whyStillAsked explains a request that waits although the team's rules match it.
func (s *supervisor) whyStillAsked(e approvals.Entry) string {
	used, overruled := s.match(s.allowed.of(e.Member), e)
	if overruled == nil {
		return ""
	}
	return plain.Line(fmt.Sprintf("request %s of %s still waits, despite %s: %v", e.ID, e.Member, strings.Join(rules.Names(used), " and "), overruled))
}

// match is [rules.Scope.Match] for a request in the queue.
func (s *supervisor) match(allowed []rules.Rule, e approvals.Entry) (used []rules.Rule, overruled error) {
	if len(allowed) == 0 {
		return nil, nil
	}
	c, ok := s.caseOf(e)
	if !ok {
		return nil, nil
	}
	if used, overruled = c.scope.Match(allowed, c.use); used != nil && overruled == nil && c.askedBy != "" {
		overruled = errors.New(c.askedBy)
	}
	return used, overruled
}

// suggest returns the narrowest useful rules that would answer a request.
func (s *supervisor) suggest(e approvals.Entry) []string {
	c, ok := s.caseOf(e)
	if !ok || c.askedBy != "" {
		return nil
	}
	return rules.Names(c.scope.Suggest(s.allowed.of(e.Member), c.use))
}

func (s *supervisor) logGrant(e approvals.Entry, grounds string) {
	s.outbox.log(team.EventMember, e.Member, "%s approved %s", grounds, s.describe(e))
}

// describe says in one line what a request was for.
func (s *supervisor) describe(e approvals.Entry) string {
	return fmt.Sprintf("request %s of %s (%s)", e.ID, e.Member, plain.Short(e.Tool+plain.Labelled(": ", s.subject(e)), 300))
}

// subject returns the command, files or URL of a request, if it has any.
func (s *supervisor) subject(e approvals.Entry) string {
	does := e.Effect
	switch {
	case does == nil:
		return ""
	case does.Command != nil:
		return does.Command.Script
	}
	paths := does.Paths()
	for i, path := range paths {
		paths[i] = strings.TrimPrefix(path, s.Meta.Dir+"/")
	}
	return plain.List(paths) + does.Read + does.Fetch
}
