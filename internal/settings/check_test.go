package settings

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/hooks"
)

const (
	pluginHooksFile = "gate/hooks/hooks.json"
	slowHook        = `{"hooks": {"TaskCreated": [{"hooks": [{"type": "command", "command": "gate", "timeout": "30"}]}]}}`
	brokenHook      = `{"hooks": {"TaskCreated": [{"hooks": [{"type": "command", "command": ["gate", "-v"]}]}]}}`
)

// withPlugin adds an enabled plugin, whose hooks are in pluginHooksFile.
func withPlugin(contents files) files {
	contents[local] = `{"enabledPlugins": {"gate@shop": true}}`
	contents["home/.claude/plugins/installed_plugins.json"] = `{"plugins": {"gate@shop": [{"installPath": "$TOP/gate"}]}}`
	return contents
}

func TestOneBadEntryIsAWarningWithItsFileAndKey(t *testing.T) {
	onlyGood := func(value string) error {
		if value != "good" {
			return errors.New("it is no good")
		}
		return nil
	}
	timeout := func(s Settings) any { return s.Hooks[hooks.TaskCreated][0].Timeout }
	days := func(s Settings) any { return s.CleanupPeriodDays }
	mode := func(s Settings) any { return s.DefaultMode }
	for _, test := range []struct {
		file, text, key string
		get             func(Settings) any
		want            any
	}{
		{project, slowHook, "hooks.TaskCreated[0].hooks[0].timeout", timeout, 30 * time.Second},
		{pluginHooksFile, slowHook, "timeout", timeout, 30 * time.Second},
		{project, strings.Replace(slowHook, `"30"`, `"30s"`, 1), "timeout", timeout, 10 * time.Minute},
		{project, `{"teammateMode": "split"}`, "teammateMode", func(s Settings) any { return s.TeammateMode }, "good"},
		{project, `{"teammateMode": true}`, "teammateMode", func(s Settings) any { return s.TeammateMode }, "good"},
		{project, `{"cleanupPeriodDays": "20"}`, "cleanupPeriodDays", days, 20},
		{project, `{"cleanupPeriodDays": "never"}`, "cleanupPeriodDays", days, 0},
		{project, `{"cleanupPeriodDays": -1}`, "cleanupPeriodDays", days, 0},
		{project, `{"model": 4, "env": {"A": 1}}`, "model", func(s Settings) any { return s.Env["A"] }, "1"},
		{project, `{"permissions": {"deny": "Bash(rm *)"}}`, "permissions.deny", func(s Settings) any { return s.Deny }, []string{"Bash(rm *)"}},
		{project, `{"permissions": {"defaultMode": "Plan"}}`, "defaultMode", mode, "plan"},
		{project, `{"permissions": {"defaultMode": "BypassPermissions"}}`, "defaultMode", mode, "default"},
		{project, `{"availableModels": "haiku"}`, "availableModels", func(s Settings) any { return s.AvailableModels }, []string{"haiku"}},
		{project, `{"disableAllHooks": "true", ` + hook(hooks.TaskCreated, "gate") + "}", "disableAllHooks", timeout, 10 * time.Minute},
		{projectOwn, `{"maxTeammates": "8"}`, "maxTeammates", func(s Settings) any { return s.MaxTeammates }, 8},
		{projectOwn, `{"maxTokens": -1}`, "maxTokens", func(s Settings) any { return s.MaxTokens }, int64(2e6)},
		{projectOwn, `{"orphanGrace": "soon"}`, "orphanGrace", func(s Settings) any { return s.OrphanGrace }, time.Minute},
		{projectOwn, `{"stallAfter": "-1m"}`, "stallAfter", func(s Settings) any { return s.StallAfter }, 10 * time.Minute},
		{projectOwn, `{"wakeAfter": true}`, "wakeAfter", func(s Settings) any { return s.WakeAfter }, time.Minute},
		{projectOwn, `{"boardKey": "f99"}`, "boardKey", func(s Settings) any { return s.BoardKey }, "ctrl+]"},
		{projectOwn, `{"notifyCommand": false}`, "notifyCommand", func(s Settings) any { return s.NotifyCommand }, ""},
	} {
		contents := withPlugin(files{user: `{"teammateMode": "good", "cleanupPeriodDays": 7.0}`, userOwn: `{"maxTokens": "2M"}`})
		contents[test.file] = test.text
		s, err := Load(trusting(t, contents), Check{"teammateMode", onlyGood}, Check{"boardKey", onlyGood}, Check{"permissions.defaultMode", onlyGood})
		require.NoError(t, err, test.text)
		assert.Equal(t, test.want, test.get(s), test.text)
		require.NotEmpty(t, s.Warnings, test.text)
		assert.Contains(t, s.Warnings[0], test.file+": ")
		assert.Contains(t, s.Warnings[0], test.key)
	}
}

