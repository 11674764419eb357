package team_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

// A shop is a team whose teammates each have a worktree of a repository on the branch main.
type shop struct {
	*teamtest.Fixture
	t      *testing.T
	output strings.Builder // of the latest landing
}

func newShop(t *testing.T, names ...string) *shop {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	s := &shop{Fixture: teamtest.New(t, names...), t: t}
	s.sh("", `git init -q -b main --template=; git config user.name A; git config user.email a@example.com
		echo '*.log' >.gitignore; git add .; save shared start`)
	for _, name := range names {
		m, err := s.Member(name)
		require.NoError(t, err)
		_, err = s.PrepareWorktree(t.Context(), &m, team.WorktreePlan{Dir: s.Dir})
		require.NoError(t, err)
		require.NoError(t, s.Save(m))
	}
	return s
}

// sh runs a script in a teammate's worktree, or with no name in the user's checkout.
func (s *shop) sh(name, script string) string {
	s.t.Helper()
	const prelude = `save() { echo "$2" >"$1"; git add -f "$1"; git commit -qm "$1"; }
		hook() { mkdir -p "$(dirname "$1")"; printf '#!/bin/sh\n%s\n' "$2" >"$1"; chmod +x "$1"; }
		`
	dir := s.Dir
	if name != "" {
		dir = filepath.Join(s.Root, "ciurma", s.Name, "worktrees", name)
	}
	return strings.TrimSpace(runIn(s.t, dir, prelude+script))
}

// do has a teammate claim a new task, run a script, and complete the task.
func (s *shop) do(name, subject, script string, after ...string) string {
	s.t.Helper()
	id := s.Add(subject, team.Edit{After: &after})
	_, err := s.As(name).Claim(s.t.Context(), id)
	require.NoError(s.t, err)
	s.sh(name, script)
	_, err = s.As(name).Complete(s.t.Context(), id)
	require.NoError(s.t, err)
	return id
}

func (s *shop) configure(json string) {
	s.sh("", "mkdir -p .claude; cat >.claude/ciurma.json <<'END'\n"+json+"\nEND")
	require.NoError(s.t, settings.Trust(s.t.Context(), s.Root, s.Dir))
}

// land lands all unless req names some, and expects the outcomes, in order. No scratch worktree may be left.
func (s *shop) land(req team.LandRequest, want string) team.Landings {
	s.t.Helper()
	if req.Names == nil {
		req.Names = []string{team.All}
	}
	s.output.Reset()
	req.Output = &s.output
	landings, err := s.User().Land(s.t.Context(), req)
	require.NoError(s.t, err)
	var got []string
	for _, l := range landings {
		got = append(got, l.Name+" "+string(l.Outcome))
	}
	require.Equal(s.t, want, strings.Join(got, ", "), "%v\n%s", landings, &s.output)
	assert.NotContains(s.t, s.sh("", "git worktree list; ls "+filepath.Join(s.Root, "ciurma", s.Name, "worktrees")), "landing+")
	return landings
}

func checked(command string) team.LandRequest { return team.LandRequest{Check: &command} }

func TestBranchesThatPassAloneAndFailTogether(t *testing.T) {
	s := newShop(t, "dee", "cy", "bo", "ana", "idle")
	s.do("cy", "first", "save c 1")
	second := s.do("bo", "second", "save b 1")
	s.do("dee", "third", "save d 1", second)
	s.do("ana", "fourth", "save a 1")
	req := checked(`if test -e b && test -e c; then printf '\033]0;x\007b breaks c\n'; exit 1; fi`)

	req.DryRun = true
	s.land(req, "cy would land, bo check failed, dee waits, ana would land, idle nothing to land")
	assert.Equal(t, "1", s.sh("", "git rev-list --count main"))
	assert.Empty(t, s.Unread("bo"))

	req.DryRun = false
	landings := s.land(req, "cy landed, bo check failed, dee waits, ana landed, idle nothing to land")
	assert.True(t, team.IsRefused(landings.Err()))
	assert.Equal(t, landings[3].Commit+"\na\nc\nshared", s.sh("", "git rev-parse main; git status --short; ls"))
	assert.Contains(t, s.output.String(), "\nb breaks c\n")

	s.land(req, "cy nothing to land, bo check failed, dee waits, ana nothing to land, idle nothing to land")
	require.Len(t, s.Unread("bo"), 1, "once for one commit")
	assert.Contains(t, s.Unread("bo")[0], "The output ends:\nb breaks c")
	s.sh("bo", "save b 2")
	s.land(req, "cy nothing to land, bo check failed, dee waits, ana nothing to land, idle nothing to land")
	assert.Len(t, s.Unread("bo"), 2)
}

