package team

// A RunOutcome is how a team's work ended.
type RunOutcome string

// The outcomes.
const (
	RunDone    RunOutcome = "done"
	RunFailed  RunOutcome = "failed"
	RunTimeout RunOutcome = "timeout"
	RunCapped  RunOutcome = "capped"
)

// A Denial is a request that was refused because nobody was there to approve it.
type Denial struct {
	Member  string   `json:"member"`
	Tool    string   `json:"tool"`
	Request string   `json:"request"`         // on one line
	Rules   []string `json:"rules,omitempty"` // that would have allowed it
}
