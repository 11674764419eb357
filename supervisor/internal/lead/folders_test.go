package lead

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/crew"
	"ciurma/internal/effect"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/worktree"
	"ciurma/internal/worktree/globs"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/control"
)

// trustedFolder makes one, and returns its real path.
func (r *rig) trustedFolder() string {
	dir := globs.Resolve(r.t.TempDir())
	require.NoError(r.t, settings.Trust(r.t.Context(), r.Root, dir))
	return dir
}

// configure writes a file in a folder's .claude.
func (r *rig) configure(dir, name, content string) {
	path := filepath.Join(dir, ".claude", name)
	require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(r.t, os.WriteFile(path, []byte(content), 0o600))
}

func (r *rig) spawnIn(a team.Actor, name, dir string) (control.Spawned, error) {
	return r.s.spawn(r.t.Context(), a, control.SpawnRequest{Name: name, Dir: dir})
}

func TestTheLeadNamesOnlyTheFoldersOfTheStart(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		home, added, crews, other := r.config.Meta.Dir, r.trustedFolder(), r.trustedFolder(), r.trustedFolder()
		link := filepath.Join(home, "link")
		require.NoError(t, os.Symlink(added, link))
		require.NoError(t, os.Mkdir(added+"/sub", 0o700))
		r.config.Lead.Options.AddDirs, r.config.Folders = []string{link}, []string{crews}
		r.start()
		lead := r.As(team.Lead)

		for name, c := range map[string]struct{ dir, want string }{
			"here": {".", ""}, "linked": {"link/", added}, "real": {added, added}, "beside": {"../" + filepath.Base(crews), crews},
		} {
			spawned, err := r.spawnIn(lead, name, c.dir)
			require.NoError(t, err, c.dir)
			assert.Equal(t, c.want, spawned.Dir)
		}
		assert.Equal(t, crews, r.launched("beside")[0].Member.Dir)

		_, err := r.spawnIn(r.User(), "theirs", other)
		require.NoError(t, err)
		require.NoError(t, os.Remove(link))
		require.NoError(t, os.Symlink(other, link))
		for _, dir := range []string{other, "link", "link/..", "..", added + "/sub", added + "x"} {
			_, err := r.spawnIn(lead, "stray", dir)
			assert.True(t, team.IsRefused(err), dir)
			assert.ErrorContains(t, err, added+", "+crews)
		}

		r.stop(false)
		r.config.Folders = nil
		r.config.Meta, err = r.Meta()
		require.NoError(t, err)
		r.resume()
		_, err = r.spawnIn(r.As(team.Lead), "later", crews)
		assert.NoError(t, err, "a resume has the crew's")
	})
}

func TestAFolderIsNamedAsItsDiskSpellsIt(t *testing.T) {
	testkit.OnBothDisks(t, func(t *testing.T, dir string, ignoresCase bool) {
		require.NoError(t, os.Mkdir(dir+"/site", 0o700))
		require.NoError(t, os.MkdirAll(dir+"/SITE", 0o700))
		s := newSupervisor(t.Context(), Config{Meta: team.Meta{Dir: dir}, Folders: []string{dir + "/site"}})
		s.loadFolders()
		f, err := s.chooseFolder(t.Context(), team.Actor{Name: team.Lead}, "SITE")
		if assert.Equal(t, !ignoresCase, team.IsRefused(err)) && ignoresCase {
			assert.Equal(t, dir+"/site", f.path)
		}
	})
}

func TestAFoldersSettingsAndRolesAreFixedAtTheStart(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		site := r.trustedFolder()
		write := func(word string) {
			r.configure(site, "settings.json", `{"env": {"WHEN": "`+word+`"}, "hooks": {"TaskCreated": [{"hooks": [{"type": "command", "command": "`+word+`"}]}]}}`)
			r.configure(site, "agents/writer.md", "---\nname: writer\ndescription: x\n"+hookOn("Stop", word)+"\n---\n")
		}
		write("first")
		r.config.Folders = []string{site}
		r.start()
		write("second")

		_, err := r.spawnAs("writer", "")
		require.ErrorContains(t, err, "writer", "the team's folder has no such role")
		_, err = r.trySpawn(t.Context(), control.SpawnRequest{Name: "ana", Role: "writer", Dir: site})
		require.NoError(t, err)
		launch := r.launched("ana")[0]
		assert.Contains(t, launch.Env, "WHEN=first")
		assert.True(t, launch.Policy.Trusted)
		assert.JSONEq(t, `"first"`, string(launch.Role.Hooks["Stop"][0].Handlers[0]["command"]))
		meta, err := r.Meta()
		require.NoError(t, err)
		assert.Equal(t, "first", meta.FolderHooks[0].Hooks["TaskCreated"][0].Command)

		r.stop(false)
		r.resume()
		assert.Contains(t, r.launched("ana")[1].Env, "WHEN=second")
	})
}

func TestAFolderHasTheTeamsRolesButNotItsTrust(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		require.NoError(t, settings.Trust(t.Context(), r.Root, r.config.Meta.Dir))
		r.configure(r.config.Meta.Dir, "agents/writer.md", "---\nname: writer\ndescription: x\n---\n")
		r.start()
		_, err := r.s.spawn(t.Context(), r.User(), control.SpawnRequest{Name: "ana", Role: "writer", Dir: t.TempDir()})
		require.NoError(t, err)
		assert.False(t, r.launched("ana")[0].Policy.Trusted)
	})
}

