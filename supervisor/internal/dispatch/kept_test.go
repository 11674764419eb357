package dispatch

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/tasks"
)

func TestTheLeadIsToldOnceOfASpawnThatItsTurnLeftOut(t *testing.T) {
	s := newStage("alice")
	notes := team.Notes{Creator: team.Lead, Turn: 4, Kept: true}
	s.add("1", "alice", tasks.Pending).Notes = notes
	s.add("2", "bob", tasks.Pending).Notes = notes
	lead := s.member(team.Lead)
	lead.Activity.Turn = 3
	assert.Empty(t, s.look(0), "the view is from before the turn")
	lead.State, lead.Activity.Turn = team.Working, 4
	assert.Empty(t, s.look(time.Minute))
	lead.State = team.Idle
	assert.Contains(t, s.look(0), "team-lead: Still kept for teammates that were not spawned: task 2 for bob. ")
	s.answer(team.Idle, team.Lead)
	assert.Empty(t, s.look(0))
}
