package team_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/internal/testkit"
)

// projectIn makes the folder "project" of a git repository in dir.
func projectIn(t *testing.T, dir string) string {
	t.Helper()
	project := filepath.Join(dir, "project")
	require.NoError(t, os.MkdirAll(project+"/.git", 0o700))
	require.NoError(t, os.Mkdir(project+"/src", 0o700))
	return project
}

func TestAFileIsItsOwnersInEverySpellingThatReachesIt(t *testing.T) {
	t.Parallel()
	testkit.OnBothDisks(t, func(t *testing.T, dir string, ignoresCase bool) {
		c := teamtest.At(t, team.Team{Root: t.TempDir(), Name: "shop"}, projectIn(t, dir), "ana", "bo")
		first := c.Add("first", team.Edit{Files: list("readme.md", "src/*.go", "caf\u00e9.txt")})
		require.NoError(t, claim(t, c.As("ana"), first))

		for _, file := range []string{"project/README.md", "project/SRC/new.GO", "PROJECT/readme.md", "project/Cafe\u0301.txt"} {
			assert.Equal(t, ignoresCase, team.IsRefused(c.As("bo").MayEdit(filepath.Join(dir, file))), file)
		}
		second := c.Add("second", team.Edit{Files: list("README.md"), Owner: new("bo")})
		task, err := c.Task(second)
		require.NoError(t, err)
		assert.Equal(t, ignoresCase, task.WaitsFor != nil)
		assert.Equal(t, ignoresCase, team.IsRefused(claim(t, c.As("bo"), c.Add("third", team.Edit{Files: list("Src/Main.go")}))))

		require.NoError(t, complete(t, c.As("ana"), first))
		assert.Equal(t, ignoresCase, strings.Contains(strings.Join(c.Unread("bo"), "\n"), "Your task 2 is ready now"))

		_, err = c.User().AddTask(t.Context(), team.Edit{Subject: new("fourth"), Files: list(dir + "/Project/a.md")})
		assert.Equal(t, ignoresCase, err == nil, "a file named by way of the project's folder: %v", err)
	})
}

func TestATeamIsFoundFromItsFolderInAnySpelling(t *testing.T) {
	t.Parallel()
	testkit.OnBothDisks(t, func(t *testing.T, dir string, ignoresCase bool) {
		c := teamtest.At(t, team.Team{Root: t.TempDir(), Name: "shop"}, projectIn(t, dir))
		require.NoError(t, os.MkdirAll(dir+"/Project/Src", 0o700))

		for _, typed := range []string{"/Project", "/Project/Src"} {
			found, _ := team.Find(c.Root, dir+typed, false)
			assert.Equal(t, ignoresCase, found == c.Team, typed)
			found, _ = team.Latest(c.Root, dir+typed)
			assert.Equal(t, ignoresCase, found == c.Team, typed)
		}
	})
}

func TestANameInAnotherCaseTakesOverNoTeam(t *testing.T) {
	t.Parallel()
	testkit.OnBothDisks(t, func(t *testing.T, root string, ignoresCase bool) {
		c := teamtest.Of(t, team.Team{Root: root, Name: "shop"}, t.TempDir())
		require.NoError(t, c.Create(t.Context(), team.Meta{SessionID: "first", Dir: c.Dir}))
		require.NoError(t, c.End(t.Context()))

		found, err := team.Named(root, "Shop")
		require.NoError(t, err)
		assert.Equal(t, c.Team, found)

		other := team.Team{Root: root, Name: "Shop"}
		for _, err := range []error{other.CheckFree(), other.Create(t.Context(), team.Meta{SessionID: "second"})} {
			if ignoresCase {
				assertRefused(t, err, "would take the files of team shop")
			} else {
				assert.NoError(t, err)
			}
		}
		meta, err := c.Meta()
		require.NoError(t, err)
		assert.Equal(t, "first", meta.SessionID)
	})
}

func TestAGuestsInboxIsKnownByAnyNameThatReachesIt(t *testing.T) {
	t.Parallel()
	testkit.OnBothDisks(t, func(t *testing.T, root string, ignoresCase bool) {
		c := teamtest.At(t, team.Team{Root: root, Name: "shop"}, t.TempDir())
		c.Write("teams/shop/config.json", `{"name": "shop", "members": [{"name": "bo"}]}`)

		for name, want := range map[string]bool{"bo": true, "Bo": ignoresCase, "bob": false, team.Lead: false} {
			_, found := c.GuestWithInbox(name)
			assert.Equal(t, want, found, name)
		}
	})
}

func TestAWorktreeIsNotForgottenForANameInAnotherCase(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	c := teamtest.At(t, team.Team{Root: testkit.DirIgnoringCase(t), Name: "shop"}, t.TempDir())
	runIn(t, c.Dir, "git init -q -b main; git commit -q --allow-empty -m start")
	ana, plan := team.Member{Name: "ana"}, team.WorktreePlan{Dir: c.Dir}
	_, err := c.PrepareWorktree(t.Context(), &ana, plan)
	require.NoError(t, err)
	runIn(t, ana.Dir, "echo work >work; git add work; git commit -q -m work")
	require.NoError(t, os.RemoveAll(ana.Dir))
	runIn(t, c.Dir, "git worktree prune; git pack-refs --all")

	_, err = c.PrepareWorktree(t.Context(), &team.Member{Name: "Ana"}, plan)

	assertRefused(t, err, "kept the worktree of ana")
}
