package report

import (
	"context"
	"errors"

	"ciurma/internal/team"
)

// OfRun is Of for a run that has just ended with a verdict. Even with an error it
// has that, and so it has for a team that never came up, of which nothing is kept.
func OfRun(ctx context.Context, t team.Team, verdict team.Verdict) (Report, error) {
	r, err := Of(ctx, t)
	if err != nil {
		r = Report{Team: t.Name, State: team.TeamEnded, Members: []Member{}, Tasks: []team.Task{}, Results: []team.ShownResult{}, Denied: []team.Denial{}}
	}
	r.Outcome, r.Reason = verdict.Outcome, verdict.Reason
	if errors.Is(err, team.ErrNoTeam) && verdict.Outcome != team.RunDone {
		return r, nil
	}
	return r, err
}
