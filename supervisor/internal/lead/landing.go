package lead

// This file is the lead's request to land branches. The lead waits neither for
// the user nor for the check: it is sent the outcome.

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"ciurma/internal/effect"
	"ciurma/internal/hooks/job"
	"ciurma/internal/plain"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/approvals"
	"ciurma/supervisor/internal/control"
)

// landings are the requests that wait for the user, or are being carried out.
type landings struct {
	mu      sync.Mutex
	open    []*landing
	closed  bool // no more are taken
	running sync.WaitGroup
}

type landing struct {
	approvals.Entry
	abandon context.CancelFunc
}

func owners(branches []effect.Branch) (names []string) {
	for _, b := range branches {
		names = append(names, b.Member)
	}
	return names
}

func (l *landing) owners() []string { return owners(l.Effect.Land) }

func (s *supervisor) askToLand(ctx context.Context, a team.Actor, names []string) ([]string, error) {
	if err := a.OnlyLead("ask to land a branch"); err != nil {
		return nil, err
	}
	branches, empty, err := s.Team.ProposeLanding(ctx, names, s.landingSettings)
	switch {
	case err != nil:
		return nil, err
	case branches == nil && empty == nil:
		return nil, team.RefusedError("no teammate has a worktree, so there is nothing to land")
	case branches == nil:
		return nil, team.Refusef("%s: nothing is committed that has not landed", plain.List(empty))
	}
	input, _ := json.Marshal(struct { // strings always encode
		Names    []string        `json:"names"`
		Branches []effect.Branch `json:"branches"`
	}{owners(branches), branches})
	request := agent.Request{Kind: effect.Landing, Tool: effect.LandTool, Input: input, Effect: &effect.Effect{Land: branches}}
	if e := (approvals.Entry{Member: team.Lead, Request: request}); !s.answerable(e) {
		return nil, team.RefusedError(s.deny(e).Reason)
	}
	report, err := s.queueLanding(request)
	if err != nil {
		return nil, err
	}
	if empty != nil {
		report = append(report, "Left out, with nothing to land: "+plain.List(empty)+".")
	}
	for _, b := range branches {
		if b.Unfinished != "" {
			report = append(report, fmt.Sprintf("%s will be passed over while it has %s. Ask again once it has finished.", b.Member, b.Unfinished))
		}
	}
	return report, nil
}

// landingSettings returns a folder's as they were when it was read.
func (s *supervisor) landingSettings(path string) (settings.Settings, error) {
	f := s.folderOf(team.Member{Folder: path})
	return f.settings, f.broken
}

// queueLanding puts a request in the place of those that wait with any of its branches.
func (s *supervisor) queueLanding(request agent.Request) (report []string, err error) {
	s.landings.mu.Lock()
	defer s.landings.mu.Unlock()
	if s.landings.closed {
		return nil, control.ErrEnding
	}
	if slices.ContainsFunc(s.landings.open, func(l *landing) bool { return string(l.Input) == string(request.Input) }) {
		return []string{"You have asked for that already. End your turn: you will be sent the outcome."}, nil
	}
	names := owners(request.Effect.Land)
	report = []string{fmt.Sprintf("The user is asked to land %s, as committed now. Nothing has landed yet. End your turn: you will be sent the outcome.", plain.List(names))}
	s.landings.open = slices.DeleteFunc(s.landings.open, func(l *landing) bool {
		if !slices.ContainsFunc(l.owners(), func(name string) bool { return slices.Contains(names, name) }) || !s.approvals.Withdraw(l.ID) {
			return false
		}
		l.abandon()
		s.outbox.log(team.EventMember, team.Lead, "request %s of %s (%s) gave way to a newer one", l.ID, l.Member, l.Tool)
		report = append(report, "This replaces your request for "+plain.List(l.owners())+".")
		return true
	})
	ctx, abandon := context.WithCancel(s.ctx)
	l := &landing{s.approvals.Add(team.Lead, request), abandon}
	s.landings.open = append(s.landings.open, l)
	s.saveLandings()
	s.landings.running.Go(func() {
		defer abandon()
		if decision, err := s.approvals.Await(ctx, l.Entry); err == nil {
			s.settleLanding(l, decision)
		}
	})
	return report, nil
}

