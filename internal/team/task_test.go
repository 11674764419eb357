package team_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/prose"
	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/tasks"
)

func list(items ...string) *[]string { return &items }

func claim(t *testing.T, a team.Actor, id string) error {
	t.Helper()
	_, err := a.Claim(t.Context(), id)
	return err
}

func complete(t *testing.T, a team.Actor, id string) error {
	t.Helper()
	_, err := a.Complete(t.Context(), id)
	return err
}

func TestRacingClaimsHaveOneWinnerWhomTheLosersAreTold(t *testing.T) {
	t.Parallel()
	names := strings.Fields("a b c d e f g h")
	c := teamtest.New(t, names...)
	id := c.Add("the one", team.Edit{})
	outcomes := make([]error, len(names))
	var racing sync.WaitGroup
	for i, name := range names {
		actor := c.As(name)
		racing.Go(func() { outcomes[i] = claim(t, actor, id) })
	}
	racing.Wait()
	_, winner := c.StatusAndOwner(id)
	require.NoError(t, outcomes[slices.Index(names, winner)])
	for i, name := range names {
		if name != winner {
			assertRefused(t, outcomes[i], "already claimed by "+winner)
		}
	}
}

func TestRacingClaimsOfTheNextTaskEachGetTheirOwn(t *testing.T) {
	t.Parallel()
	names := strings.Fields("a b c d")
	c := teamtest.New(t, names...)
	for _, name := range names {
		c.Add("one for "+name, team.Edit{})
	}
	var racing sync.WaitGroup
	for _, name := range names {
		actor := c.As(name)
		racing.Go(func() { assert.NoError(t, claim(t, actor, "")) })
	}
	racing.Wait()
	var owners []string
	for i := range names {
		_, owner := c.StatusAndOwner(fmt.Sprint(i + 1))
		owners = append(owners, owner)
	}
	assert.ElementsMatch(t, names, owners)
	assert.ErrorIs(t, claim(t, c.As("a"), ""), team.ErrNothingToClaim)
}

func TestATaskChangeThatIsRefusedWritesNothing(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana", "bo", "gone")
	worker := c.AddMember("w", team.Worker)
	c.StopMember("gone")
	c.Add("build", team.Edit{Run: new("make")})
	c.Add("write", team.Edit{After: list("1"), Owner: new("ana")})
	c.Add("free", team.Edit{})
	person, ana, bo := c.User(), c.As("ana"), c.As("bo")
	add := func(a team.Actor, e team.Edit) error {
		e.Subject = new("new")
		_, err := a.AddTask(t.Context(), e)
		return err
	}
	edit := func(a team.Actor, id string, e team.Edit) error { return a.EditTask(t.Context(), id, e) }
	before := c.Files()

	assertRefused(t, edit(person, "1", team.Edit{After: list("2"), Run: new("make other")}), "cycle")
	assertRefused(t, edit(person, "1", team.Edit{After: list("1")}), "itself")
	assertRefused(t, edit(person, "1", team.Edit{Owner: new("ana")}), "is for a worker")
	assertRefused(t, edit(person, "9", team.Edit{Run: new("make")}), "task 9 not found")
	assertRefused(t, edit(person, "../1", team.Edit{Run: new("make")}), "an id is a number")
	assertRefused(t, edit(ana, "1", team.Edit{Run: new("rm -rf .")}), "only the user")
	assertRefused(t, edit(bo, "2", team.Edit{Owner: new("bo")}), "belongs to ana")
	assertRefused(t, add(person, team.Edit{After: list("9")}), "task 9 not found")
	assertRefused(t, add(person, team.Edit{After: list("9"), Run: new("make")}), "task 9 not found")
	assertRefused(t, add(person, team.Edit{Owner: new("anna")}), `no member is named "anna"`)
	assertRefused(t, add(person, team.Edit{Owner: new("gone")}), "gone has stopped")
	assertRefused(t, add(person, team.Edit{Description: new(strings.Repeat("x", 1<<20))}), "1 MiB")
	assertRefused(t, add(c.As(team.Lead), team.Edit{Run: new("make")}), "only the user")
	assertRefused(t, claim(t, ana, "2"), "blocked by 1")
	assertRefused(t, claim(t, ana, "1"), "is for a worker")
	assertRefused(t, claim(t, worker, "3"), "takes only tasks with a command")
	assertRefused(t, complete(t, ana, "2"), "blocked by 1")
	assertRefused(t, complete(t, c.As(team.Lead), "1"), "only a worker or the user")
	assertRefused(t, bo.Release(t.Context(), "2"), "belongs to ana")
	assertRefused(t, bo.RemoveTask(t.Context(), "3"), "only the lead or the user")
	assert.Equal(t, before, c.Files())
}

func TestNobodyIsToldOfTheirOwnAct(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana")
	ana := c.As("ana")
	first, err := ana.AddTask(t.Context(), team.Edit{Subject: new("first"), Owner: new("ana")})
	require.NoError(t, err)
	_, err = ana.AddTask(t.Context(), team.Edit{Subject: new("second"), Owner: new("ana"), After: list(first.ID)})
	require.NoError(t, err)
	require.NoError(t, claim(t, ana, first.ID))
	ready, err := ana.Complete(t.Context(), first.ID)
	require.NoError(t, err)
	assert.Equal(t, "ready now: 2 (second)", prose.ReadyTasks(slices.Collect(ready)))
	assert.Empty(t, c.Unread("ana"))
}

