package runner

import (
	"time"

	"ciurma/internal/poll"
	"ciurma/internal/team"
)

const (
	// ConnectTimeout is how long the process of a new pane has to call back.
	ConnectTimeout = 15 * time.Second
	// ExitTimeout is how long a runner has to end its agent, sweep and exit.
	ExitTimeout = 8 * time.Second
	// TidyTimeout is how much longer it may take over an agent.Tidier.
	TidyTimeout = 15 * time.Second
)

// AwaitExit waits for the runners of members, which are ending by themselves.
func AwaitExit(t team.Team, members ...team.Member) {
	for _, m := range members {
		poll.For(ExitTimeout, 2*time.Millisecond, func() bool {
			alive, _ := t.RunnerAlive(m.Name)
			return !alive
		})
	}
}
