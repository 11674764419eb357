// Package report tells what a team was asked and what came of it, from its
// files alone, whether it is running or has ended.
package report

import "ciurma/internal/team"

// A Report is a team's work as data.
type Report struct {
	Team    string          `json:"team"`
	Outcome team.RunOutcome `json:"outcome"`
	Answer  string          `json:"answer"`
	Members []Member        `json:"members"`
	Tasks   []team.Task     `json:"tasks"`
	Denied  []team.Denial   `json:"denied"`
}

// A Member is one member's part in a Report.
type Member struct {
	Name   string      `json:"name"`
	Agent  string      `json:"agent"`
	Answer string      `json:"answer"`
	Tokens team.Tokens `json:"tokens"`
}
