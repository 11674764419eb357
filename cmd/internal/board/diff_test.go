package board

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/cmd/internal/preview"
	"ciurma/internal/effect"
	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/internal/worktree"
	"ciurma/supervisor"
)

const cartPatch = `diff --git a/cart.go b/cart.go
--- a/cart.go
+++ b/cart.go
@@ -1,2 +1,2 @@
 package cart
-var tax = 1
+var tax = 2
@@ -20 +20,2 @@
 }
+// done
diff --git a/logo.png b/logo.png
Binary files a/logo.png and b/logo.png differ
`

// A reviewRig is a board with ana's diff open, whose reviews go nowhere.
type reviewRig struct {
	*rig
	patch   string
	reviews [][]team.Comment
}

func newReviewRig(t *testing.T, patch string) *reviewRig {
	r := &reviewRig{rig: newRig(t, member("ana", team.Stopped)), patch: patch}
	r.readWork = func(context.Context, team.Team, string, bool) (work, error) {
		changes, err := preview.ReadChanges(preview.Patch{Text: r.patch})
		return work{Changes: changes}, err
	}
	r.sendReview = func(_ team.Actor, _ context.Context, _ string, _ worktree.Diff, comments []team.Comment) (team.Receipt, error) {
		if r.refusal == nil {
			r.reviews = append(r.reviews, comments)
		}
		return team.Receipt{}, r.refusal
	}
	r.pressKeys("up", "d")
	return r
}

func (r *reviewRig) comment(text string) {
	r.pressKeys("c")
	r.send(tea.PasteMsg{Content: text})
	r.pressKeys("enter")
}

func TestADiffIsReadByFileAndHunk(t *testing.T) {
	r := newReviewRig(t, cartPatch)
	assert.Regexp(t, `2 files, \+2 -1\n.*\n▶ cart.go  \(\+2 -1\)\n  logo.png  \(binary`, r.text())
	r.pressKeys("n", "n")
	assert.Regexp(t, `(?s)file 1/2, hunk 2/2: cart.go.*▶ @@ -20`, r.text())
	r.pressKeys("p")
	assert.Contains(t, r.text(), "▶ @@ -1,2")
	r.send(tea.KeyPressMsg{Code: tea.KeyTab})
	assert.Contains(t, r.text(), "▶ ■ logo.png")
	r.pressKeys("f", "up", "enter")
	assert.Contains(t, r.text(), "▶ ■ cart.go")
	r.click(t, "// done")
	assert.Contains(t, r.text(), "▶ 21 + // done")
	r.pressKeys("esc")
	assert.Contains(t, r.text(), "Members")
}

func TestCommentsAreCollectedChangedDroppedAndSentAsOne(t *testing.T) {
	r := newReviewRig(t, cartPatch)
	r.click(t, "tax = 1")
	r.comment("why")
	r.comment(" not?")
	r.click(t, "// done")
	r.comment("noise")
	r.click(t, "■ logo.png")
	r.comment("too large")
	assert.Regexp(t, `(?s)3 comments to send.*tax = 1\n  ┃ why not\?\n`, r.text())
	r.pressKeys("C", "C", "C", "x", "x")
	assert.Contains(t, r.text(), "▶ ┃ noise", "dropping asks first")
	r.pressKeys("x", "enter", "s")
	assert.Empty(t, r.reviews, "so does sending")
	r.pressKeys("enter")

	assert.Equal(t, [][]team.Comment{{
		{File: "cart.go", Line: 2, Removed: true, Hunk: "@@ -1,2 +1,2 @@\n package cart\n-var tax = 1\n+var tax = 2", Text: "why not?"},
		{File: "logo.png", Text: "too large"},
	}}, r.reviews)
	assert.NotContains(t, r.text(), "┃")
	r.pressKeys("s")
	assert.Contains(t, r.text(), "no comment to send")
}

