package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/hooks"
)

const (
	user       = "home/.claude/settings.json"
	userOwn    = "home/.claude/ciurma.json"
	project    = "project/.claude/settings.json"
	projectOwn = "project/.claude/ciurma.json"
	local      = "project/.claude/settings.local.json"
	managed    = "managed/managed-settings.json"
)

type files map[string]string

// machine writes files into a new folder, whose path replaces $TOP in them.
func machine(t *testing.T, contents files) Sources {
	top := t.TempDir()
	require.NoError(t, os.Mkdir(top+"/project", 0o700))
	past := time.Now().Add(-time.Hour) // a fresh file that is broken is waited for
	for name, text := range contents {
		path := filepath.Join(top, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "$TOP", top)), 0o600))
		require.NoError(t, os.Chtimes(path, past, past))
	}
	return Sources{Root: top + "/home/.claude", Dir: top + "/project", Managed: top + "/managed", Env: []string{"HOME=" + top + "/home"}}
}

func trusting(t *testing.T, contents files) Sources {
	src := machine(t, contents)
	require.NoError(t, Trust(t.Context(), src.Root, src.Dir))
	return src
}

func load(t *testing.T, src Sources) Settings {
	t.Helper()
	s, err := Load(src)
	require.NoError(t, err)
	return s
}

// hook is the "hooks" key of a file with one handler.
func hook(event hooks.Event, command string) string {
	return fmt.Sprintf(`"hooks": {%q: [{"hooks": [{"type": "command", "command": %q}]}]}`, event, command)
}

func commands(s Settings) (all []string) {
	for _, event := range append(claudeEvents(), ciurmaEvents()...) {
		for _, handler := range s.Hooks[event] {
			all = append(all, handler.Command)
		}
	}
	return all
}

func TestDefaults(t *testing.T) {
	src := machine(t, files{user: " \n", project: `{"statusLine": {}, "hooks": {"Stop": [{}]}}`})
	assert.Equal(t, Settings{
		Env: map[string]string{}, CleanupPeriodDays: 30, MaxTeammates: 64, OrphanGrace: time.Minute, StallAfter: 10 * time.Minute, CheckTimeout: 30 * time.Minute, WakeAfter: time.Minute,
		BoardKey: "ctrl+]", Sources: src,
	}, load(t, src))
}

func TestHigherLayersWinAndListsAddUp(t *testing.T) {
	layer := func(name string) string {
		return fmt.Sprintf(`{"teammateMode": %[1]q, "env": {"TOP": %[1]q, %[1]q: 1}, "permissions": {"deny": ["Write", %[1]q]}, %s}`,
			name, hook(hooks.TaskCreated, name))
	}
	src := trusting(t, files{
		user: "\ufeff" + layer("user"), "root/settings.json": layer("root"), project: layer("project"), local: layer("local"),
		"project/flag.json": layer("flag"), managed: layer("managed"), "managed/managed-settings.d/10.json": layer("dropin"),
	})
	src.Root, src.Flag = filepath.Join(src.Dir, "../root"), "flag.json"
	require.NoError(t, Trust(t.Context(), src.Root, src.Dir))

	s := load(t, src)
	order := []string{"user", "root", "project", "local", "flag", "managed", "dropin"}
	assert.Equal(t, order, commands(s))
	assert.Equal(t, append([]string{"Write"}, order...), s.Deny)
	assert.Equal(t, "dropin", s.TeammateMode)
	assert.Equal(t, "dropin", s.Env["TOP"])
	assert.Equal(t, "1", s.Env["user"])

	src.Only = []string{"local"}
	assert.Equal(t, order[3:], commands(load(t, src)))
	src.Only = []string{}
	assert.Equal(t, order[4:], commands(load(t, src)))
	src.Only = []string{"global"}
	_, err := Load(src)
	assert.ErrorContains(t, err, `unknown setting source "global"`)
}

func TestAManagedModelListCannotBeWidened(t *testing.T) {
	contents := files{user: `{"availableModels": ["opus"]}`, project: `{"availableModels": ["haiku"]}`}
	assert.Equal(t, []string{"opus", "haiku"}, load(t, machine(t, contents)).AvailableModels)
	contents[managed] = `{"availableModels": []}`
	assert.Equal(t, []string{}, load(t, machine(t, contents)).AvailableModels)
}

func TestABrokenFileSaysWhereAndWhy(t *testing.T) {
	for _, test := range []struct{ file, text, want string }{
		{user, "{\n\"model\": \"opus\",\n}", `settings\.json\D+3\b`},
		{local, "[]", `settings\.local\.json: it holds \[\], and must hold an object`},
		{userOwn, `{"maxTeammates": 0}`, `ciurma\.json: maxTeammates must be`},
		{managed, strings.Repeat(" ", fileLimit+1), `managed-settings\.json.*too large`},
	} {
		_, err := Load(trusting(t, files{test.file: test.text}))
		require.Error(t, err, test.want)
		assert.Regexp(t, test.want, err.Error())
	}
}

func TestOwnKeys(t *testing.T) {
	s := load(t, trusting(t, files{
		userOwn:    `{"maxTeammates": 3, "orphanGrace": "5m", "stallAfter": "2m", "wakeAfter": 0, "notifyCommand": "ding", "boardKey": "ctrl+g", ` + hook(hooks.MessageSend, "screen") + `}`,
		projectOwn: `{"$schema": "", "maxTeammates": 8, "maxTokens": 5000000000, "orphanGrace": 1.5, "worktreeSetup": "make", "checkCommand": "make test", "checkTimeout": "1h"}`,
	}))
	assert.Equal(t, Settings{
		MaxTeammates: 8, MaxTokens: 5e9, OrphanGrace: 1500 * time.Millisecond, StallAfter: 2 * time.Minute,
		NotifyCommand: "ding", WorktreeSetup: "make", CheckCommand: "make test", CheckTimeout: time.Hour, BoardKey: "ctrl+g",
		Env: s.Env, CleanupPeriodDays: 30, Hooks: s.Hooks, Trusted: true, Sources: s.Sources,
	}, s)
	assert.True(t, s.Hooks.Has(hooks.MessageSend))
}

