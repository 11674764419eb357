package team

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/statefile"
)

// maxDenials is how many different denials are kept. The history has them all.
const maxDenials = 200

// A RunOutcome is how a team's work ended.
type RunOutcome string

// The outcomes.
const (
	RunDone    RunOutcome = "done"
	RunFailed  RunOutcome = "failed"
	RunTimeout RunOutcome = "timeout"
	RunCapped  RunOutcome = "capped"
)

// A Verdict is an outcome, and the reason for any but RunDone.
type Verdict struct {
	Outcome RunOutcome `json:"outcome"`
	Reason  string     `json:"reason,omitempty"`
}

// RunFailedf returns the verdict on a run that failed.
func RunFailedf(format string, args ...any) Verdict {
	return Verdict{RunFailed, fmt.Sprintf(format, args...)}
}

// A Denial is a request that was refused because nobody was there to approve it.
type Denial struct {
	Member  string   `json:"member"`
	Tool    string   `json:"tool"`
	Request string   `json:"request"`         // on one line
	Rules   []string `json:"rules,omitempty"` // that would have allowed it
}

// A runRecord is what is kept of a team that ran with nobody there.
type runRecord struct {
	Verdict
	StartedAt time.Time `json:"startedAt"` // the team's, in the run: a resume leaves that behind
	SessionID string    `json:"sessionId"` // a new team of the same name leaves all of it behind
	Denied    []Denial  `json:"denied,omitempty"`
}

func (t Team) runFile() string { return t.privatePath("run.json") }

func (t Team) readRun(meta Meta) runRecord {
	var r runRecord
	if meta.External || statefile.ReadJSON(t.runFile(), maxFile, &r) != nil || r.SessionID != meta.SessionID {
		return runRecord{SessionID: meta.SessionID}
	}
	return r
}

func (t Team) updateRun(meta Meta, change func(*runRecord)) {
	diag.Ignore("note how the run went", t.locked(func() error {
		r := t.readRun(meta)
		change(&r)
		return statefile.WriteJSON(t.runFile(), r)
	}))
}

// BeginRun notes that a verdict is to come, so that a run which is killed does not pass for done.
func (t Team) BeginRun(meta Meta) { t.SaveVerdict(meta, Verdict{}) }

// SaveVerdict keeps how a run ended, until the team is resumed.
func (t Team) SaveVerdict(meta Meta, verdict Verdict) {
	t.updateRun(meta, func(r *runRecord) { r.Verdict, r.StartedAt = verdict, meta.StartedAt })
}

// SaveDenial keeps a denial, unless it has the same already.
func (t Team) SaveDenial(meta Meta, d Denial) {
	same := func(old Denial) bool { return old.Member == d.Member && old.Tool == d.Tool && old.Request == d.Request }
	t.updateRun(meta, func(r *runRecord) {
		if len(r.Denied) < maxDenials && !slices.ContainsFunc(r.Denied, same) {
			r.Denied = append(r.Denied, d)
		}
	})
}

// Denials returns what the team was denied, oldest first. It is never nil.
func (v View) Denials() []Denial { return append([]Denial{}, v.Team.readRun(v.Meta).Denied...) }

// Verdict returns how the team's run ended. Any other team is judged as it stands:
// it is done if no task is unfinished and the lead's last turn did not fail.
func (v View) Verdict(list TaskList) Verdict {
	r, lead, progress := v.Team.readRun(v.Meta), v.Member(Lead), list.Progress()
	isRun := !r.StartedAt.IsZero() && r.StartedAt.Equal(v.Meta.StartedAt)
	switch {
	case isRun && r.Outcome != "":
		return r.Verdict
	case isRun && !v.Condition.Live():
		return RunFailedf("the run was killed")
	case v.pausedAtCap():
		return Verdict{RunCapped, v.OverCap()}
	case lead.Activity.Failures > 0:
		return RunFailedf("the lead's last turn failed: %s", cmp.Or(lead.Activity.Failure, "an API error"))
	case lead.Phase == PhaseCrashed:
		return RunFailedf("the lead crashed: %s", lead.Reason)
	case lead.Kind == Model && lead.Activity.InTurn && v.Condition == TeamCrashed:
		return RunFailedf("the team crashed during a turn of the lead's")
	case progress.Completed < progress.Total:
		return RunFailedf("%s: %s", progress, unfinished(list))
	}
	return Verdict{Outcome: RunDone}
}

// OverCap says that the team has reached its token cap, or is empty.
func (v View) OverCap() string {
	limit, spent := v.Meta.MaxTokens, v.Tokens().Spent()
	if limit <= 0 || spent < limit {
		return ""
	}
	return fmt.Sprintf("the team has used %d tokens of its cap of %d", spent, limit)
}
