// Package agentflags has a table of flags for each agent CLI, and reads a
// command line by it.
//
// A table says how many values a flag takes, and who gets it: the teammates of
// the same agent too, only the member that it was given to, or nobody. What a
// flag then does is up to the agent's driver.
package agentflags

import (
	"slices"
	"strings"
)

// A Table is the flags of one agent CLI.
type Table struct {
	Agent string // its name for --agent
	Flags []Flag

	// Prompt says that the CLI reads an argument that is no flag as a prompt,
	// unless it is one of Commands, which has spaces between them.
	Prompt   bool
	Commands string
	// Resume is how a member goes back to a conversation, for whoever tries a subcommand.
	Resume string
	// Bypass is the word that lifts the permission checks, as the value of a flag or of a setting.
	Bypass string
}

// A Flag is one row of a table.
type Flag struct {
	Names string // its spellings, with spaces between; the first is the one that is passed on
	Takes Arity
	Value Kind

	Inherited bool   // teammates of the same agent get the lead's
	Except    string // a value with which they do not
	Guard     bool   // it may restrict the agent, so another agent must not shed it unnoticed
	Bypass    bool   // it lifts the agent's permission checks, or lets them be lifted later
	Opens     bool   // it chooses a conversation or its first words, so a hand-over leaves it out
	Forks     bool   // the conversation that is chosen is copied, and stays as it is
	Remark    string // what it does not do, and what to do instead
	Refused   string // why no member can have it, and what to do instead
}

// An Arity is how many values a flag takes.
type Arity int

// The arities. Of Each and List every use counts, and of the others the last.
const (
	None     Arity = iota
	Optional       // one, unless a flag follows
	One
	Each // one, each time that it is given
	List // one, and all that follow up to the next flag
)

// A Kind is what a flag's values are.
type Kind int

// The kinds of value.
const (
	Text      Kind = iota
	Path           // a file or a folder
	Config         // a JSON object, or a file that holds one
	Setting        // key=value, where the value may be a secret
	Workspace      // a folder to work in, which configures nothing
)

// Tables returns every table.
func Tables() []Table { return []Table{Claude, Codex, OpenCode} }

// For returns an agent's table. An agent that is no CLI has none.
func For(agent string) (_ Table, found bool) {
	for _, t := range Tables() {
		if t.Agent == agent {
			return t, true
		}
	}
	return Table{}, false
}

// Find returns the flag that has a spelling.
func (t Table) Find(spelling string) (_ Flag, found bool) {
	for _, f := range t.Flags {
		if slices.Contains(strings.Fields(f.Names), spelling) {
			return f, true
		}
	}
	return Flag{}, false
}

// Name returns the flag's first spelling.
func (f Flag) Name() string {
	name, _, _ := strings.Cut(f.Names, " ")
	return name
}

// Reasons for a refusal that several CLIs share.
const (
	exitsAtOnce = "it prints and exits: run the CLI by itself for that"
	runsAway    = "its session would not run in its pane: leave it out"
)
