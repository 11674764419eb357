// Package crew reads and writes crews: a team described in one Markdown file,
// with its members and tasks in the front matter and the lead's prompt as the body.
//
// Parameters fill text only. They are never written into a command, a rule or a flag.
package crew

import (
	"fmt"
	"maps"
	"slices"

	"ciurma/internal/team"
)

// A Crew is a team that is ready to start: its parameters are filled in, and
// each member with a count has become so many members. Its agents, roles, modes,
// rules, flags, folders and globs are as written: whoever starts it checks those.
type Crew struct {
	Name   string            `json:"name"`
	File   string            `json:"file"`             // as errors name it
	Params map[string]string `json:"params,omitempty"` // the value of each, defaults included

	Lines Lines `json:"lines,omitempty"`

	Lead      *Lead    `json:"lead,omitempty"`
	Members   []Member `json:"members,omitempty"` // in the file's order
	Tasks     []Task   `json:"tasks,omitempty"`   // each after those that it waits for
	Allow     []Rule   `json:"allow,omitempty"`
	MaxTokens *int64   `json:"maxTokens,omitempty"`
	Prompt    string   `json:"prompt,omitempty"`

	Warnings []string `json:"warnings,omitempty"` // each begins with the file and the line

	withheld []string // the parameters whose values Capture took for secrets
}

// Lines has the line of each key that the file gives, by its name in JSON, such as "role".
type Lines map[string]int

// Errorf returns a usage error that begins with the crew's file and the line.
func (c Crew) Errorf(line int, format string, args ...any) error {
	return team.Usagef("%s:%d: %s", c.File, line, fmt.Sprintf(format, args...))
}

// Rules returns the texts of the rules: those for the whole team, and those for the teammates only.
func (c Crew) Rules() (forTeam, forTeammates []string) {
	for _, rule := range c.Allow {
		if rule.TeammatesOnly {
			forTeammates = append(forTeammates, rule.Text)
		} else {
			forTeam = append(forTeam, rule.Text)
		}
	}
	return forTeam, forTeammates
}

// Env returns the parameters as a command gets them: CIURMA_PARAM_<NAME>=value.
func (c Crew) Env() (env []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Params)) {
		env = append(env, variable(name)+"="+c.Params[name])
	}
	return env
}

// A Lead has start's options for the lead.
type Lead struct {
	Line           int      `json:"line"`
	Lines          Lines    `json:"lines,omitempty"`
	Agent          string   `json:"agent,omitempty"`
	Model          string   `json:"model,omitempty"`
	PermissionMode string   `json:"permissionMode,omitempty"`
	Args           []string `json:"args,omitempty"` // what follows -- on a command line
}

// A Member has spawn's options.
type Member struct {
	Line           int      `json:"line"`
	Lines          Lines    `json:"lines,omitempty"`
	Name           string   `json:"name"`
	Agent          string   `json:"agent,omitempty"`
	Role           string   `json:"role,omitempty"`
	Model          string   `json:"model,omitempty"`
	PermissionMode string   `json:"permissionMode,omitempty"`
	Prompt         string   `json:"prompt,omitempty"`
	Task           string   `json:"task,omitempty"` // a Task's Key
	Plan           bool     `json:"plan,omitempty"`
	Worktree       bool     `json:"worktree,omitempty"`
	Dir            string   `json:"dir,omitempty"`  // as written; a relative one starts from the team's folder
	Args           []string `json:"args,omitempty"` // what follows -- on a command line
}

// A Task has the options of 'task add'.
type Task struct {
	Line        int      `json:"line"`
	Lines       Lines    `json:"lines,omitempty"`
	Key         string   `json:"key"`
	Subject     string   `json:"subject"`
	Description string   `json:"description,omitempty"`
	After       []string `json:"after,omitempty"` // Keys
	Owner       string   `json:"owner,omitempty"`
	Run         string   `json:"run,omitempty"`
	Files       []string `json:"files,omitempty"`
}

// A Rule is a permission rule for the team.
type Rule struct {
	Line int    `json:"line"`
	Text string `json:"text"`

	TeammatesOnly bool `json:"teammatesOnly,omitempty"` // it never answers the lead, not even in a run
}
