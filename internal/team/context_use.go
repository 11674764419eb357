package team

import "encoding/json"

// ContextUse is how much of its model's context a member's conversation takes, in tokens.
type ContextUse struct {
	Used  int64        `json:"used"`
	Limit ContextLimit `json:"limit"`
}

// A ContextLimit is how many tokens a model can read. Zero is unknown.
type ContextLimit int64

// MarshalJSON gives null for a limit that is unknown.
func (l ContextLimit) MarshalJSON() ([]byte, error) {
	if l <= 0 {
		return json.Marshal(nil)
	}
	return json.Marshal(int64(l))
}

// Percent says how full the context is, if its limit is known.
func (c ContextUse) Percent() (percent int64, known bool) {
	if c.Limit <= 0 {
		return 0, false
	}
	return c.Used * 100 / int64(c.Limit), true
}

// Context returns nil for a member that has no model of ours.
func (p Presence) Context() *ContextUse {
	if p.Kind != Model {
		return nil
	}
	return &p.Activity.Context
}
