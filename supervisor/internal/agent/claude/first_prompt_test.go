package claude

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func TestTheLeadsSessionStartsOnceTheToolsAreIn(t *testing.T) {
	for name, test := range map[string]struct {
		member string
		proof  time.Duration // when a hook comes through the server
		held   time.Duration
	}{
		"until a hook proves it":        {team.Lead, time.Second, time.Second},
		"or until the probes are spent": {team.Lead, time.Hour, probeCount * probeEvery},
		"and a teammate's does at once": {"alice", time.Second, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r, began := startRig(t, agent.Spec{Member: team.Member{Name: test.member}}), time.Now()
				defer time.AfterFunc(test.proof, r.toolsIn.set).Stop()
				r.play("SessionStart", "SessionStart")
				assert.Equal(t, test.held, time.Since(began))
			})
		})
	}
}