func TestAnEmptyBoardKeyIsNotSet(t *testing.T) {
	assert.Equal(t, "ctrl+]", load(t, trusting(t, files{userOwn: `{"boardKey": ""}`})).BoardKey)
}

func TestWhatIsIgnoredIsNamedOnce(t *testing.T) {
	s := load(t, trusting(t, files{
		user:    `{"cleanupPeriodDays": 0, "hooks": {"TeammateIdle": [{"hooks": [{"type": "http"}, {"type": "http"}]}]}}`,
		project: "{" + hook(hooks.MessageSend, "misplaced") + "}",
		userOwn: `{"maxTeamates": 3, ` + hook(hooks.TaskCreated, "misplaced") + "}",
	}))
	assert.Empty(t, commands(s))
	assert.Zero(t, s.CleanupPeriodDays)
	require.Len(t, s.Warnings, 6)
	for i, want := range []string{"until cleanupPeriodDays is", "Claude Code may ask", `unknown key "maxTeamates"`, "TaskCreated hooks are not run", `"http"`, "move them to ciurma.json"} {
		assert.Contains(t, s.Warnings[i], want)
	}
}

func TestOnlyManagedSettingsSwitchOffManagedHooks(t *testing.T) {
	for _, test := range []struct {
		user, managed string
		want          []string
	}{
		{"", "", []string{"user", "managed", "own"}},
		{`"disableAllHooks": true,`, "", []string{"managed"}},
		{`"allowManagedHooksOnly": true,`, "", []string{"user", "managed", "own"}},
		{"", `"allowManagedHooksOnly": true,`, []string{"managed"}},
		{"", `"disableAllHooks": true,`, nil},
	} {
		s := load(t, machine(t, files{
			user:    "{" + test.user + hook(hooks.TaskCreated, "user") + "}",
			managed: "{" + test.managed + hook(hooks.TaskCreated, "managed") + "}",
			userOwn: "{" + hook(hooks.TeammateSpawn, "own") + "}",
		}))
		assert.Equal(t, test.want, commands(s), test)
	}
}

func TestEnabledPluginsAddHooks(t *testing.T) {
	s := load(t, trusting(t, files{
		user:    `{"enabledPlugins": {"gate@shop": true, "off@shop": true, "absent@shop": true, "broken@shop": true}}`,
		project: `{"enabledPlugins": {"off@shop": false}}`,
		"home/.claude/plugins/installed_plugins.json": `{"version": 2, "plugins": {
			"off@shop": [{"installPath": "$TOP/off"}],
			"broken@shop": {"installPath": "$TOP/broken"},
			"gate@shop": [
				{"installPath": "$TOP/off", "projectPath": "$TOP/home"},
				{"installPath": "$TOP/gate", "projectPath": "$TOP/project"},
				{"installPath": "$TOP/off"}]}}`,
		"off/hooks/hooks.json":            "{" + hook(hooks.TaskCreated, "off") + "}",
		"broken/hooks/hooks.json":         "{",
		"gate/hooks/hooks.json":           "{" + hook(hooks.TaskCreated, "usual") + "}",
		"gate/more.json":                  "{" + hook(hooks.TaskCreated, "more") + "}",
		"gate/.claude-plugin/plugin.json": `{"hooks": ["./more.json", {"TaskCreated": [{"hooks": [{"type": "command", "command": "inline"}]}]}]}`,
	}))
	assert.Equal(t, []string{"usual", "more", "inline"}, commands(s))
	assert.Equal(t, "gate", filepath.Base(s.Hooks[hooks.TaskCreated][0].PluginRoot))
	require.Len(t, s.Warnings, 1)
	assert.Contains(t, s.Warnings[0], "broken/hooks/hooks.json")
}

func TestReadFlag(t *testing.T) {
	src := machine(t, files{"project/a.json": "\ufeff" + `{"theme": "dark"}`, "project/list.json": "[]"})
	t.Chdir(src.Dir)
	for _, flag := range []string{` {"theme": "dark"}`, "a.json", src.Dir + "/a.json"} {
		object, err := ReadFlag(flag)
		require.NoError(t, err)
		assert.JSONEq(t, `{"theme": "dark"}`, string(object))
	}
	for _, flag := range []string{"{broken", "missing.json", "list.json"} {
		_, err := ReadFlag(flag)
		require.ErrorContains(t, err, "--settings: ", flag)
	}
	object, err := ReadFlag("")
	require.NoError(t, err)
	assert.Nil(t, object)
}

func TestTheExampleGateKeepsATaskOpenWhileTestsFail(t *testing.T) {
	src := trusting(t, files{"project/Makefile": "test:\n\t@cat result\n"})
	require.NoError(t, os.CopyFS(src.Dir+"/.claude", os.DirFS("../../docs/examples")))
	s := load(t, src)
	assert.Empty(t, s.Warnings)
	in := hooks.Input{Event: hooks.TaskCompleted, Cwd: src.Dir, Env: []string{"PATH=" + os.Getenv("PATH")}}

	out := s.Hooks.Run(t.Context(), in)
	assert.True(t, out.Blocked)
	assert.Regexp(t, "(?s)`make test` fails.*result: No such file", out.Feedback)

	require.NoError(t, os.WriteFile(src.Dir+"/result", nil, 0o600))
	assert.Zero(t, s.Hooks.Run(t.Context(), in))
}
