package team_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

func TestAMessageEitherKeepsAnIdleMemberOrIsRefused(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "bo")
	bo := c.As("bo")
	for _, name := range []string{"a", "b", "c", "d", "e", "f", "g", "h"} {
		c.AddMember(name, team.Model)
		m, err := c.Member(name)
		require.NoError(t, err)
		var sending sync.WaitGroup
		var unsent error
		sending.Go(func() { _, unsent = send(t, bo, name, "Which schema?") })
		closed, err := c.CloseIfIdle(m)
		sending.Wait()
		require.NoError(t, err)
		if closed {
			assertRefused(t, unsent, name+" is being shut down")
			assert.Empty(t, c.Unread(name))
		} else {
			assert.NoError(t, unsent)
		}
	}
}
