package roles

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/settings"
)

// A machine has a home folder and a repository, with the project at repo/app.
type machine struct {
	*testing.T
	top string
	src settings.Sources
}

func newMachine(t *testing.T) *machine {
	top := t.TempDir()
	m := &machine{t, top, settings.Sources{
		Root: top + "/home/.claude", Dir: top + "/repo/app", Managed: top + "/managed", Env: []string{"HOME=" + top + "/home"},
	}}
	m.write("repo/.git", "")
	m.write("repo/app/main.go", "")
	return m
}

func (m *machine) write(name, text string) {
	path := filepath.Join(m.top, name)
	require.NoError(m, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(m, os.WriteFile(path, []byte(text), 0o600))
}

// role writes a role, described by the folder that holds its .claude.
func (m *machine) role(folder, name string, fields ...string) {
	m.write(folder+"/.claude/agents/"+name+".md", "---\nname: "+name+"\ndescription: "+folder+"\n"+strings.Join(fields, "\n")+"\n---\n")
}

func (m *machine) trust(folder string) {
	require.NoError(m, settings.Trust(m.Context(), m.src.Root, filepath.Join(m.top, folder)))
}

func (m *machine) load(addDirs ...string) Catalog {
	s, err := settings.Load(m.src)
	require.NoError(m, err)
	return Load(s, addDirs)
}

func (m *machine) find(name string, addDirs ...string) Role {
	role, err := m.load(addDirs...).Find(name)
	require.NoError(m, err)
	return role
}

func names(c Catalog) (all []string) {
	for _, role := range c.Roles {
		all = append(all, role.Name)
	}
	return all
}

func TestTheHighestScopeStands(t *testing.T) {
	m := newMachine(t)
	m.trust("repo/app")
	m.role(".", "Plan") // above the repository
	assert.Contains(t, m.find("Plan").DisallowedTools, "Write")

	for _, folder := range []string{"home", "added", "repo", "repo/app", "managed"} {
		m.role(folder, "Plan")
		role := m.find("Plan", "../../added")
		assert.Equal(t, folder, role.Description)
		assert.Equal(t, folder != "home" && folder != "managed", role.Project, folder)
	}
	assert.Empty(t, m.load().Warnings)
}

func TestTrustAndSettingSourcesDecideWhatIsRead(t *testing.T) {
	m := newMachine(t)
	m.role("home", "mine")
	m.role("repo/app", "theirs")
	_, err := m.load().Find("theirs")
	require.ErrorContains(t, err, "the roles are Explore, Plan, general-purpose, mine (this project's own are left out until `ciurma trust`")

	m.trust("repo/app")
	assert.Equal(t, []string{"mine", "theirs"}, names(m.load())[3:])
	m.src.Only = []string{"project"}
	assert.Equal(t, []string{"theirs"}, names(m.load())[3:])
	m.src.Only = []string{"user"}
	assert.Equal(t, []string{"mine"}, names(m.load())[3:])
}

func TestAnAddedFolderStartsServersOnlyIfTrusted(t *testing.T) {
	m := newMachine(t)
	m.role("added", "db", "mcpServers: {db: {command: serve}}")
	assert.Empty(t, m.find("db", m.top+"/added").MCPServers)
	assert.Len(t, m.load(m.top+"/added").Warnings, 1)

	m.trust("added")
	assert.Contains(t, m.find("db", m.top+"/added").MCPServers, "db")
}

func TestABrokenRoleIsNotReplacedByALowerOne(t *testing.T) {
	m := newMachine(t)
	m.trust("repo/app")
	for name, text := range map[string]string{
		"list": "---\nname: list\ndescription: x\ntools: Bash(\n---", "open": "---\nname: open", "huge": strings.Repeat("x", fileLimit+1),
		"late": "# Late\n---\nname: late\ndescription: x\n---",
	} {
		m.role("home", name)
		m.write("repo/app/.claude/agents/"+name+".md", text)
		_, err := m.load().Find(name)
		assert.ErrorContains(t, err, "repo/app/.claude/agents/"+name+".md")
	}
}

func TestFoldersAsPeopleKeepThem(t *testing.T) {
	m := newMachine(t)
	const agents = "home/.claude/agents/"
	m.write(agents+"a/deep/file.md", "\ufeff---\nname: nested\ndescription: x\n---")
	m.write(agents+"copy.md", "---\nname: nested\ndescription: x\n---")
	m.write(agents+"nameless.md", "---\ndescription: x\n---")
	m.write(agents+"README.md", "# My agents")
	m.write(agents+"old.md.bak", "---\nname: old\ndescription: x\n---")
	m.role("dotfiles", "linked")
	require.NoError(t, os.Symlink(m.top+"/dotfiles/.claude/agents", filepath.Join(m.top, agents, "shared")))
	require.NoError(t, os.Symlink("..", filepath.Join(m.top, agents, "a/loop")))
	require.NoError(t, syscall.Mkfifo(filepath.Join(m.top, agents, "pipe.md"), 0o600))

	catalog := m.load()

	assert.Equal(t, []string{"linked", "nested"}, names(catalog)[3:])
	require.Len(t, catalog.Warnings, 2)
	assert.Contains(t, catalog.Warnings[0], "copy.md: not used")
	assert.Contains(t, catalog.Warnings[1], "nameless.md:1")
}

func TestPluginRoles(t *testing.T) {
	m := newMachine(t)
	m.write("home/.claude/settings.json", `{"enabledPlugins": {"kit@shop": true, "solo@shop": true}}`)
	m.write("home/.claude/plugins/installed_plugins.json",
		`{"plugins": {"kit@shop": [{"installPath": "`+m.top+`/kit"}], "solo@shop": [{"installPath": "`+m.top+`/solo"}]}}`)
	m.write("kit/agents/review/audit.md", "---\ndescription: x\npermissionMode: auto\nmcpServers: {db: {command: serve}}\n"+guard+"\n---")
	m.write("kit/agents/lint.md", "---\nname: lint\ndescription: x\n---")
	m.write("solo/.claude-plugin/plugin.json", `{"agents": "./extra/one.md"}`)
	m.write("solo/extra/one.md", "---\nname: lint\ndescription: x\n---")

	assert.Equal(t, []string{"kit:lint", "kit:review:audit", "solo:lint"}, names(m.load())[3:])
	const why = " (not for a plugin's role)"
	assert.Equal(t, Role{
		Name: "kit:review:audit", Description: "x", Path: m.top + "/kit/agents/review/audit.md",
		Unapplied: []string{"hooks, with the PreToolUse guard" + why, "mcpServers" + why, "permissionMode" + why},
	}, m.find("Audit"))
	_, err := m.load().Find("lint")
	assert.ErrorContains(t, err, "kit:lint, kit:review:audit, solo:lint")
}

func TestTheExampleRolesLoadAndHaveNoEditTools(t *testing.T) {
	m := newMachine(t)
	require.NoError(t, os.CopyFS(m.src.Root, os.DirFS("../../docs/examples")))
	assert.Empty(t, m.load().Warnings)
	assert.Equal(t, []string{"Read", "Grep", "Glob"}, m.find("security-reviewer").Tools)
	assert.Equal(t, []string{"Read", "Grep", "Glob", "Bash"}, m.find("test-reviewer").Tools)
	assert.Equal(t, []string{"Edit", "Write", "NotebookEdit"}, m.find("performance-reviewer").DisallowedTools)
}

func TestAnAdministratorsLockLeavesOutTheRolesOfUsersAndProjects(t *testing.T) {
	m := newMachine(t)
	m.trust("repo/app")
	for folder, name := range map[string]string{"home": "mine", "repo/app": "ours", "added": "added", "managed": "theirs"} {
		m.role(folder, name)
	}
	for _, lock := range []string{"true", `["agents"]`} {
		m.write("managed/managed-settings.json", `{"strictPluginOnlyCustomization": `+lock+"}")
		catalog := m.load(m.top + "/added")
		assert.Equal(t, []string{"Explore", "Plan", "general-purpose", "theirs"}, names(catalog))
		_, err := catalog.Find("mine")
		require.ErrorContains(t, err, "strictPluginOnlyCustomization in "+m.top+"/managed/managed-settings.json leaves out "+m.top+"/home")
	}
}

func TestAnAdministratorsLockLeavesOutTheServersThatAUsersRoleDefines(t *testing.T) {
	m := newMachine(t)
	m.role("home", "mine", "mcpServers: [theirs, {db: {command: serve}}]")
	m.role("managed", "theirs", "mcpServers: [{db: {command: serve}}]")
	m.write("managed/managed-settings.json", `{"strictPluginOnlyCustomization": ["mcp"]}`)

	mine := m.find("mine")
	assert.Nil(t, mine.MCPServers)
	assert.Equal(t, []string{"theirs"}, mine.NamedServers)
	assert.Equal(t, []string{"mcpServers (forbidden by strictPluginOnlyCustomization in " + m.top + "/managed/managed-settings.json)"}, mine.Unapplied)
	assert.Len(t, m.find("theirs").MCPServers, 1)
}
