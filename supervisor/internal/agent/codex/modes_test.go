package codex

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
)

func TestEachModeHasItsPermissionsAndComesBackFromThem(t *testing.T) {
	for mode, want := range map[team.Mode]permissions{
		team.ModePlan:        {"read-only", "on-request", "user", true},
		team.ModeDontAsk:     {"read-only", "never", "user", false},
		team.ModeManual:      {"read-only", "on-request", "user", false},
		team.ModeAcceptEdits: {"workspace-write", "on-request", "user", false},
		team.ModeAuto:        {"workspace-write", "on-request", "auto_review", false},
		team.ModeBypass:      {"danger-full-access", "never", "user", false},
	} {
		assert.Equal(t, want, permissionsFor(mode), mode)
		assert.Equal(t, mode, want.mode())
	}
	assert.Equal(t, team.ModeManual, permissionsFor("unheard of").mode())
}

func TestCodexSettingsAreNeverReportedWiderThanTheyAre(t *testing.T) {
	for text, want := range map[string]team.Mode{
		`{"sandbox": {"type": "dangerFullAccess"}, "approvalPolicy": "on-request"}`:                                       team.ModeAcceptEdits,
		`{"sandbox": {"type": "dangerFullAccess"}, "approvalPolicy": "untrusted"}`:                                        team.ModeManual,
		`{"sandbox": {"type": "dangerFullAccess"}, "approvalPolicy": "never", "collaborationMode": {"mode": "plan"}}`:     team.ModePlan,
		`{"sandboxPolicy": {"type": "workspaceWrite"}, "approvalPolicy": "never", "approvalsReviewer": "auto_review"}`:    team.ModeAcceptEdits,
		`{"sandbox": {"type": "workspaceWrite"}, "approvalPolicy": {"granular": {"rules": true}}}`:                        team.ModeManual,
		`{"sandbox": {"type": "workspaceWrite"}, "approvalPolicy": "never", "activePermissionProfile": {"id": "my-own"}}`: team.ModeManual,
		`{"sandbox": {"type": "readOnly"}, "approvalPolicy": "on-request", "approvalsReviewer": "auto_review"}`:           team.ModeManual,
		`{"sandbox": {"type": "externalSandbox"}, "approvalPolicy": "never"}`:                                             team.ModeManual,
		`{}`: team.ModeManual,
	} {
		var settings threadSettings
		require.NoError(t, json.Unmarshal([]byte(text), &settings))
		assert.Equal(t, want, settings.permissions().mode(), text)
	}
}

func TestLaunchPermissions(t *testing.T) {
	args := []string{"--sandbox=workspace-write", "--ask-for-approval=never"}
	for name, c := range map[string]struct {
		options team.Options
		limits  limits
		want    *permissions
	}{
		"no mode is the user's own default":   {},
		"flags are taken as they are":         {options: team.Options{Mode: team.ModeAcceptEdits, Args: args}, want: &permissions{workspaceWrite, never, userReview, false}},
		"a narrowed mode overrules the flags": {options: team.Options{Mode: team.ModePlan, Args: args}, want: &permissions{readOnly, onRequest, userReview, true}},
		"a role overrules the mode":           {options: team.Options{Mode: team.ModeBypass}, limits: limits{noEdits: true}, want: &permissions{readOnly, never, userReview, false}},
		"a role overrules the default":        {limits: limits{noEdits: true}, want: &permissions{readOnly, never, userReview, false}},
	} {
		assert.Equal(t, c.want, launchPermissions(c.options, c.limits), name)
	}
}
