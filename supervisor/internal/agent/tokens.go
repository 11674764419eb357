package agent

import (
	"github.com/google/uuid"

	"ciurma/internal/team"
)

// A TokenCounter adds up the requests of one run, for an agent that tells of a
// request more than once. A conversation's own total would not do: it includes
// what was spent outside the team, and what a fork has copied.
// It is not safe for concurrent use.
type TokenCounter struct {
	host     Host
	run      string
	requests map[string]team.Tokens // by id
}

// NewTokenCounter returns one that reports to host.
func NewTokenCounter(host Host) *TokenCounter {
	return &TokenCounter{host: host, run: uuid.NewString(), requests: map[string]team.Tokens{}}
}

// Count takes the latest figures for a request, and reports the run's total if that has changed.
func (c *TokenCounter) Count(request string, used team.Tokens) {
	if c.requests[request] == used {
		return
	}
	c.requests[request] = used
	total := TokenUsage{Run: c.run}
	for _, tokens := range c.requests {
		total.Tokens = total.Tokens.Plus(tokens)
	}
	c.host.Report(total)
}
