package board

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
)

func TestABurstOfChangesCostsOneLookAndQuietNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		changes := make(chan team.View, 1)
		sendLatest(changes, team.View{Condition: "first"})
		var seen []team.Condition
		throttle(ctx, changes, filesInterval, func(v team.View) {
			seen = append(seen, v.Condition)
			if len(seen) == 1 {
				for i := range 100 {
					sendLatest(changes, team.View{Condition: team.Condition(strconv.Itoa(i))})
				}
			}
		})
		assert.Equal(t, []team.Condition{"first", "99"}, seen)
	})
}

func TestOnlyTheLatestEventsAreKept(t *testing.T) {
	var f feed
	f.remember(team.Event{Kind: team.EventMessage, Text: "hello"})
	for i := range 2 * eventsKept {
		f.remember(team.Event{Kind: team.EventTask, Text: strconv.Itoa(i)})
	}
	require.Len(t, f.events, eventsKept)
	assert.Equal(t, strconv.Itoa(eventsKept), f.events[0].Text)
	assert.Len(t, f.messages, 1, "other events push no message out")
}

func TestOnlyADeadTeamIsKnownToHaveNoRequests(t *testing.T) {
	f := feed{actor: team.Actor{Team: team.Team{Root: t.TempDir(), Name: "shop"}}}
	for _, c := range []team.Condition{team.TeamRunning, team.TeamOrphaned, team.TeamExternal, team.TeamEnded, team.TeamCrashed} {
		assert.Equal(t, c.Live(), f.readQueue(t.Context(), team.View{Condition: c}).err != nil, c)
	}
}
