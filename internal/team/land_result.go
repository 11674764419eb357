package team

import (
	"errors"
	"fmt"
	"slices"

	"ciurma/internal/plain"
)

// A LandingOutcome is what became of a branch.
type LandingOutcome string

// The outcomes of a landing.
const (
	LandingLanded  LandingOutcome = "landed"
	LandingPassed  LandingOutcome = "would land" // in a dry run
	LandingNothing LandingOutcome = "nothing to land"

	LandingConflict   LandingOutcome = "conflict"
	LandingFailed     LandingOutcome = "check failed"
	LandingWaits      LandingOutcome = "waits"       // for another branch, which did not land
	LandingPassedOver LandingOutcome = "passed over" // its work is not finished
	LandingStopped    LandingOutcome = "stopped"     // by the user's files, hooks or doings
	LandingError      LandingOutcome = "error"
)

// Good reports whether nothing is left to do for the branch.
func (o LandingOutcome) Good() bool {
	return o == LandingLanded || o == LandingPassed || o == LandingNothing
}

// A Landing is what became of one branch.
type Landing struct {
	Name    string         `json:"name"`
	Branch  string         `json:"branch"`
	Repo    string         `json:"repo"`           // the checkout that it lands in
	Onto    string         `json:"onto,omitempty"` // the branch that is checked out there
	Tip     string         `json:"tip,omitempty"`  // the teammate's commit
	Outcome LandingOutcome `json:"outcome"`
	Reason  string         `json:"reason"`

	Commit  string `json:"commit,omitempty"` // what Onto moved to, or in a dry run would have
	Checked bool   `json:"checked"`          // a check ran, and Commit passed it

	Files  []string `json:"files,omitempty"`  // those that conflict, or that are in the way
	Output string   `json:"output,omitempty"` // the end of a failed check's
	Told   bool     `json:"told"`             // this landing sent one of those to the teammate
}

func (l *Landing) end(outcome LandingOutcome, reason string) { l.Outcome, l.Reason = outcome, reason }

// String says it in one line.
func (l Landing) String() string {
	return plain.Line(fmt.Sprintf("%s: %s%s (%s)", l.Name, l.Outcome, plain.Labelled(" as ", l.shortCommit()), l.Reason))
}

func (l Landing) shortCommit() string { return fmt.Sprintf("%.12s", l.Commit) }

// Landings are the branches of one landing, in the order in which they were taken.
type Landings []Landing

// Table returns a heading, and a row for each branch.
func (all Landings) Table() (heading []string, rows [][]string) {
	for _, l := range all {
		rows = append(rows, []string{l.Name, string(l.Outcome), l.shortCommit(), l.Reason})
	}
	return []string{"NAME", "OUTCOME", "COMMIT", "DETAIL"}, rows
}

// Err names the branches that did not land. It is a refusal, unless git itself failed.
func (all Landings) Err() error {
	var names []string
	for _, l := range all {
		if !l.Outcome.Good() {
			names = append(names, l.Name)
		}
	}
	text := "not landed: " + plain.List(names)
	switch {
	case names == nil:
		return nil
	case slices.ContainsFunc(all, func(l Landing) bool { return l.Outcome == LandingError }):
		return errors.New(text)
	}
	return RefusedError(text)
}
