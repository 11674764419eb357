package board

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"ciurma/internal/plain"
	"ciurma/supervisor"
)

// The kinds of request that are not a permission to use a tool.
const (
	kindPlan           = "plan"
	kindQuestion       = "question"
	kindBypassDelivery = "passage"
)

// A request is an approval, with its input laid out for reading.
type request struct {
	supervisor.Approval
	text string
}

// toolDialog is the tool of a question that stands for whatever else blocks a member.
const toolDialog = "dialog"

func newRequest(a supervisor.Approval) request {
	return request{Approval: a, text: describeInput(a.Input)}
}

// headline says what the request is for. It follows the member's name.
func (r request) headline() string {
	switch r.Kind {
	case kindPlan:
		return "has a plan to review"
	case kindQuestion:
		if r.Tool == toolDialog {
			return "is blocked: see its own screen"
		}
		return "has a question, to be answered on its own screen"
	case kindBypassDelivery:
		return "bypasses permissions, and has a message waiting for your approval"
	}
	return "asks to use " + plain.Line(r.Tool)
}

func (q queue) index(id string) int {
	return slices.IndexFunc(q.requests, func(r request) bool { return r.ID == id })
}

func (q queue) contains(id string) bool { return q.index(id) >= 0 }

// describeInput lays out every field of a JSON object, in its order. A value's
// own lines are indented, so that none can pass for another field. Anything
// but an object is shown as it is.
func describeInput(input json.RawMessage) string {
	fields := json.NewDecoder(bytes.NewReader(input))
	if open, _ := fields.Token(); open != json.Delim('{') {
		return string(input)
	}
	var lines []string
	for fields.More() {
		var value json.RawMessage
		token, err := fields.Token()
		name, ok := token.(string)
		if err != nil || !ok || fields.Decode(&value) != nil {
			return string(input)
		}
		lines = append(lines, field(plain.Line(name), describeValue(value)))
	}
	return strings.Join(lines, "\n")
}

func describeValue(value json.RawMessage) string {
	var text string
	if value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, value, "", "  ") // it was decoded a moment ago
	return indented.String()
}

func field(name, value string) string {
	const short = 60
	if len(value) <= short && !strings.Contains(value, "\n") {
		return name + ": " + value
	}
	return name + ":\n  " + strings.ReplaceAll(value, "\n", "\n  ")
}