func TestAnAssignmentIsDroppedOnceItIsNoLongerTrue(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana", "bo")
	for range 4 {
		c.Add("job", team.Edit{Owner: new("ana")})
	}
	require.Len(t, c.Unread("ana"), 4)
	require.NoError(t, complete(t, c.User(), "1"))
	require.NoError(t, c.User().RemoveTask(t.Context(), "2"))
	require.NoError(t, c.User().Release(t.Context(), "3"))
	require.NoError(t, c.User().EditTask(t.Context(), "4", team.Edit{Owner: new("bo")}))
	assert.Empty(t, c.Unread("ana"))
	assert.Len(t, c.Unread("bo"), 1)
}

func TestAnOwnerIsWokenOnlyOnceItsTaskCanStart(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana")
	c.Add("schema", team.Edit{})
	c.Add("fixtures", team.Edit{})
	c.Add("api", team.Edit{After: list("1", "2"), Owner: new("ana")})
	free := func() bool {
		v, err := c.View()
		require.NoError(t, err)
		return v.Member("ana").Free()
	}
	assert.Contains(t, c.Unread("ana")[0], "It cannot start yet (blocked by 1, 2)")
	require.NoError(t, complete(t, c.User(), "1"))
	assert.True(t, free())
	require.NoError(t, complete(t, c.User(), "2"))
	assert.False(t, free())
	assert.Equal(t, []string{"system: Your task 3 is ready now: api\nClaim it with task_claim and do it."}, c.Unread("ana"))
}

func TestADamagedTaskHidesNoOtherAndFreesNoDependent(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana")
	c.Add("schema", team.Edit{})
	c.Add("api", team.Edit{After: list("1"), Owner: new("ana")})
	c.Write("tasks/shop/1.json", `{"id": "1", "status": "comp`)

	status, err := c.Status(t.Context())
	require.NoError(t, err)
	assert.Equal(t, team.Progress{Total: 2}, status.Tasks)
	require.Len(t, status.Problems, 1)
	assert.Contains(t, status.Problems[0], "1.json")
	assertRefused(t, claim(t, c.As("ana"), "2"), "blocked by 1")
	assert.ErrorContains(t, c.AwaitTasks(t.Context(), "", func(team.Progress) {}), "1.json")

	require.NoError(t, c.User().RemoveTask(t.Context(), "1"))
	assert.Contains(t, c.Unread("ana")[0], "Your task 2 is ready now")
	assert.Equal(t, "3", c.Add("next", team.Edit{}))
}

func TestAnEndedTeamsTasksCarryOverUnowned(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana")
	require.NoError(t, claim(t, c.As("ana"), c.Add("schema", team.Edit{})))
	mustSend(t, c.User(), "ana", "for the old team")
	assertRefused(t, c.CheckFree(), "already running")
	require.NoError(t, c.End(t.Context()))
	_, err := c.User().AddTask(t.Context(), team.Edit{Subject: new("late")})
	assertRefused(t, err, "has ended")

	require.NoError(t, c.Create(t.Context(), team.Meta{SessionID: "another", Dir: c.Dir}))
	status, owner := c.StatusAndOwner("1")
	assert.Equal(t, tasks.Pending, status)
	assert.Empty(t, owner)
	c.AddMember("ana", team.Model)
	assert.Empty(t, c.Unread("ana"))
	assert.Equal(t, "2", c.Add("api", team.Edit{}))
}

func TestTasksThatShareFilesTakeTurns(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana", "bo")
	c.Add("all of src", team.Edit{Files: list("src/**")})
	c.Add("the parser", team.Edit{Files: list("./docs/../src/parse*.go"), Owner: new("bo")})
	c.Add("the docs", team.Edit{Files: list("docs/*.md")})
	require.NoError(t, claim(t, c.As("ana"), "1"))

	assertRefused(t, claim(t, c.As("bo"), "2"), "task 2 waits for ana, whose task 1 has its files")
	next, err := c.As("bo").Claim(t.Context(), "")
	require.NoError(t, err)
	assert.Equal(t, "3", next.ID)
	assertRefused(t, c.As("bo").EditTask(t.Context(), "3", team.Edit{Files: list("**")}), "waits for ana")

	require.NoError(t, complete(t, c.As("ana"), "1"))
	assert.Contains(t, c.Unread("bo")[0], "Your task 2 is ready now")
	assert.NoError(t, claim(t, c.As("bo"), "2"))
}

func TestAFileIsItsOwnersByAnyPathUntilTheClaimEnds(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana", "bo")
	require.NoError(t, os.Mkdir(filepath.Join(c.Dir, "src"), 0o700))
	require.NoError(t, os.Symlink("src", filepath.Join(c.Dir, "alias")))
	require.NoError(t, claim(t, c.As("ana"), c.Add("parser", team.Edit{Files: list("src/**")})))

	for _, path := range []string{"/src/new.go", "/docs/../src/deep/new.go", "/alias/new.go"} {
		assertRefused(t, c.As("bo").MayEdit(c.Dir+path), "belongs to ana while task 1 is in progress")
		assert.NoError(t, c.As("ana").MayEdit(c.Dir+path))
	}
	assert.NoError(t, c.As("bo").MayEdit(c.Dir+"/README.md"))
	require.NoError(t, c.As("ana").Release(t.Context(), "1"))
	assert.NoError(t, c.As("bo").MayEdit(c.Dir+"/src/new.go"))
}
