package crew_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/crew"
	"ciurma/internal/settings"
	"ciurma/internal/team"
)

func TestANameMeansTheNearestCrewAndAProjectsNeedsTrust(t *testing.T) {
	src := sources(t)
	top := src.Dir
	src.Dir = filepath.Join(top, "sub")
	write(t, filepath.Join(top, ".git", "HEAD"), "")
	write(t, filepath.Join(src.Dir, "review"), "a file that only has the name")
	prompt := func(nameOrPath string) string {
		c, err := crew.Load(src, nameOrPath, nil)
		require.NoError(t, err)
		return c.Prompt
	}
	f, err := crew.Find(src, "review")
	require.NoError(t, err)
	assert.Equal(t, crew.BuiltIn, f.Scope)

	write(t, filepath.Join(src.Root, "crews", "review.md"), "the user's")
	assert.Equal(t, "the user's", prompt("Review"))

	write(t, filepath.Join(top, ".claude", "crews", "review.md"), "the project's")
	for _, name := range []string{"review", "review.md"} {
		_, err = crew.Load(src, name, nil)
		require.ErrorContains(t, err, "not trusted")
		assert.True(t, team.IsRefused(err))
	}
	assert.Equal(t, "the project's", prompt("../.claude/crews/review.md"))

	require.NoError(t, settings.Trust(t.Context(), src.Root, src.Dir))
	assert.Equal(t, "the project's", prompt("review"))
	write(t, filepath.Join(src.Dir, ".claude", "crews", "review.md"), "the folder's")
	assert.Equal(t, "the folder's", prompt("review"))
}

func TestACrewThatIsNotThereIsAUsageError(t *testing.T) {
	src := sources(t)
	write(t, filepath.Join(src.Dir, "nightly"), "words")
	write(t, filepath.Join(src.Root, "crews", "README.md"), "words")
	for name, says := range map[string]string{
		"nightly": "write ./nightly", "readme": "review", "": "review", "./gone.md": "no such file", "./": "regular file",
	} {
		_, err := crew.Load(src, name, nil)
		require.ErrorAs(t, err, new(team.UsageError))
		assert.ErrorContains(t, err, says)
	}
}