func TestTrustThatComesLaterCountsFromTheUsersNextSpawn(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		site := globs.Resolve(t.TempDir())
		r.configure(site, "agents/writer.md", "---\nname: writer\ndescription: x\n---\n")
		r.config.Folders = []string{site}
		r.start()
		writer := control.SpawnRequest{Name: "ana", Role: "writer", Dir: site}
		_, err := r.s.spawn(t.Context(), r.User(), writer)
		require.ErrorContains(t, err, "in "+site+", no role is named")

		require.NoError(t, settings.Trust(t.Context(), r.Root, site))
		_, err = r.s.spawn(t.Context(), r.As(team.Lead), writer)
		require.Error(t, err, "the lead has nothing read again")
		_, err = r.s.spawn(t.Context(), r.User(), writer)
		assert.NoError(t, err)
	})
}

func TestAFoldersBrokenSettingsStopOnlyASpawnThere(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		site := r.trustedFolder()
		r.configure(site, "settings.json", "{")
		r.config.Lead.Options.AddDirs = []string{site}
		r.start()
		_, err := r.spawnIn(r.As(team.Lead), "ana", site)
		assert.ErrorContains(t, err, site+"/.claude/settings.json")
	})
}

func TestTheLeadShedsNoDenyRuleByAnotherFolder(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		site := r.trustedFolder()
		r.configure(r.config.Meta.Dir, "settings.json", `{"permissions": {"deny": ["WebFetch"]}}`)
		r.config.Folders = []string{site}
		r.start()
		for name, a := range map[string]team.Actor{"leads": r.As(team.Lead), "yours": r.User()} {
			_, err := r.spawnIn(a, name, site)
			require.NoError(t, err)
		}
		assert.Equal(t, []string{"WebFetch"}, r.record("leads").Options.Disallowed)
		assert.Empty(t, r.record("yours").Options.Disallowed)
	})
}

func TestTheLeadIsToldTheFolderOfACrewsWorktree(t *testing.T) {
	s := newSupervisor(t.Context(), Config{Crew: &crew.Crew{}})
	docs := s.newMember(team.Member{Name: "docs", Agent: "claude", Folder: "/site", Dir: "/trees/docs", Tree: &worktree.Tree{Branch: "pages"}}, false)
	c := crewStart{supervisor: s, spawns: []*crewSpawn{{member: docs}}}
	assert.Contains(t, c.describe(), "- docs (claude, in /site, on the branch pages)")
}

func TestAHandOverKeepsTheFolder(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		site := r.trustedFolder()
		r.configure(site, "settings.json", `{"env": {"WHOSE": "site"}}`)
		_, err := r.spawnIn(r.User(), "ana", site)
		require.NoError(t, err)
		_, err = r.s.handOver(t.Context(), r.As(team.Lead), control.HandoverRequest{Name: "ana"})
		require.NoError(t, err)
		next := r.launched("ana")[1]
		assert.Equal(t, site, next.Member.Dir)
		assert.Contains(t, next.Env, "WHOSE=site")
	})
}

func TestAConversationHasOneMemberAtATime(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		spawn := func(name string, words ...string) error {
			_, err := r.s.spawn(t.Context(), r.User(), control.SpawnRequest{Name: name, Words: words})
			return err
		}
		require.NoError(t, spawn("ana", "--resume", "c1"))
		require.NoError(t, r.SaveActivity("ana", team.Activity{Conversation: team.Conversation{ID: "c1"}}))

		err := spawn("bo", "-r", "c1")
		assert.True(t, team.IsRefused(err))
		assert.ErrorContains(t, err, "ana is in conversation c1")
		require.NoError(t, spawn("cy", "--resume", "c1", "--fork-session"))
		require.NoError(t, spawn("di", "--resume", "c2"))

		_, err = r.s.shutdown(t.Context(), r.User(), control.ShutdownRequest{Name: "ana", Force: true})
		require.NoError(t, err)
		assert.NoError(t, spawn("ed", "--resume", "c1"))
	})
}

func TestARuleStartsAtAMembersOwnFolder(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		site := r.trustedFolder()
		r.configure(site, "settings.json", `{"permissions": {"ask": ["Edit(src/secret/**)"]}}`)
		require.NoError(t, os.Symlink(site+"/src/shared", r.config.Meta.Dir+"/.claude"))
		_, err := r.spawnIn(r.User(), "ana", site)
		require.NoError(t, err)
		r.configure(site, "settings.json", "{}")
		r.allow("Edit(src/**)")

		for path, asked := range map[string]bool{
			site + "/src/a.go": false, site + "/src/secret/a.go": true, site + "/src/shared/settings.json": true, r.config.Meta.Dir + "/src/a.go": true,
		} {
			edit := &effect.Effect{Edits: []effect.Edit{{Op: effect.Replace, Path: path}}}
			assert.Equal(t, asked, r.isAsked("ana", agent.Request{Kind: agent.Permission, Tool: "Edit", Mode: team.ModeManual, Effect: edit}), path)
		}
	})
}