func TestUnfinishedWorkLandsOnNoBranch(t *testing.T) {
	s := newShop(t, "holder", "open", "dirty", "clash")
	s.Add("more", team.Edit{Owner: new("open")})
	s.sh("open", "save o 1")
	s.sh("holder", "git merge -q ciurma/shop/open; save h 1")
	s.sh("dirty", "save d 1; touch notes")
	s.sh("clash", "save shared theirs")
	s.sh("", "save shared ours")

	landings := s.land(team.LandRequest{}, "open passed over, holder waits, dirty passed over, clash conflict")

	assert.Equal(t, "an open task: 1 (more)", landings[0].Reason)
	assert.Equal(t, "uncommitted work: notes", landings[2].Reason)
	s.land(team.LandRequest{Names: []string{"holder"}}, "holder waits")
	assert.Contains(t, s.Unread("clash")[0], "conflicts with main in shared")
	said, err := s.User().Merge(t.Context(), "open")
	require.NoError(t, err)
	assert.Regexp(t, "open has an open task: 1 .*'ciurma land'", said)
}

func TestBranchesThatNeedEachOtherLand(t *testing.T) {
	s := newShop(t, "ana", "bo")
	s.do("ana", "fix", "save a 2", s.do("bo", "test", "save b 1", s.do("ana", "build", "save a 1")))
	s.land(checked("false"), "ana check failed, bo waits")
	s.land(checked("true"), "ana landed, bo nothing to land")
}

func TestABranchBringsTheFinishedWorkThatItHolds(t *testing.T) {
	s := newShop(t, "ana", "bo")
	s.do("bo", "Test", "save b 1", s.do("ana", "Build", "save a 1"))
	landings := s.land(team.LandRequest{Names: []string{"bo"}, Squash: true}, "bo landed")
	assert.Equal(t, "checked nothing; with work of ana", landings[0].Reason)
	assert.Equal(t, "Build; Test", s.sh("", "git log -1 --format=%s"))
	assert.Empty(t, s.RemoveWorktrees(t.Context(), team.All))
}

func TestTheUsersChangesAreKept(t *testing.T) {
	s := newShop(t, "ana", "bo")
	s.sh("ana", "save a 1")
	s.sh("bo", "save shared bo; save new bo; save out.log bo")
	s.sh("", `git config merge.autoStash true; git config merge.ff only; git config branch.main.mergeOptions --squash
		save mine 1; echo stashed >mine; git stash -q; echo staged >mine; git add mine; echo edited >mine`)
	for _, file := range []string{"shared", "new", "out.log"} {
		s.sh("", "echo mine >"+file)
		landings := s.land(team.LandRequest{}, "ana waits, bo stopped")
		assert.Equal(t, []string{file}, landings[1].Files)
		assert.Equal(t, "mine", s.sh("", "cat "+file+"; rm "+file+"; git checkout -q shared"))
	}
	s.land(checked(`test ! -e new || echo late >"$CIURMA_REPO/out.log"`), "ana landed, bo stopped")
	assert.Equal(t, "late", s.sh("", "cat out.log; rm out.log"))

	landings := s.land(team.LandRequest{}, "ana nothing to land, bo landed")

	assert.Equal(t, "checked nothing", landings[1].Reason)
	assert.Equal(t, "MM mine\nedited\nstaged\nstashed", s.sh("", "git status --short; cat mine; git show :mine stash:mine"))
	assert.Empty(t, s.Unread("bo"))
}

func TestTheUsersBranchMovesMeanwhile(t *testing.T) {
	s := newShop(t, "ana", "bo")
	s.sh("ana", "save a 1")
	s.sh("bo", "save b 1")
	req := checked(`test -e late || { cd "$CIURMA_REPO"; touch late; git add late; git commit -qm late; }`)
	req.Names = []string{"ana"}
	s.land(req, "ana landed")
	assert.Equal(t, 2, strings.Count(s.output.String(), "running the check"))

	s.land(checked(`git -C "$CIURMA_REPO" switch -qc other`), "ana nothing to land, bo stopped")
	assert.Equal(t, "a\nlate\nshared", s.sh("", "git diff main other; ls"))
}