func TestNoCommentIsLost(t *testing.T) {
	typing := func(t *testing.T) *reviewRig {
		r := newReviewRig(t, cartPatch)
		r.click(t, "tax = 2")
		r.pressKeys("c", "h", "m")
		return r
	}
	assertKept := func(t *testing.T, r *reviewRig) {
		t.Helper()
		next := newReviewRig(t, r.patch)
		next.actor = r.actor
		next.pressKeys("esc", "d")
		assert.Contains(t, next.text(), "┃ hm")
	}
	t.Run("to Esc", func(t *testing.T) {
		r := typing(t)
		r.pressKeys("esc")
		assert.NotContains(t, r.text(), "┃")
		r.pressKeys("u", "enter")
		assertKept(t, r)
	})
	t.Run("to the key that closes the popup", func(t *testing.T) {
		r := typing(t)
		r.overlayKey = "ctrl+]"
		r.pressKeys("ctrl+]")
		assert.True(t, r.closed)
		assertKept(t, r)
	})
	t.Run("to a send that fails", func(t *testing.T) {
		r := typing(t)
		r.refusal = errors.New("the inbox is full")
		r.pressKeys("enter", "s", "enter")
		assert.Contains(t, r.text(), "the comments are kept: the inbox is full")
		assertKept(t, r)
	})
	t.Run("to a disk that fails", func(t *testing.T) {
		r := typing(t)
		inTheWay := filepath.Join(r.actor.Team.Root, "ciurma")
		require.NoError(t, os.WriteFile(inTheWay, nil, 0o600))
		r.pressKeys("enter")
		assert.Regexp(t, `(?s)Not saved.*> hm`, r.text())
		require.NoError(t, os.Remove(inTheWay))
		r.pressKeys("enter")
		assertKept(t, r)
	})
	t.Run("to a change of its line", func(t *testing.T) {
		r := typing(t)
		r.patch = strings.Replace(cartPatch, "tax = 2", "tax = 3", 1)
		r.pressKeys("enter", "r")
		r.send(tea.KeyPressMsg{Code: tea.KeyHome})
		assert.Contains(t, r.text(), "┃ cart.go:2: var tax = 2\n  ┃ hm\n")
		r.pressKeys("s", "enter")
		require.Len(t, r.reviews, 1)
		assert.Contains(t, r.reviews[0][0].Hunk, "tax = 2")
	})
	t.Run("to a send that is under way", func(t *testing.T) {
		r := typing(t)
		r.pressKeys("backspace", "enter")
		sending := r.sendComments(r.diff)
		r.comment("m")
		r.send(sending())
		assertKept(t, r)
	})
}

func TestALargeAndHostileDiffFitsAnyScreen(t *testing.T) {
	var patch strings.Builder
	patch.WriteString("diff --git \"a/\\033[2J\" \"b/\\033[2J\"\n@@ -0,0 +1,50001 @@\n")
	for i := range 50_000 {
		fmt.Fprintf(&patch, "+line %d \x1b]52;c;eA==\a\u202e世界\r\n", i+1)
	}
	patch.WriteString("+" + strings.Repeat("x", 5000) + "END\n")
	r := newReviewRig(t, patch.String())
	r.palette = palette{monochrome: true}
	r.pressKeys("end")
	r.comment("\x1b[2Jhm")
	r.pressKeys("end")
	assert.Regexp(t, `END\n▶ ┃ ␛\[2Jhm\n`, r.text())
	assert.Less(t, len(r.diff.rows), 100, "only what is passed is laid out")

	for _, size := range []tea.WindowSizeMsg{{Width: 1, Height: 1}, {Width: 12, Height: 4}, {Width: 40, Height: 10}, {Width: 200, Height: 60}} {
		r.send(size)
		for _, code := range []rune{tea.KeyHome, tea.KeyPgDown, tea.KeyEnd, tea.KeyPgUp} {
			r.send(tea.KeyPressMsg{Code: code})
			screen := r.View().Content
			assert.NotRegexp(t, "\x1b[^[]|\x1b\\[\\d*J|[\a\r\u202e]", screen)
			assert.Len(t, strings.Split(screen, "\n"), size.Height)
			for line := range strings.SplitSeq(screen, "\n") {
				assert.LessOrEqual(t, ansi.StringWidth(line), size.Width)
			}
			assert.True(t, size.Height == 1 || strings.Contains(screen, "▶"), screen)
		}
	}
}

