// Package prose puts a team's messages, tasks and events into words, for the
// user or a model to read. It changes nothing and decides nothing.
package prose

import (
	"fmt"

	"ciurma/internal/team"
)

// Summary says what an ended team used and did, and how to bring it back.
// What cannot be read is left out.
func Summary(t team.Team) (lines []string) {
	v, _ := t.View()
	for _, m := range v.Members {
		if m.Kind == team.Model {
			lines = append(lines, fmt.Sprintf("%s: %s", m.Name, Tokens(m.Activity.Tokens())))
		}
	}
	if total := v.Tokens(); len(lines) > 1 && total != (team.Tokens{}) {
		lines = append(lines, "in all: "+Tokens(&total))
	}
	ended := "team " + t.Name + " has ended"
	if list, _ := t.Tasks(); len(list.Tasks) > 0 {
		ended += ", with " + list.Progress().String()
	}
	return append(lines, ended+"; 'ciurma resume --team "+t.Name+"' brings it back")
}
