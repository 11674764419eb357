package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// blockingStatus is the only exit status that blocks.
const blockingStatus = 2

// Outcome is what an event's handlers decided. The zero value means go ahead.
type Outcome struct {
	// Blocked means that the action must not happen.
	Blocked bool
	// Feedback says why. It is never empty when Blocked or Stop is set.
	Feedback string
	// Stop means that the teammate must stop ("continue": false). Only
	// TeammateIdle and TaskCompleted can ask for that.
	Stop bool
	// Model replaces the spawn's own. Only TeammateSpawn can set it.
	Model string
	// Problems describes each handler that failed or timed out.
	Problems []string
	// Notes holds each "systemMessage", which is for the user.
	Notes []string
}

func (o *Outcome) add(next Outcome) {
	o.Blocked = o.Blocked || next.Blocked
	o.Stop = o.Stop || next.Stop
	o.Feedback = strings.TrimSpace(o.Feedback + "\n" + next.Feedback)
	o.Model = cmp.Or(next.Model, o.Model)
	o.Problems = append(o.Problems, next.Problems...)
	o.Notes = append(o.Notes, next.Notes...)
}

// A reply is the JSON that a handler may print.
type reply struct {
	Continue      *bool  `json:"continue"`
	StopReason    string `json:"stopReason"`
	Decision      string `json:"decision"`
	Reason        string `json:"reason"`
	SystemMessage string `json:"systemMessage"`
	Model         string `json:"model"`
}

// outcome decides what one handler's result means at the event.
func (h Handler) outcome(event Event, r result) Outcome {
	name := fmt.Sprintf("%s hook `%s`", event, h.Command)
	answer, replyErr := parseReply(r.stdout)
	out := answer.outcome(event, name)
	if replyErr != nil {
		out.Problems = append(out.Problems, fmt.Sprintf("%s printed a reply that is not valid: %v", name, replyErr))
	}

	exit, exited := errors.AsType[*exec.ExitError](r.err)
	switch {
	case r.err == nil:
	case exited && exit.ExitCode() == blockingStatus:
		out.add(Outcome{Blocked: true, Feedback: r.stderr})
		out.Feedback = cmp.Or(out.Feedback, answer.Reason, "blocked by the "+name)
	case r.stderr == "":
		out.Problems = append(out.Problems, fmt.Sprintf("%s failed: %v", name, r.err))
	default:
		out.Problems = append(out.Problems, fmt.Sprintf("%s failed: %v: %s", name, r.err, r.stderr))
	}
	return out
}

func parseReply(stdout string) (reply, error) {
	var answer reply
	if !strings.HasPrefix(stdout, "{") {
		return answer, nil
	}
	err := json.Unmarshal([]byte(stdout), &answer)
	return answer, err
}

func (r reply) outcome(event Event, name string) Outcome {
	var out Outcome
	endsTurn := event == TeammateIdle || event == TaskCompleted
	switch {
	case endsTurn && r.Continue != nil && !*r.Continue:
		out.Stop, out.Feedback = true, cmp.Or(r.StopReason, "stopped by the "+name)
	case !endsTurn && r.Decision == "block":
		out.Blocked, out.Feedback = true, cmp.Or(r.Reason, "blocked by the "+name)
	}
	if event == TeammateSpawn {
		out.Model = r.Model
	}
	if r.SystemMessage != "" {
		out.Notes = []string{r.SystemMessage}
	}
	return out
}
