package prose

import (
	"fmt"

	"ciurma/internal/team"
)

// Parting says how a team stands, to a user whose terminal has stopped showing it.
func Parting(t team.Team) []string {
	v, err := t.View()
	switch {
	case err != nil:
		return []string{err.Error()}
	case v.Meta.Ended():
		return append(t.Leftovers(), Summary(t)...)
	case v.Condition == team.TeamOrphaned || v.Condition == team.TeamCrashed:
		return []string{fmt.Sprintf("team %s: %s (%s)", t.Name, v.Condition, v.Advice())}
	}
	return []string{GoesOn(t)}
}

// GoesOn says how to return to a running team.
func GoesOn(t team.Team) string {
	return fmt.Sprintf("team %s goes on; 'ciurma attach --team %[1]s' returns to it", t.Name)
}
