package supervisor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"ciurma/internal/team"
)

// ShutdownEach is Shutdown for several teammates at once, with each of the names
// in place of r's. The name "all" is every teammate that runs, and sets AskOnlyIfBusy.
// If one of the names is unknown, nobody is asked. After that the report tells of
// those who have stopped, and the error joins what came of the others.
func ShutdownEach(ctx context.Context, a Actor, names []string, r ShutdownRequest) (report []string, err error) {
	if err := a.OnlyLead("shut a teammate down"); err != nil {
		return nil, err
	}
	if len(names) == 1 && a.Team.ResolveName(names[0]) == team.All {
		r.AskOnlyIfBusy = true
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
		r := r
		r.Name = name
		asking.Go(func() {
			reports[i], failures[i] = Shutdown(ctx, a, r)
			if err := failures[i]; err != nil && len(names) > 1 && !team.IsRefused(err) { // a refusal names whom it is about
				failures[i] = fmt.Errorf("shut down %s: %w", name, err)
			}
		})
	}
	asking.Wait()
	return slices.Concat(reports...), errors.Join(failures...)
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
		return nil, team.Usagef("say whom to shut down: teammates' names, or %s", team.All)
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
