package preview_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/cmd/internal/preview"
)

// changesBetween has git compare what two scripts leave in a folder.
func changesBetween(t *testing.T, before, after string) *preview.Changes {
	t.Helper()
	script := fmt.Sprintf("git init -q\n%s\ngit add -A; old=$(git write-tree)\n%s\ngit add -A; git diff-tree -r -M -p $old $(git write-tree)", before, after)
	cmd := exec.CommandContext(t.Context(), "/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = t.TempDir(), []string{"PATH=" + os.Getenv("PATH")}
	patch, err := cmd.Output()
	require.NoError(t, err)
	c, err := preview.ReadChanges(preview.Patch{Text: string(patch)})
	require.NoError(t, err)
	return c
}

func allRows(c *preview.Changes) string {
	var rows []string
	for i := range c.Lines {
		rows = append(rows, c.Rows(i, 0, false)...)
	}
	return strings.Join(rows, "\n")
}

func TestEveryKindOfChangeToAFileIsNamed(t *testing.T) {
	t.Parallel()
	c := changesBetween(t, `echo a > gone; seq 9 > 'old name'; echo b > run; printf '\0a' > logo`,
		`rm gone; mv 'old name' 'new "name'; chmod +x run; printf '\0b' > logo
		: > 'empty b'; ln -s run link; echo c > "$(printf 'x\033[2J\ny')"`)
	var titles []string
	for _, f := range c.Files {
		titles = append(titles, f.Title)
	}
	assert.Equal(t, []string{
		"empty b  (new file)",
		"gone  (deleted file, +0 -1)",
		"link  (new link, +1 -0)",
		"logo  (binary, not shown)",
		`new "name  (renamed from old name)`,
		"run  (file → executable)",
		"x␛[2J↵y  (new file, +1 -0)",
	}, titles)
	assert.Equal(t, "x\x1b[2J\ny", c.Files[6].Path)
}

func TestNoContentPassesForPartOfThePatch(t *testing.T) {
	t.Parallel()
	c := changesBetween(t, `printf 'keep\n-- a/other\n' > f`, `printf 'keep\n++ b/other\ndiff --git a/x b/x\n@@ -1 +1 @@\n\033]0;t\007\r\377' > f`)
	assert.Equal(t, `■ f  (+4 -1)
@@ -1,2 +1,5 @@
1   keep
2 - -- a/other
2 + ++ b/other
3 + diff --git a/x b/x
4 + @@ -1 +1 @@
5 + ␛]0;t␇␍<0xFF>
\ No newline at end of file`, allRows(c))
}

func TestALongHunkIsQuotedAroundItsLine(t *testing.T) {
	t.Parallel()
	short := changesBetween(t, "echo a > f", "echo b > f")
	assert.Equal(t, "@@ -1 +1 @@\n-a\n+b", short.HunkAround(2))

	long := changesBetween(t, "", "seq 500 > f")
	require.Equal(t, 200, long.Lines[201].Number)
	assert.Regexp(t, `(?s)^@@ -0,0 \+150,101 @@\n\+150\n.*\n\+250$`, long.HunkAround(201))
}

func TestADiffPastItsLimitsSaysWhereToReadIt(t *testing.T) {
	t.Parallel()
	assert.Contains(t, allRows(changesBetween(t, "", "printf %070000d 0 > f")), "0… (cut here: 'ciurma diff' has the rest)")

	_, err := preview.ReadChanges(preview.Patch{Text: strings.Repeat("+\n", 1_000_001)})
	assert.ErrorContains(t, err, "ciurma diff")
}
