package settings

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/agentflags"
	"ciurma/internal/hooks"
)

func withFlags(src Sources, args ...string) Sources {
	src.AgentFlags = agentflags.Of("claude", args)
	return src
}

func TestAPluginDirIsAsAnEnabledPlugin(t *testing.T) {
	gate := func(command string) string { return "{" + hook(hooks.TaskCompleted, command) + "}" }
	src := machine(t, files{
		user: `{"enabledPlugins": {"one@shop": true, "off@inline": false}}`,
		"home/.claude/plugins/installed_plugins.json": `{"plugins": {"one@shop": [{"installPath": "$TOP/installed"}]}}`,
		"installed/hooks/hooks.json":                  gate("replaced"),
		"project/one/hooks/hooks.json":                gate("one"),
		"project/off/hooks/hooks.json":                gate("switched off"),
		"project/many/a/.claude-plugin/plugin.json":   `{"name": "two"}`,
		"project/many/a/hooks/hooks.json":             gate("two"),
		"project/many/b/hooks/hooks.json":             gate("no manifest"),
	})
	s := load(t, withFlags(src, "--plugin-dir=one/", "--plugin-dir=many", "--plugin-dir=off", "--plugin-dir=one"))
	require.Equal(t, []string{"one", "two"}, commands(s))
	assert.Equal(t, "two", s.Plugins[1].Name)
	assert.Empty(t, s.Warnings)
}

func TestAPluginThatIsNotReadIsWarnedOf(t *testing.T) {
	src := machine(t, files{"project/p.zip": "PK"})
	for flag, want := range map[string]string{"--plugin-dir=p.zip": "unpack it", "--plugin-url=https://x": "unpack it", "--plugin-dir=nope": "is not there"} {
		warnings := load(t, withFlags(src, flag)).Warnings
		require.Len(t, warnings, 1, flag)
		assert.Contains(t, warnings[0], want)
	}
}

func TestRestrictedLeavesOutClaudesSettingsAndKeepsCiurmas(t *testing.T) {
	src := trusting(t, files{
		user:    `{"permissions": {"defaultMode": "acceptEdits"}}`,
		project: "{" + hook(hooks.TaskCompleted, "project") + "}",
		managed: "{" + hook(hooks.TaskCompleted, "managed") + "}",
		userOwn: `{"maxTokens": 5}`,
	})
	s := load(t, withFlags(src, "--restricted"))
	assert.Empty(t, s.DefaultMode)
	assert.Equal(t, []string{"managed"}, commands(s))
	assert.EqualValues(t, 5, s.MaxTokens)
}

func TestABrokenAgentsFlagIsAnError(t *testing.T) {
	src := machine(t, files{"project/list.json": "[]"})
	for value, want := range map[string]string{`{"a": `: "--agents: its JSON breaks off", `{"a": "b"}`: "write each role as an object", "list.json": "must hold a JSON object", "nope": "no such file"} {
		_, err := Load(withFlags(src, "--agents", value))
		assert.ErrorContains(t, err, want, value)
	}
}

func TestBrokenSettingsOnTheCommandLineAreDescribed(t *testing.T) {
	src := machine(t, nil)
	src.Flag = `{"a":`
	_, err := Load(src)
	assert.ErrorContains(t, err, "--settings: its JSON breaks off or goes wrong at byte 5")
}
