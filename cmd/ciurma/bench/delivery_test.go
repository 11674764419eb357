//go:build bench && linux

package bench_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"ciurma/internal/testkit/model"
)

// pollPeriod is how often a built-in teammate reads its inbox.
const pollPeriod = time.Second

func sendToIdle(t *testing.T) []row {
	const rounds = 20 // Claude Code throttles its socket after a burst of 30.
	ours, theirs, floor := newHosted(t), newBuiltIn(t), newSolo(t)
	ours.enlist("alice")
	theirs.enlist("alice")
	var hosted, builtIn, direct series
	polled := time.Now()
	for i := range rounds {
		text := fmt.Sprintf("Note %d.", i)
		sent, heard := ours.ask("alice", text)
		hosted.add(heard.Sub(sent))
		direct.add(floor.post(text))

		// Sends are spread evenly over the poll's period, so that luck has no say in the median.
		awaitPhase(polled, pollPeriod*time.Duration(2*i+1)/(2*rounds))
		sent, polled = theirs.ask("alice", text)
		builtIn.add(polled.Sub(sent))
	}
	const measure = "send → an idle Claude's model request"
	return []row{
		{measure, "ms", hosted, "built-in", builtIn, atMostTimes(0.12)},
		{measure, "ms", hosted, "a direct post", direct, atMostTimes(1.5)},
	}
}

func awaitPhase(origin time.Time, phase time.Duration) {
	time.Sleep((pollPeriod + phase - time.Since(origin)%pollPeriod) % pollPeriod)
}

// ask sends to an idle teammate, and returns when that was and when its model heard.
func (s side) ask(name, text string) (sent, heard time.Time) {
	answer := "Read " + strings.ToLower(text)
	s.model.On(s.alias(name), text, model.Say(answer))
	sent = s.send(name, text)
	heard = s.model.Await(s.alias(name), text).At
	s.rest(answer)
	return sent, heard
}

func sendToBusy(t *testing.T) []row {
	ours, theirs := newHosted(t), newBuiltIn(t)
	ours.enlist("alice")
	theirs.enlist("alice")
	var hosted, builtIn series
	for i := range 3 {
		hosted = append(hosted, ours.boundariesMissed("alice", i))
		builtIn = append(builtIn, theirs.boundariesMissed("alice", i))
	}
	return []row{{"send → a busy Claude: tool boundaries missed, of 3", "", hosted, "built-in", builtIn, atMost(0)}}
}

// boundariesMissed sends to a teammate as it starts a turn of three tool calls,
// the first of which outlasts a poll, and counts the requests without the message.
func (s side) boundariesMissed(name string, round int) float64 {
	job, news, answer := fmt.Sprintf("Job %d.", round), fmt.Sprintf("News %d.", round), fmt.Sprintf("Finished %d.", round)
	alias := s.alias(name)
	s.model.On(alias, job, model.Shell("sleep 1.5"), model.Shell("sleep 0"), model.Shell("sleep 0"), model.Say(answer))
	s.send(name, job)
	s.model.Await(alias, job)
	s.send(name, news)
	s.model.Await(alias, news)
	s.settle()
	without := slices.DeleteFunc(s.model.Requests(alias), func(r model.Request) bool {
		return !strings.Contains(r.All, job) || strings.Contains(r.All, news)
	})
	return float64(len(without) - 1) // The first began the turn.
}
