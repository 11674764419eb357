package control

// HandOver returns lines about the new conversation. It is no option of Restart,
// so that an older supervisor refuses it, and does not restart in its place.
const HandOver Op[HandoverRequest, []string] = "hand over"

// A HandoverRequest asks for a member's work to go on in a new conversation. Only Name is required.
type HandoverRequest struct {
	Name  string `json:"name"`
	Agent string `json:"agent,omitempty"`
	Model string `json:"model,omitempty"`
	Note  string `json:"note,omitempty"`
}
