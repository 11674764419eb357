// Package health decides whether a member is in trouble. It touches no file and
// reads no clock. What it finds is only ever told: a healthy member can look the same.
package health

import (
	"fmt"
	"slices"
	"time"

	"ciurma/internal/prose"
	"ciurma/internal/team"
)

const (
	failuresInARow = 5
	fullPercent    = 85
)

// Signs are what a runner sees of its member.
type Signs struct {
	// SilentSince is the start of the work in which it has made no progress yet.
	// It is zero while no progress is to be expected.
	SilentSince time.Time
	StallAfter  time.Duration // 0 is never

	Calls     []team.Call // oldest first
	TurnBegan time.Time   // when the latest did
	Context   team.ContextUse
}

// Assess returns the troubles that the signs show. One that was there before keeps its date.
func Assess(s Signs, before team.Troubles, now time.Time) (troubles team.Troubles) {
	found := func(kind team.TroubleKind, format string, args ...any) {
		t := team.Trouble{Kind: kind, Since: now, Text: fmt.Sprintf(format, args...)}
		if i := slices.IndexFunc(before, func(old team.Trouble) bool { return old.Kind == kind }); i >= 0 {
			t.Since = before[i].Since
		}
		troubles = append(troubles, t)
	}
	if due := s.StallsAt(); !due.IsZero() && !now.Before(due) {
		found(team.Stalled, "no progress for over %s", prose.Age(s.SilentSince, due))
	}
	if s.keepsFailing() {
		found(team.CallFailing, "one call failed %d times running", failuresInARow)
	}
	if percent, _ := s.Context.Percent(); percent >= fullPercent {
		found(team.ContextFull, "context %d%% full", percent)
	}
	return troubles
}

// StallsAt returns when time alone makes the signs a stall, or zero if it never does.
func (s Signs) StallsAt() time.Time {
	if s.SilentSince.IsZero() || s.StallAfter <= 0 {
		return time.Time{}
	}
	return s.SilentSince.Add(s.StallAfter)
}

// keepsFailing reports whether the calls that the latest turn has last finished are one call, which failed each time.
func (s Signs) keepsFailing() bool {
	finished := slices.DeleteFunc(slices.Clone(s.Calls), func(c team.Call) bool {
		return c.Outcome == team.CallRunning || c.Outcome == team.CallUnfinished || c.Began.Before(s.TurnBegan)
	})
	if len(finished) < failuresInARow {
		return false
	}
	last := finished[len(finished)-failuresInARow:]
	return !slices.ContainsFunc(last, func(c team.Call) bool {
		return c.Outcome != team.CallFailed || c.Tool != last[0].Tool || c.Detail != last[0].Detail
	})
}
