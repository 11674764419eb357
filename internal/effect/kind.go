package effect

// A Kind says what a request is for.
type Kind string

// The kinds of request.
const (
	Permission     Kind = "permission"
	Plan           Kind = "plan"     // its input has the key "plan"
	Question       Kind = "question" // announced only: it is answered in the pane
	BypassDelivery Kind = "passage"  // mail for a member in bypass mode
	Landing        Kind = "landing"  // the lead's, to land branches: allowed only by the user, by its id, and once
)

// DialogTool is the tool of a Question that stands for whatever blocks a member with no request of its own.
const DialogTool = "dialog"
