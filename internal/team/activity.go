package team

import (
	"os"
	"slices"
	"time"

	"ciurma/internal/lossless"
	"ciurma/internal/plain"
	"ciurma/internal/statefile"
)

// A State is what a member is doing, as status shows it.
type State string

// The states of a member.
const (
	Starting State = "starting"
	Working  State = "working"
	Idle     State = "idle"
	Blocked  State = "blocked" // waiting for the user
	Failed   State = "failed"  // alive, but its last turn ended in an error
	Stopping State = "stopping"
	Stopped  State = "stopped"
	Crashed  State = "crashed"
	Unknown  State = "unknown"
)

// Alive reports whether a member in this state is known to have a process.
func (s State) Alive() bool { return s != "" && s != Stopped && s != Crashed && s != Unknown }

// Busy reports whether a member in this state is in the middle of a turn.
func (s State) Busy() bool { return s == Working || s == Blocked }

// A Conversation is an agent's own record of a member's work.
type Conversation struct {
	ID         string `json:"id,omitempty"`
	Transcript string `json:"transcript,omitempty"` // its file, if the agent keeps one
	Aside      bool   `json:"aside,omitempty"`      // it was begun for a teammate, and is kept apart from the user's
	Agent      string `json:"agent,omitempty"`      // whose it is, if the member has been handed over since
}

// Activity is what a member's runner knows about its agent. The runner alone
// writes it, and the next runner of the same spawn carries on from it.
type Activity struct {
	State     State     `json:"state"`
	Reason    string    `json:"reason,omitempty"`
	Since     time.Time `json:"since"`
	PID       int       `json:"pid,omitempty"`
	MailDelay string    `json:"holdup,omitempty"` // why mail waits, if it does
	Losses    []string  `json:"losses,omitempty"` // the parts of ciurma that the agent's settings disable, and why

	// Unsaved has the ids of mail that the model has read and its agent has not
	// stored. It stays in the inbox for the next run, and this one is not waiting for it.
	Unsaved []string `json:"unsaved,omitempty"`

	Conversation Conversation      `json:"conversation"`
	Model        string            `json:"model,omitempty"`
	Effort       string            `json:"effort,omitempty"`
	Mode         Mode              `json:"mode,omitempty"`
	Usage        map[string]Tokens `json:"usage,omitempty"` // by run
	Recent       Recent            `json:"recent,omitzero"`
	Context      ContextUse        `json:"context,omitzero"`
	Troubles     Troubles          `json:"troubles,omitempty"`

	Turn        int  `json:"turn"`                  // how many turns have begun
	InTurn      bool `json:"inTurn,omitempty"`      // true until the latest turn has ended
	CutOff      bool `json:"cutOff,omitempty"`      // a crash or a pause ended its turn, and it is yet to be told to go on
	Awaited     bool `json:"awaited,omitempty"`     // the lead asked for the work in hand
	Interrupted bool `json:"interrupted,omitempty"` // its last turn was interrupted, so it gets no offer or reminder
	Answering   bool `json:"answering,omitempty"`   // its model has called a tool in this turn
	Failures    int  `json:"failures,omitempty"`    // turns in a row that ended in an error

	Failure   string `json:"failure,omitempty"`   // the error of the latest turn, if it had one
	PromptDue bool   `json:"promptDue,omitempty"` // it was launched with the user's prompt, and has begun no turn since
	OnPrompt  bool   `json:"onPrompt,omitempty"`  // its latest turn is the first since such a launch

	Earlier     []Conversation `json:"earlier,omitempty"`     // the conversations before this one, oldest first
	FirstPrompt string         `json:"firstPrompt,omitempty"` // the Excerpt of the first that the user gave it

	// These are set by a hand-over: see Following.
	Handover string    `json:"handover,omitempty"`
	Agent    string    `json:"agent,omitempty"`
	Before   *Activity `json:"beforeHandover,omitempty"`

	Interruptible bool `json:"interruptible,omitempty"` // its runner knows Marks.Interrupts, as the first release's does not
	HasJobs       bool `json:"hasJobs,omitempty"`       // it is idle, and something of its own runs in the background

	// NeedsPrompt says why only the user, in its pane, can send it back to interrupted work.
	NeedsPrompt string `json:"needsPrompt,omitempty"`

	// Request is the lead's request that set it to work, until it has answered.
	Request int `json:"request,omitempty"`
	// Questions are those of its turn, and outlast one that fails or is cut off.
	Questions []Question `json:"questions,omitempty"`

	// Hops is the length of the chain of replies that led to this turn, and
	// MailSeenAt when its last link arrived.
	Hops       int       `json:"hops,omitempty"`
	MailSeenAt time.Time `json:"heardAt,omitzero"`
}

// why says what trouble the member is in, what it waits for, what its mail does and what it has to do without.
func (a Activity) why() string {
	return plain.Reasons(append([]string{a.Troubles.String(), a.Reason, a.MailDelay}, a.Losses...)...)
}

// withoutUnsaved returns the mail that the model has yet to read.
func (a Activity) withoutUnsaved(mail []Mail) []Mail {
	if len(a.Unsaved) == 0 {
		return mail
	}
	read := make(map[string]bool, len(a.Unsaved))
	for _, id := range a.Unsaved {
		read[id] = true
	}
	return slices.DeleteFunc(slices.Clone(mail), func(m Mail) bool { return read[m.ID] })
}

// UnreadMail is Mail without what the member's model has read and its agent has not stored.
func (t Team) UnreadMail(name string) ([]Mail, error) {
	mail, err := t.Mail(name)
	activity, _ := t.Activity(name) // if it is damaged, all mail counts as unread
	return activity.withoutUnsaved(mail), err
}

// Tokens returns the member's total, or nil if its agent has reported none.
func (a Activity) Tokens() *Tokens {
	if len(a.Usage) == 0 {
		return nil
	}
	var total Tokens
	for _, used := range a.Usage {
		total = total.Plus(used)
	}
	return &total
}

// Activity reads what was last published for a member: nothing, before its first run.
func (t Team) Activity(name string) (Activity, error) {
	var a Activity
	err := statefile.ReadJSON(t.memberFile(name, "activity.json"), maxFile, &a)
	return a, ignoreMissing(err)
}

// SaveActivity stores a member's activity.
func (t Team) SaveActivity(name string, a Activity) error {
	data, err := statefile.Marshal(a)
	if err != nil {
		return err
	}
	defer t.Changed()
	return statefile.Publish(t.memberFile(name, "activity.json"), lossless.Amend(data, a))
}

// HoldRunnerLock takes the lock by which a member's runner is known to be alive.
func (t Team) HoldRunnerLock(name string) (*statefile.Held, error) {
	if err := os.MkdirAll(t.memberDir(name), 0o700); err != nil {
		return nil, err
	}
	return statefile.Hold(t.memberFile(name, "alive"))
}

// RunnerAlive reports whether a member's runner is alive.
func (t Team) RunnerAlive(name string) (bool, error) {
	return statefile.IsHeld(t.memberFile(name, "alive"))
}
