package report

import (
	"context"
	"errors"

	"ciurma/internal/team"
)

// OfRun returns the user's report of a run that has just ended. It has the verdict
// even with an error, and even for a team that never came up and so left no files.
func OfRun(ctx context.Context, t team.Team, verdict team.Verdict) (Report, error) {
	r, err := For(ctx, team.Actor{Team: t, Name: team.User, Person: true}, nil)
	if err != nil {
		r = Report{Team: t.Name, State: team.TeamEnded, Members: []Member{}, Tasks: []team.Task{}, Results: []team.ShownResult{}, Denied: []team.Denial{}}
	}
	r.Outcome, r.Reason = verdict.Outcome, verdict.Reason
	if errors.Is(err, team.ErrNoTeam) && verdict.Outcome != team.RunDone {
		return r, nil
	}
	return r, err
}