func TestMaxTokensAsPeopleWriteIt(t *testing.T) {
	for _, written := range []string{`1500000`, `1.5e6`, `"1500000"`, `"1.5M"`, `"1500 k"`, `"1,500,000"`, `"1_500_000"`} {
		assert.EqualValues(t, 1_500_000, load(t, machine(t, files{userOwn: `{"maxTokens": ` + written + "}"})).MaxTokens, written)
	}
}

func TestAGuardThatCannotBeReadStopsWithItsFileAndKey(t *testing.T) {
	for _, test := range []struct{ file, text, key string }{
		{user, brokenHook, "hooks.TaskCreated[0].hooks[0].command"},
		{pluginHooksFile, brokenHook, "hooks.TaskCreated[0].hooks[0].command"},
		{user, `{"hooks": {"TaskCompleted": "make test"}}`, "hooks.TaskCompleted"},
		{user, `{"permissions": {"deny": "Bash, Write"}}`, "permissions.deny"},
		{user, `{"permissions": {"deny": [{"tool": "Bash"}]}}`, "permissions.deny[0]"},
		{userOwn, `{"maxTokens": "plenty"}`, "maxTokens"},
		{userOwn, `{"maxTokens": "1,5M"}`, "maxTokens"},
	} {
		_, err := Load(trusting(t, withPlugin(files{test.file: test.text})))
		assert.ErrorContains(t, err, test.file+": "+test.key+" is ")
	}
	_, err := ReadFlag(`{"permissions": ["Bash"]}`)
	assert.ErrorContains(t, err, "--settings: permissions is ")
}

func TestAnUntrustedFoldersBrokenHookStopsNothing(t *testing.T) {
	assert.Equal(t, []string{"hooks"}, load(t, machine(t, files{project: brokenHook})).LeftOut)
}

func TestHooksThatAnAdministratorForbidsAreNamedAndNotRun(t *testing.T) {
	for policy, want := range map[string][]string{
		`"strictPluginOnlyCustomization": ["skills"]`:                          {"user", "managed", "plugin", "own"},
		`"strictPluginOnlyCustomization": ["hooks"]`:                           {"managed", "plugin"},
		`"strictPluginOnlyCustomization": true`:                                {"managed", "plugin"},
		`"allowManagedHooksOnly": "yes"`:                                       {"managed"},
		`"allowManagedHooksOnly": true, "enabledPlugins": {"gate@shop": true}`: {"managed", "plugin"},
	} {
		s := load(t, trusting(t, withPlugin(files{
			user:            "{" + hook(hooks.TaskCreated, "user") + "}",
			managed:         "{" + policy + "," + hook(hooks.TaskCreated, "managed") + "}",
			pluginHooksFile: "{" + hook(hooks.TaskCreated, "plugin") + "}",
			userOwn:         "{" + hook(hooks.TeammateSpawn, "own") + "}",
		})))
		assert.Equal(t, want, commands(s), policy)
		if want[0] != "user" {
			assert.Regexp(t, user+`: its TaskCreated hooks are not run, because of \w+ in .*/`+managed, strings.Join(s.Warnings, "\n"))
		}
	}
}
