//go:build agents

package agents_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

func TestATeammateGoesOnWithTheUsersConversation(t *testing.T) {
	t.Parallel()
	for agent, byHand := range map[string]struct {
		install func(*testkit.World, *model.Server)
		args    []string
	}{
		"claude":   {(*testkit.World).InstallClaude, []string{"--print", "--output-format", "json"}},
		"codex":    {(*testkit.World).InstallCodex, []string{"exec", "--json", "--skip-git-repo-check"}},
		"opencode": {(*testkit.World).InstallOpenCode, []string{"run", "--format", "json"}},
	} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			c := newCrew(t, byHand.install)
			printed := c.output(agent, append(byHand.args, "my own words")...)
			id := regexp.MustCompile(`"(?:session_id|thread_id|sessionID)":"([^"]+)"`).FindSubmatch(printed)
			require.NotNil(t, id, "%s", printed)

			c.start()
			c.Must("spawn", "alice", "--agent", agent, "--prompt", "go on", "--", "--resume", string(id[1]))
			assert.Contains(t, c.model.Await("alice", "go on").All, "my own words", "and it has the briefing, by which the model knows her")
			assert.Equal(t, string(id[1]), c.await("alice", team.Idle).Conversation)
			c.assertCounted("alice")
		})
	}
}

func TestTheLeadSpawnsInAnAddedFolder(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	site := filepath.Dir(c.WriteFile(filepath.Join(c.Home, "site", "CLAUDE.md"), "The site is in French."))
	c.WriteFile(filepath.Join(c.Home, ".claude.json"), fmt.Sprintf(
		`{"hasCompletedOnboarding": true, "projects": {%q: {"hasTrustDialogAccepted": true}, %q: {"hasTrustDialogAccepted": true}}}`, c.Dir, site))
	spawnIn := func(dir string) model.Step {
		return model.Team("spawn_teammate", model.Args{"name": "alice", "prompt": "write the page", "dir": dir})
	}
	c.model.On(team.Lead, "hire", spawnIn(c.Home), spawnIn(site), model.Say("Hired."))
	c.start("--agent", "claude", "--permission-mode", "manual", "hire one", "--", "--add-dir", site)

	assert.Contains(t, c.model.Await(team.Lead, "you may not spawn in").New, site)
	assert.Contains(t, string(c.model.Await("alice", "write the page").Body), "The site is in French.")
	assert.Equal(t, site, c.member("alice").Dir)
}
