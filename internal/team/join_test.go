package team_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

func TestAResumeSettlesAJoinThatWasCutShort(t *testing.T) {
	t.Parallel()
	for name, recorded := range map[string]bool{"before the new record": false, "after it": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := teamtest.New(t, "ana")
			require.NoError(t, c.User().SendNotice(t.Context(), "ana", team.Letter{Text: "Hello."}))
			c.StopMember("ana")
			want, unread := c.As("ana").Spawn, []string{"user: Hello."}
			require.NoError(t, c.Join(team.Member{Name: "ana", Spawn: "new"}))
			if recorded {
				want, unread = "new", nil
			} else {
				require.NoError(t, os.Remove(filepath.Join(c.Root, "ciurma", c.Name, "members", "ana", "member.json")))
			}

			meta, err := c.Meta()
			require.NoError(t, err)
			require.NoError(t, c.Reopen(t.Context(), meta))
			assert.Equal(t, want, c.As("ana").Spawn)
			assert.Equal(t, unread, c.Unread("ana"))
			for path := range c.Files() {
				assert.NotContains(t, path, "replaced")
			}
		})
	}
}
