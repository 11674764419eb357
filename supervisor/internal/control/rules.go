package control

// The operations on the team's rules. Their arguments are rules as the user typed them.
const (
	Rules    Op[None, []string]     = "rules"
	Allow    Op[[]string, Allowed]  = "allow"
	Disallow Op[[]string, []string] = "disallow" // returns the rules that it took back
)

// Allowed is what came of new rules.
type Allowed struct {
	Rules    []string `json:"rules"`
	Approved []string `json:"approved"`          // a line for each waiting request that they answered
	Remarks  []string `json:"remarks,omitempty"` // why others that match still wait
}