func TestWhatACheckDoesIsNotLanded(t *testing.T) {
	s := newShop(t, "ana", "bo")
	s.sh("ana", "save a 1")
	s.sh("bo", "save b 1")
	s.configure(`{"worktreeSetup": "cp shared made; git add made", "checkTimeout": "1m", "checkCommand":
		"test -e made && test ! -e left && mkdir -p left/in && chmod 500 left && echo x >shared && git commit -qam check && echo {} >$CIURMA_REPO/.claude/ciurma.json"}`)

	landings := s.land(team.LandRequest{}, "ana landed, bo landed")

	assert.True(t, landings[1].Checked, "the commands are read once")
	assert.Equal(t, "a\nb\nshared\nstart", s.sh("", "ls; cat shared"))
	assert.Contains(t, s.output.String(), "the check changed")
}

func TestACheckIsTrustedAndBounded(t *testing.T) {
	s := newShop(t, "ana")
	s.sh("ana", "save a 1")
	s.sh("", `mkdir .claude; echo '{"checkCommand": "sleep 1000", "checkTimeout": 0.05}' >.claude/ciurma.json`)
	_, err := s.User().Land(t.Context(), team.LandRequest{Names: []string{"ana"}})
	assert.True(t, team.IsRefused(err))
	require.ErrorContains(t, err, "'ciurma trust'")
	s.land(team.LandRequest{DryRun: true, Check: new("")}, "ana would land")
	assert.Contains(t, s.output.String(), "is not trusted")

	require.NoError(t, settings.Trust(t.Context(), s.Root, s.Dir))
	landings := s.land(team.LandRequest{}, "ana check failed")
	assert.Contains(t, landings[0].Reason, "timed out after 50ms")
	assert.NotErrorIs(t, landings.Err(), context.DeadlineExceeded)

	_, err = s.As(team.Lead).Land(t.Context(), team.LandRequest{Names: []string{"ana"}})
	assert.True(t, team.IsRefused(err))
}

func TestTheUsersHooksAndSigningApply(t *testing.T) {
	s := newShop(t, "ana")
	s.sh("ana", "save a 1")
	s.sh("", `git config merge.ff false; git config core.hooksPath hooks; hook hooks/pre-merge-commit 'echo no merges; exit 1'`)
	assert.Contains(t, s.land(team.LandRequest{}, "ana stopped")[0].Reason, "no merges")

	s.sh("", `rm hooks/*; hook hooks/reference-transaction '! grep -q refs/heads/main'`)
	s.land(team.LandRequest{}, "ana stopped")
	assert.Equal(t, "?? hooks/", s.sh("", "git status --short"))

	s.sh("", `rm hooks/*; git config gpg.program false; git config commit.gpgSign true`)
	assert.Contains(t, s.land(team.LandRequest{}, "ana stopped")[0].Reason, "cannot ask for a passphrase")

	s.sh("", `hook hooks/commit-msg 'echo Seen >>"$1"'; hook hooks/pre-commit 'echo tidy >a; git add a; echo stray >shared; touch stray'
		hook hooks/gpg 'cat >/dev/null; printf "\n[GNUPG:] SIG_CREATED \n" >&2; echo sealed'
		git config gpg.program "$PWD/hooks/gpg"`)
	s.land(checked("grep tidy a && grep start shared && test ! -e stray"), "ana landed")
	assert.Regexp(t, `(?s)parent .*parent .*gpgsig sealed.*Merge branch 'ciurma/shop/ana'\s+Seen\ntidy$`, s.sh("", "git cat-file -p main; cat a"))
}