// settleLanding acts on the user's answer, and tells the lead. If the team's end cuts it short, a resume does that.
func (s *supervisor) settleLanding(l *landing, decision agent.Decision) {
	outcome := fmt.Sprintf("The user declined to land %s. Do not merge it yourself.%s", plain.List(l.owners()), plain.Labelled(" They say: ", decision.Reason))
	if decision.Allow {
		var err error
		if outcome, err = s.land(l); err != nil && s.ctx.Err() != nil {
			return
		}
	}
	s.landings.mu.Lock()
	defer s.landings.mu.Unlock()
	s.landings.open = slices.DeleteFunc(s.landings.open, func(other *landing) bool { return other == l })
	s.outbox.send(team.Lead, team.Letter{Text: outcome})
	s.saveLandings()
}

// land lands what the user has agreed to, in their name, and returns the outcome in words.
func (s *supervisor) land(l *landing) (string, error) {
	const outputKept, linesQuoted = 4 << 10, 20
	output := job.Tail{Limit: outputKept}
	request := team.LandRequest{Settings: s.landingSettings, Output: &output}
	for _, b := range l.Effect.Land {
		request.Pins = append(request.Pins, team.LandingPin{Name: b.Member, Branch: b.Name, Repo: b.Repo, Commit: b.Commit, Onto: b.Onto})
	}
	results, err := team.Actor{Team: s.Team, Name: team.User, Person: true, Env: s.agentEnv}.Land(s.ctx, request)
	table := "The user agreed to the landing."
	var failures string
	for _, result := range results {
		table = plain.Lines(table, result.String())
		if !s.Team.NeedsApproval(s.Meta, team.BypassDelivery{From: result.Name, To: team.Lead}) { // its code wrote that
			failures = plain.Lines(failures, plain.Labelled("The check of "+result.Name+" ends:\n", plain.Tail(result.Output, linesQuoted)))
		}
	}
	if err != nil {
		table = plain.Lines(table, "It failed: "+plain.Error(err))
	}
	s.outbox.log(team.EventMember, team.Lead, "%s", plain.Lines(table, plain.Labelled("Its output ends:\n", output.String())))
	return plain.Lines(table, failures), err
}

// saveLandings keeps whose work the lead is owed word about. It is called with the landings' lock held.
func (s *supervisor) saveLandings() {
	var names []string
	for _, l := range s.landings.open {
		names = append(names, l.owners()...)
	}
	lead := s.leadMember()
	lead.do(func() {
		lead.record.AsksToLand = slices.Compact(slices.Sorted(slices.Values(names)))
		lead.save()
	})
}

// endLandings returns once none is under way. The team must be ending. It says what is left undone.
func (s *supervisor) endLandings() (left []string) {
	s.landings.mu.Lock()
	s.landings.closed = true
	s.landings.mu.Unlock()
	s.landings.running.Wait()
	for _, l := range s.landings.open {
		left = append(left, "the team ended before the landing that its lead asked for: '"+s.landCommand(l.Entry)+"' does it")
	}
	return left
}

// landCommand returns what the user can run in the place of a request.
func (s *supervisor) landCommand(e approvals.Entry) string {
	return "ciurma land --team " + s.Team.Name + " " + strings.Join(owners(cmp.Or(e.Effect, &effect.Effect{}).Land), " ")
}

// reportLostLandings tells a resumed lead of the requests that went with the last supervisor.
func (s *supervisor) reportLostLandings() {
	var names []string
	lead := s.leadMember()
	lead.do(func() { names, lead.record.AsksToLand = lead.record.AsksToLand, nil }) // its launch saves that
	if names != nil {
		text := fmt.Sprintf("Your request to land %s was dropped when the team stopped. If it is still wanted, call %s again.", plain.List(names), effect.LandTool)
		s.outbox.send(team.Lead, team.Letter{Text: text, Marks: team.Marks{Quiet: true}})
	}
}

// mayAllow refuses the approval of a landing that is not the user's own, or no longer as it was shown.
func (s *supervisor) mayAllow(ctx context.Context, a team.Actor, id string) error {
	for _, e := range s.approvals.List() {
		if e.ID == id && e.Kind == effect.Landing && e.Effect != nil {
			return a.MayApproveLanding(ctx, e.Effect.Land)
		}
	}
	return nil
}
