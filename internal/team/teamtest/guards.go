package teamtest

import (
	"github.com/stretchr/testify/require"

	"ciurma/internal/hooks"
	"ciurma/internal/team"
)

// Guards returns each way to keep ana's word "secret" from the lead and from nobody else, by the name that its refusal has.
func Guards() map[string]func(*Fixture) {
	return map[string]func(*Fixture){
		"bypass mode": func(c *Fixture) {
			require.NoError(c.t, c.SaveActivity(team.Lead, team.Activity{State: team.Idle, Mode: team.ModeBypass}))
		},
		"MessageSend": func(c *Fixture) {
			require.NoError(c.t, c.UpdateMeta(c.t.Context(), func(m *team.Meta) error {
				m.Hooks = hooks.Set{hooks.MessageSend: {{Command: `! grep '"from":"ana".*"to":"team-lead".*secret' >&2 || exit 2`}}}
				return nil
			}))
		},
	}
}
