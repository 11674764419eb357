package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
)

// ShutdownEach is Shutdown for several teammates at once, with each of the names
// in place of r's. The name "all" is every teammate that runs, and then one that is
// idle with no open task, mail or background job is stopped without being asked.
// If one of the names is unknown, nobody is asked. After that the report tells of
// those who have stopped, and the error joins what came of the others.
func ShutdownEach(ctx context.Context, a Actor, names []string, r ShutdownRequest) (report []string, err error) {
	if err := a.OnlyLead("shut a teammate down"); err != nil {
		return nil, err
	}
	all := len(names) == 1 && a.Team.ResolveName(names[0]) == team.All
	if all {
		names, err = runningTeammates(a.Team)
	} else {
		names, err = knownNames(a.Team, names)
	}
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return []string{"no teammate is running"}, nil
	}
	reports, failures := make([][]string, len(names)), make([]error, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() {
			reports[i], failures[i] = shutdown(ctx, a, control.ShutdownRequest{Name: name, Reason: r.Reason, Force: r.Force, Patience: r.Patience, AskOnlyIfBusy: all})
			if err := failures[i]; err != nil && len(names) > 1 && !team.IsRefused(err) { // a refusal names whom it is about
				failures[i] = fmt.Errorf("shut down %s: %w", name, err)
			}
		})
	}
	asking.Wait()
	return slices.Concat(reports...), errors.Join(failures...)
}

func shutdown(ctx context.Context, a Actor, r control.ShutdownRequest) ([]string, error) {
	return control.Shutdown.CallDue(ctx, a, r, time.Now().Add(cmp.Or(r.Patience, ShutdownPatience)))
}

func runningTeammates(t Team) (names []string, err error) {
	if _, err := t.OwnMeta(); err != nil {
		return nil, err
	}
	members, err := t.OwnMembers()
	for _, m := range members {
		if m.Name != team.Lead && !m.Phase.Down() {
			names = append(names, m.Name)
		}
	}
	return names, err
}

// knownNames returns each member that is meant, once. A single name is the supervisor's to judge.
func knownNames(t Team, typed []string) (names []string, err error) {
	if len(typed) == 0 {
		return nil, team.Refusef("say whom to shut down: teammates' names, or %s", team.All)
	}
	for _, name := range typed {
		name = t.ResolveName(name)
		if name == team.All {
			return nil, team.Usagef("give teammates' names or %s, not both", team.All)
		}
		if _, err := t.Member(name); err != nil && len(typed) > 1 {
			return nil, err
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}
