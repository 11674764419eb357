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

func TestACommandMeansTheOneLiveTeamNearby(t *testing.T) {
	t.Parallel()
	root, repo, elsewhere := t.TempDir(), t.TempDir(), t.TempDir()
	api, docs := filepath.Join(repo, "api"), filepath.Join(repo, "docs")
	tree := filepath.Join(root, "ciurma/one/worktrees/ana")
	for _, dir := range []string{api, docs, repo + "/.git", tree + "/.git"} {
		require.NoError(t, os.MkdirAll(dir, 0o700))
	}
	find := func(dir string, anywhere bool) string {
		found, err := team.Find(root, dir, anywhere)
		if err != nil {
			return err.Error()
		}
		return found.Name
	}
	assert.Contains(t, find(repo, true), "no team is running: start one")

	teamtest.At(t, team.Team{Root: root, Name: "one"}, api)
	for _, dir := range []string{api, docs, repo, tree} {
		assert.Equal(t, "one", find(dir, false), dir)
	}
	assert.Equal(t, "one", find(elsewhere, true))
	assert.Contains(t, find(elsewhere, false), "no team is running in this directory: choose one with --team: one (")

	two := teamtest.At(t, team.Team{Root: root, Name: "two"}, docs)
	assert.Equal(t, "one", find(api, false))
	assert.Equal(t, "two", find(docs, false))
	assert.Regexp(t, `several teams are running.*two \(.*one \(`, find(repo, false))
	assert.Contains(t, find(elsewhere, true), "several teams are running")

	require.NoError(t, two.End(t.Context()))
	assert.Equal(t, "one", find(docs, false))
}

func TestAnAgentActsOnlyAsItselfAndInItsOwnTeam(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana")
	other := team.Team{Root: c.Root, Name: "other"}
	agent, person := team.Caller{Team: c.Team, Name: team.Lead}, team.Caller{Name: team.User, Person: true}

	_, err := agent.Actor(other, "")
	assertRefused(t, err, "cannot act on team other")
	for _, as := range []string{"ana", team.User, team.Lead} {
		_, err = agent.Actor(c.Team, as)
		assertRefused(t, err, "only the user may use --as")
	}
	ana, err := person.Actor(c.Team, "ana")
	require.NoError(t, err)
	assert.Equal(t, c.As("ana"), ana, "--as lends no right of the user's")
}