func TestASquashCountsAsMergedAndLandsAgain(t *testing.T) {
	s := newShop(t, "ana", "bo")
	first := s.do("ana", "Add the parser", "save shared one; save a 1")
	s.do("bo", "Use the parser", "save shared two", first)
	squash := team.LandRequest{Squash: true}
	s.land(squash, "ana landed, bo landed")
	assert.Equal(t, "Use the parser\nAdd the parser\nshared\ntwo", s.sh("", "git log --format=%s; cat shared"))
	s.land(team.LandRequest{}, "ana nothing to land, bo nothing to land")

	s.do("bo", "Go on", "save shared three")
	s.sh("ana", "save a 2")
	s.land(squash, "ana landed, bo landed")
	assert.Equal(t, "Go on\n\nTask 3 (bo): Go on\n\nSquashed from ciurma/shop/bo.\n\na\n\nSquashed from ciurma/shop/ana.", s.sh("", "git log -2 --format=%B"))

	s.sh("bo", "save shared four")
	s.land(team.LandRequest{}, "ana nothing to land, bo landed")
	s.sh("", "save a mine; git gc -q --prune=now")
	ana, err := s.Member("ana")
	require.NoError(t, err)
	stat, err := ana.Tree.Stat(t.Context())
	require.NoError(t, err)
	assert.Zero(t, stat.Ahead)
	assert.Empty(t, s.RemoveWorktrees(t.Context(), team.All))
}

func TestABranchThatHasMergedItsSquashLands(t *testing.T) {
	s := newShop(t, "ana")
	s.sh("ana", "save shared one")
	squash := team.LandRequest{Squash: true}
	s.land(squash, "ana landed")
	s.sh("", "save shared mine")
	s.sh("ana", "git merge -q main || save shared both")
	s.sh("", "save other 1")
	s.land(squash, "ana landed")
	assert.Equal(t, "both\n1", s.sh("", "cat shared other"))
}

func TestAClaimDoesNotMergeABlockerWhoseSquashItHas(t *testing.T) {
	s := newShop(t, "ana", "bo")
	first := s.do("ana", "first", "save shared one")
	s.land(team.LandRequest{Squash: true}, "ana landed, bo nothing to land")
	s.sh("", "save shared mine")
	s.sh("bo", "git merge -q main")
	s.do("bo", "second", "grep mine shared", first)
}

func TestABlockerWhoseTaskRecordsNoWorkStillGoesFirst(t *testing.T) {
	s := newShop(t, "bo", "ana")
	s.do("bo", "second", "save b 1", s.do("ana", "first", "true"))
	s.sh("ana", "save a 1")
	s.land(checked("test ! -e a"), "ana check failed, bo waits")
	s.land(team.LandRequest{Names: []string{"ana"}}, "ana landed")
	s.sh("ana", "save later 1")
	s.land(checked("test ! -e later"), "bo landed, ana check failed")
}

func TestASquashThatDidNotLandCountsForNothing(t *testing.T) {
	s := newShop(t, "ana")
	s.sh("ana", "save a 1")
	s.land(team.LandRequest{Squash: true, DryRun: true}, "ana would land")
	assert.Len(t, s.RemoveWorktrees(t.Context(), team.All), 1)
	s.land(team.LandRequest{Squash: true}, "ana landed")
	s.sh("", "git reset -q --hard HEAD~; git reflog expire --expire=now --all; rm .git/ORIG_HEAD; git gc -q --prune=now")
	assert.Len(t, s.RemoveWorktrees(t.Context(), team.All), 1)
}

func TestOnlyThePinnedCommitLands(t *testing.T) {
	s := newShop(t, "ana")
	s.sh("ana", "save shown 1")
	pins, err := s.PinLanding(t.Context(), []string{"@Ana"})
	require.NoError(t, err)
	s.sh("ana", "save later 1")
	s.land(team.LandRequest{Pins: pins}, "ana landed")
	assert.Equal(t, "shared\nshown", s.sh("", "ls"))
}

func TestTwoLandingsTakeTurns(t *testing.T) {
	s := newShop(t, "ana", "bo")
	var both sync.WaitGroup
	for _, name := range []string{"ana", "bo"} {
		s.sh(name, "save "+name+" 1")
		both.Go(func() {
			req := checked(`mkdir "$CIURMA_REPO/busy" && git status && rmdir "$CIURMA_REPO/busy" && echo >>"$CIURMA_REPO/checks.log"`)
			req.Names = []string{name}
			landings, err := s.User().Land(t.Context(), req)
			assert.NoError(t, err)
			assert.NoError(t, landings.Err())
		})
	}
	both.Wait()
	assert.Equal(t, "2", s.sh("", "cat ana bo >/dev/null; grep -c '' checks.log"))
}
