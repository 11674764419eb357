package codex

import (
	"encoding/json"
	"slices"

	"ciurma/internal/team"
)

type (
	sandbox  string // what commands can reach without asking
	approval string // whether Codex may ask for more
	reviewer string // whom it asks
)

const (
	readOnly       sandbox = "read-only"
	workspaceWrite sandbox = "workspace-write"
	fullAccess     sandbox = "danger-full-access"

	onRequest approval = "on-request"
	never     approval = "never"

	userReview reviewer = "user"
	autoReview reviewer = "auto_review"
)

// UnmarshalJSON reads a policy that is a table of rules, and so has no name, as "".
func (a *approval) UnmarshalJSON(data []byte) error {
	*a = ""
	_ = json.Unmarshal(data, (*string)(a))
	return nil
}

// permissions are Codex's counterpart of a permission mode.
type permissions struct {
	Sandbox  sandbox  `json:"sandbox"`
	Approval approval `json:"approvalPolicy"`
	Reviewer reviewer `json:"approvalsReviewer"`
	Plan     bool     `json:"-"`
}

// permissionsFor returns the nearest that Codex has to a mode, and no wider.
func permissionsFor(mode team.Mode) permissions {
	switch mode {
	case team.ModePlan:
		return permissions{readOnly, onRequest, userReview, true}
	case team.ModeDontAsk:
		return permissions{readOnly, never, userReview, false}
	case team.ModeAcceptEdits:
		return permissions{workspaceWrite, onRequest, userReview, false}
	case team.ModeAuto:
		return permissions{workspaceWrite, onRequest, autoReview, false}
	case team.ModeBypass:
		return permissions{fullAccess, never, userReview, false}
	}
	return permissions{readOnly, onRequest, userReview, false}
}

// mode returns the widest mode that allows nothing which p does not.
func (p permissions) mode() team.Mode {
	switch {
	case p.Plan:
		return team.ModePlan
	case p.Sandbox == readOnly && p.Approval == never:
		return team.ModeDontAsk
	case p.Sandbox == readOnly || !p.standard():
		return team.ModeManual
	case p.Sandbox == fullAccess && p.Approval == never:
		return team.ModeBypass
	case p.Reviewer == autoReview && p.Approval == onRequest:
		return team.ModeAuto
	}
	return team.ModeAcceptEdits
}

// standard reports whether p is made of Codex's built-in choices, and not of the user's own rules.
func (p permissions) standard() bool {
	return slices.Contains([]sandbox{readOnly, workspaceWrite, fullAccess}, p.Sandbox) && (p.Approval == onRequest || p.Approval == never)
}

// profile returns the built-in permission profile that has this sandbox.
func (s sandbox) profile() string {
	if s == workspaceWrite {
		return ":workspace"
	}
	return ":" + string(s)
}

// launchPermissions returns what a member starts with, or nil for the user's own default.
func launchPermissions(options team.Options, limits limits) *permissions {
	p, given := permissionsIn(options.Args)
	if options.Mode == "" && !given && !limits.noEdits && !limits.noCommands {
		return nil
	}
	// The flags say more than their mode does, but only while it is the member's.
	if !given || p.mode() != options.Mode {
		p = permissionsFor(options.Mode)
	}
	return new(limits.narrow(p))
}
