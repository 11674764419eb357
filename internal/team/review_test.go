package team_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

// withWorktree returns a team whose member ana has a worktree with a new file.
func withWorktree(t *testing.T) *teamtest.Fixture {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	c := teamtest.New(t, "ana")
	runIn(t, c.Dir, "git init -q -b main; git commit -q --allow-empty -m start")
	ana, err := c.Member("ana")
	require.NoError(t, err)
	_, err = c.PrepareWorktree(t.Context(), &ana, team.WorktreePlan{Dir: c.Dir})
	require.NoError(t, err)
	require.NoError(t, c.Save(ana))
	runIn(t, ana.Dir, "echo new >new")
	return c
}

// review sends comments on ana's work, and reports whether that then counts as reviewed.
func review(t *testing.T, as team.Actor, comments ...team.Comment) (reviewed bool, err error) {
	diff, err := as.Team.Diff(t.Context(), "ana")
	require.NoError(t, err)
	_, sendErr := as.SendReview(t.Context(), "ana", diff, comments)
	_, reviewed, err = diff.SinceReview(t.Context())
	require.NoError(t, err)
	return reviewed, sendErr
}

func TestAReviewIsOneMessageThatRevives(t *testing.T) {
	c := withWorktree(t)
	c.StopMember("ana")
	const hunk = "@@ -7,2 +9,2 @@ func f(a +1)\n same\n-old\n+\x1b[2Jnew\n"

	reviewed, err := review(t, c.User(),
		team.Comment{File: "a.go", Line: 10, Hunk: hunk, Text: "Why?"},
		team.Comment{File: "a.go", Line: 8, Removed: true, Hunk: hunk, Text: "Keep it."},
		team.Comment{File: "logo\n.png", Text: "Too large."})

	require.NoError(t, err)
	assert.True(t, reviewed)
	mail, err := c.Mail("ana")
	require.NoError(t, err)
	require.Len(t, mail, 1)
	assert.True(t, mail[0].Marks.Revives)
	assert.Equal(t, `The user reviewed your work. Deal with each comment in your worktree, and commit.

1. a.go:10
| @@ -7,2 +9,2 @@ func f(a +1)
|  same
| -old
> +␛[2Jnew
Why?

2. a.go:8 (a line that you removed)
| @@ -7,2 +9,2 @@ func f(a +1)
|  same
> -old
| +␛[2Jnew
Keep it.

3. logo␊.png
Too large.`, mail[0].Text)
}

func TestCommentsCanBeSentAfterTheWorktreeHasGone(t *testing.T) {
	c := withWorktree(t)
	ana, err := c.Member("ana")
	require.NoError(t, err)
	runIn(t, ana.Dir, "rm new")
	require.Empty(t, c.RemoveWorktrees(t.Context(), "ana"))
	diff, err := c.Diff(t.Context(), "ana")
	require.NoError(t, err)

	receipt, err := c.User().SendReview(t.Context(), "ana", diff, []team.Comment{{File: "new", Text: "Why?"}})

	require.NoError(t, err)
	assert.NotContains(t, receipt.Outlook, "not marked")
}

func TestALongReviewQuotesLessAndLosesNoComment(t *testing.T) {
	c := withWorktree(t)
	hunk := "@@ -0,0 +1,500 @@\n" + strings.Repeat("+"+strings.Repeat("x", 400)+"\n", 500)
	var comments []team.Comment
	for line := 101; line <= 200; line++ {
		comments = append(comments, team.Comment{File: "new", Line: line, Hunk: hunk, Text: fmt.Sprint("remark ", line)})
	}

	_, err := review(t, c.User(), comments...)

	require.NoError(t, err)
	text := c.Unread("ana")[0]
	assert.Less(t, len(text), 64<<10)
	assert.Equal(t, 100, strings.Count(text, "\n> +xxx"))
	assert.Equal(t, 100, strings.Count(text, "\nremark "))
}

func TestAReviewThatIsNotSentMarksNothing(t *testing.T) {
	c := withWorktree(t)
	for want, send := range map[string]func() (bool, error){
		"is empty":        func() (bool, error) { return review(t, c.User()) },
		"limit of 64 KiB": func() (bool, error) { return review(t, c.User(), team.Comment{Text: strings.Repeat("x", 64<<10)}) },
		"only the user":   func() (bool, error) { return review(t, c.As(team.Lead), team.Comment{Text: "x"}) },
	} {
		reviewed, err := send()
		require.ErrorContains(t, err, want)
		assert.False(t, reviewed)
	}
	assert.Empty(t, c.Unread("ana"))
}
