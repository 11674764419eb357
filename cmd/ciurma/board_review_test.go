package main_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBoardReviewsAndLandsABranch(t *testing.T) {
	t.Parallel()
	d := boardOfShop(t)
	sh := func(script string) string {
		t.Helper()
		out, err := d.Command("sh", "-ec", script).CombinedOutput()
		require.NoError(t, err, string(out))
		return string(out)
	}
	d.WriteFile(d.Home+"/.claude/ciurma.json", `{"checkCommand": "echo checking; grep 'tax = 3' cart"}`)
	sh("git init -q; echo 'tax = 1' > cart; git add cart; git commit -qm one")
	d.Must("spawn", "ada", "--worktree", "--agent", "command", "--", "cat")
	inWorktree := "cd " + d.status("ada").Worktree.Path + "; "
	sh(inWorktree + "echo 'tax = 2' > cart; git commit -qam two; echo unrelated > notes")

	d.see(`ada +command`)
	d.choose(1, "ada")
	d.press("d")
	d.see(`(?s)2 files.*1 - tax = 1\n.*1 \+ tax = 2\n.*1 \+ unrelated`)
	d.press("n", "Down", "Down", "c")
	d.enter("make it 3")
	d.see(`tax = 2\n  ┃ make it 3`)
	d.confirm("s")
	d.see(`Sent 1 comment to ada`)
	assert.Regexp(t, `(?s)cart:1.*@@ -1 \+1 @@.*> \+tax = 2.*make it 3`, d.Must("inbox", "--as", "ada"))

	sh(inWorktree + "git add notes; git commit -qm notes")
	d.confirm("L")
	d.see(`(?s)^checking.*ada +check failed`)
	d.press("Escape")
	d.see(`The work of ada`)

	sh(inWorktree + "echo 'tax = 3' > cart; git commit -qam three")
	d.press("v")
	d.see(`(?s)since the last review.* 1 file.*1 - tax = 2\n.*1 \+ tax = 3`)
	d.confirm("L")
	d.see(`ada +landed`)
	assert.Equal(t, "tax = 3\n", sh("cat cart"))
}
