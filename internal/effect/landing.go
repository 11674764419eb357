package effect

// LandTool is the lead's tool that makes a request of the kind Landing.
const LandTool = "land_work"

// A Branch is a teammate's work, as it stood when the lead asked to land it.
type Branch struct {
	Member string `json:"member"`
	Name   string `json:"branch"`
	Commit string `json:"commit"` // in full. Nothing that comes after it is landed

	Repo string `json:"repo"` // the absolute path of the checkout that it goes into
	Onto string `json:"onto"` // the branch that is checked out there

	Log  []string `json:"log"`            // the commits that this lacks, newest first, each as its short id and subject
	More int      `json:"more,omitempty"` // how many older ones Log leaves out

	Unfinished string `json:"unfinished,omitempty"` // why it would have been passed over at that moment

	Setup string `json:"setup,omitempty"` // worktreeSetup
	Check string `json:"check,omitempty"` // checkCommand
}
