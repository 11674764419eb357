package team_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/panes"
)

type object = map[string]any

func readObject(t *testing.T, path string) (o object) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &o))
	return o
}

func entryOf(config object, i int) object { return config["members"].([]any)[i].(object) }

func keysOf(o object, except ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o)), func(key string) bool { return slices.Contains(except, key) })
}

func TestOurConfigHasClaudeCodesShape(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t)
	require.NoError(t, c.Join(team.Member{
		Name: "bob", Role: "reviewer", Color: "blue", Prompt: "Wait.", Options: team.Options{Model: "sonnet"},
		Dir: c.Dir, PaneID: "%2", Place: panes.Place{Backend: "tmux"},
	}))
	ours, theirs := readObject(t, filepath.Join(c.Root, "teams/shop/config.json")), readObject(t, "testdata/config.json")

	assert.Equal(t, keysOf(theirs, "leadProcess"), keysOf(ours))
	assert.Equal(t, keysOf(entryOf(theirs, 0)), keysOf(entryOf(ours, 0)))
	assert.Equal(t, keysOf(entryOf(theirs, 2), "isActive"), keysOf(entryOf(ours, 1)))
	assert.Subset(t, entryOf(ours, 0), object{"agentId": "team-lead@shop", "agentType": "team-lead", "tmuxPaneId": "leader", "backendType": "in-process"})
	assert.Subset(t, entryOf(ours, 1), object{"agentId": "bob@shop", "agentType": "reviewer", "tmuxPaneId": "%2", "backendType": "tmux"})
}

func TestARewriteOfConfigKeepsWhatOthersWrote(t *testing.T) {
	t.Parallel()
	samples, err := filepath.Glob("testdata/config*.json")
	require.NoError(t, err)
	require.NotEmpty(t, samples)
	for _, sample := range samples {
		c := teamtest.New(t)
		want := readObject(t, sample)
		want["theme"], entryOf(want, 0)["mood"] = object{"dark": true}, "calm"
		data, err := json.Marshal(want)
		require.NoError(t, err)
		c.Write("teams/shop/config.json", string(data))

		c.AddMember("newcomer", team.Model)
		c.StopMember("newcomer")
		meta, err := c.Meta()
		require.NoError(t, err)
		want["name"], want["leadAgentId"], want["leadSessionId"] = "shop", "team-lead@shop", meta.SessionID
		assert.Equal(t, want, readObject(t, filepath.Join(c.Root, "teams/shop/config.json")), sample)
	}
}

func TestARosterEntryWhoseNameIsAPathIsNoMember(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t)
	c.Write("teams/shop/config.json", `{"members": [{"name": "../../../escape"}, {"name": "guest"}]}`)
	receipts, err := send(t, c.As(team.Lead), team.All, "hello")
	require.NoError(t, err)
	require.Len(t, receipts, 1)
	assert.Equal(t, "guest", receipts[0].To)
}
