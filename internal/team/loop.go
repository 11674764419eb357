package team

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const (
	// MaxHops is how many quick replies in a row pass before they are slowed.
	MaxHops = 16
	// quickReply is how soon after hearing a message an answer continues its chain.
	quickReply = time.Minute
)

// hops returns the place of the actor's next message in a chain of quick
// replies, through any members. Only models make chains: a script's cost nothing.
func (a Actor) hops(s snapshot) int {
	if s.self.Kind != Model {
		return 0
	}
	activity, _ := a.Team.Activity(a.Name)
	if time.Since(activity.MailSeenAt) > quickReply {
		return 1
	}
	return activity.Hops + 1
}

// reportLoop tells the lead of a chain, at the message where it is first slowed.
func (a Actor) reportLoop(ctx context.Context, letter Letter, to ...string) {
	if letter.Marks.Hops == MaxHops && !letter.Marks.Quiet {
		a.Team.reportProblem(ctx, fmt.Sprintf("%s and %s are in a chain of %d quick replies, so their messages are being slowed. If it is a loop, tell them to stop answering.",
			a.Name, strings.Join(to, ", "), MaxHops))
	}
}
