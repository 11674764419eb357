package runner

import (
	"time"

	"ciurma/internal/roles"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A Launch tells a runner what to run. It may hold secrets, so it travels in a
// private file that is deleted once read, or over the supervisor's socket.
type Launch struct {
	Team   team.Team     `json:"team"`
	Member team.Member   `json:"member"`
	Role   roles.Role    `json:"role"`
	Policy agent.Policy  `json:"policy"`
	Env    []string      `json:"env"`
	Prompt string        `json:"prompt,omitempty"`
	GoOn   bool          `json:"goOn,omitempty"` // carry on a turn that was cut off
	Grace  time.Duration `json:"grace"`          // how long to outlive the supervisor

	StallAfter time.Duration `json:"stallAfter,omitempty"` // see health.Signs

	SharedTerminal bool `json:"sharedTerminal,omitempty"` // see agent.Spec
	Unattended     bool `json:"unattended,omitempty"`     // likewise

	// WakeAfter is how long an answer in the member's inbox may wait for others.
	WakeAfter time.Duration `json:"wakeAfter,omitempty"`

	// Title, in a runner's first launch, has it keep the pane's title in place of the agent.
	Title string `json:"title,omitempty"`

	// BoardKey, in a runner's first launch, is the key for it to keep from the agent. On the
	// lead's terminal the console does that.
	BoardKey string `json:"boardKey,omitempty"`
}

// A Call opens a runner's connection to the supervisor. One field is set.
type Call struct {
	Hello *Hello `json:"hello,omitempty"`
	Ask   *Ask   `json:"ask,omitempty"`
	Board string `json:"board,omitempty"` // the member in whose pane the board key was pressed; the reply is whether the board opens
}

// A Hello opens the link that lasts as long as both ends do. The runner sends
// each Status over it, and the supervisor each Order.
type Hello struct {
	Member  string `json:"member"`
	Spawn   string `json:"spawn"`
	PID     int    `json:"pid"`
	Titled  bool   `json:"titled,omitempty"`  // it takes orders with a Title
	Current bool   `json:"current,omitempty"` // false for the first release, which sends no Interrupted and knows only a part of a Launch
}

// An Ask waits for an agent.Decision. Hanging up withdraws it.
type Ask struct {
	Member  string        `json:"member"`
	Request agent.Request `json:"request"`
}

// A Status is how the current run stands. The latest is repeated to a new supervisor.
type Status struct {
	Up   bool  `json:"up,omitempty"` // the agent is ready, or visibly blocked
	Exit *Exit `json:"exit,omitempty"`

	Untried bool `json:"untried,omitempty"` // the run is a hand-over's, and its model has yet to answer

	Mode team.Mode `json:"mode,omitempty"` // the agent's, while it is up

	Interrupted *Interrupted `json:"interrupted,omitempty"` // sent alone, and once
}

// Interrupted is what came of an order to interrupt.
type Interrupted struct {
	Failure string `json:"failure,omitempty"` // why the turn goes on, if it does
}

// An Exit is the end of a run.
type Exit struct {
	Cause  string `json:"cause"`            // such as "exit status 3"
	Code   int    `json:"code"`             // as a shell would give it
	Wanted bool   `json:"wanted,omitempty"` // somebody quit it or closed its pane
	Gone   bool   `json:"gone,omitempty"`   // the runner is going too
	Ran    bool   `json:"ran,omitempty"`    // the agent ran, and Code is its own

	Ordered bool `json:"ordered,omitempty"` // a supervisor had it stopped
}

// An Order is what the supervisor tells a runner. One field is set.
type Order struct {
	Launch    *Launch `json:"launch,omitempty"` // run again, in the same pane
	Interrupt bool    `json:"interrupt,omitempty"`
	Finish    bool    `json:"finish,omitempty"` // leave after the work in hand
	Stop      bool    `json:"stop,omitempty"`   // TERM, then KILL
	Close     bool    `json:"close,omitempty"`  // stop, and exit
	Title     string  `json:"title,omitempty"`  // the pane's new title
}

// A HelperHello opens a helper's connection to its runner.
type HelperHello struct {
	Name string `json:"name"`
}
