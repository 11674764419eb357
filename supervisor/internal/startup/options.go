package startup

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"ciurma/internal/plain"
)

// Options say how to start or resume a team.
type Options struct {
	Root string   // where teams are kept
	Team string   // a name; if empty, Start makes one and Resume takes Dir's latest
	Dir  string   // the project's folder
	Env  []string // the environment of every member

	TeammateMode string // if empty, the settings decide
	MaxTokens    *int64 // if nil, the settings decide
	Detach       bool   // run in a session of its own, and return once the lead is up

	Allow []string // rules for the team, which last until it ends and are not stored

	// Resume takes only the first of these, and for the rest uses what Start was given.
	Prompt         string
	Agent          string
	Model          string
	PermissionMode string
	Settings       string   // a file, or JSON
	SettingSources []string // nil is all of them
	Words          []string // agent flags, or the command line of a command lead
	Crew           string   // a crew's name or file; the other options win over it
	Set            []string // the crew's parameters, as KEY=VALUE

	Terminal       bool // Stdin and Stdout are a terminal with the user at it
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

func (o Options) remark(format string, args ...any) {
	fmt.Fprintln(o.Stderr, "ciurma:", plain.Text(fmt.Sprintf(format, args...)))
}

// confirm says how things stand, and asks a question to which no answer is a no.
func (o Options) confirm(situation, question string) bool {
	o.remark("%s", situation)
	fmt.Fprintf(o.Stderr, "%s [y/N] ", question)
	answer, _ := bufio.NewReader(o.Stdin).ReadString('\n')
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y")
}