func TestNoKeyInADiffAnswersARequest(t *testing.T) {
	r := newReviewRig(t, cartPatch)
	r.selected = row{}
	r.send(waiting(permission("p1", "ana", "make")))
	r.pressKeys("y", "n")
	r.wait(time.Second)
	r.typeAtOnce("esc", "y")
	r.wait(time.Second)
	assert.Empty(t, r.verdicts)
}

// withWorktree returns a board on a real team, and a way to run a script in the worktree of its member ana.
func withWorktree(t *testing.T) (*rig, func(script string) string) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	c := teamtest.New(t, "ana")
	dir := c.Dir
	sh := func(script string) string {
		cmd := exec.CommandContext(t.Context(), "/bin/sh", "-ec", script)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_AUTHOR_NAME=A", "GIT_COMMITTER_NAME=A", "EMAIL=a@example.com"}
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, string(out))
		return strings.TrimSpace(string(out))
	}
	sh("git init -q -b main; git commit -q --allow-empty -m start")
	ana, err := c.Member("ana")
	require.NoError(t, err)
	_, err = c.PrepareWorktree(t.Context(), &ana, team.WorktreePlan{Dir: c.Dir})
	require.NoError(t, err)
	require.NoError(t, c.Save(ana))
	dir = ana.Dir

	r := newRig(t, team.Presence{Member: ana, State: team.Working})
	r.actor = c.User()
	return r, sh
}

func TestAfterAReviewOnlyWhatCameLaterCanBeShown(t *testing.T) {
	r, sh := withWorktree(t)
	sh("echo seen >old")
	r.pressKeys("up", "d", "v")
	assert.Contains(t, r.text(), "No review of this work")
	r.pressKeys("c", "?", "enter", "s", "enter", "v")
	assert.Contains(t, r.text(), "Nothing has changed since the last review.")

	sh("echo later >new")
	r.pressKeys("r")
	assert.Contains(t, r.text(), "+ later")
	assert.NotContains(t, r.text(), "+ seen")
	r.pressKeys("c", "?", "enter", "s", "enter", "r")
	assert.Contains(t, r.text(), "Nothing has changed since the last review.")
	r.pressKeys("v")
	assert.Regexp(t, `(?s)\+ later.*\+ seen`, r.text())
}

func TestARequestToLandHasItsDiffOneKeyAwayAndNoLastingAnswer(t *testing.T) {
	r, sh := withWorktree(t)
	commit := sh("echo asked >a; git add a; git commit -qm a; git rev-parse HEAD; echo later | tee a >b; git commit -qam later")
	e := effect.Effect{Land: []effect.Branch{{Member: "ana", Commit: commit}}}
	r.send(waiting(newRequest(supervisor.Approval{ID: "l1", Member: team.Lead, Kind: string(effect.Landing), Effect: &e}, "", r.actor)))
	r.pressKeys("enter", "t")
	assert.Nil(t, r.prompt)
	r.wait(time.Second)
	assert.Contains(t, r.text(), "d diff")
	r.pressKeys("d")
	assert.Regexp(t, `(?s)■ ana: a .*\+ asked`, r.text())
	assert.NotContains(t, r.text(), "later")
	r.pressKeys("y", "n")
	assert.Empty(t, r.verdicts)
	r.pressKeys("esc", "y")
	assert.Equal(t, []supervisor.Verdict{{ID: "l1", Allow: true}}, r.verdicts)
}
