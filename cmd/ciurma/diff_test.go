package main_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/testkit"
)

func TestADiffOnATerminalGoesToTheGitPagerAsPlainText(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorld(t)
	w.InstallCiurma()
	w.WriteFile("pager", "trap '' INT; head -n 7 | sed s/^/paged:/; read key </dev/tty\n")
	w.WriteFile("story", `set -e; trap : INT
git init -q; git add .; git commit -qm start
git config core.pager false; git config pager.diff 'sh ./pager'
ciurma start --detach --team shop --agent command -- cat
ciurma spawn ana --agent worker --worktree
cd ~/.claude/ciurma/shop/worktrees/ana
echo 'echo hijacked' >pager
(printf '\033[2Jhidden\r\n'; seq 50000) >long
clear
ciurma diff ana --team shop
echo "ended with $?"
`)
	w.Tmux("new-session", "-d", "-c", w.Dir, "sh", "-c", "trap : INT; env -u TMUX -u TMUX_PANE sh story; cat")
	pane := w.Panes()[0]

	w.AwaitScreen(pane, "paged:+␛")
	assert.Contains(t, w.Screen(pane), "paged:+␛[2Jhidden␍")
	w.Tmux("send-keys", "-t", pane, "C-c")
	w.Tmux("send-keys", "-t", pane, "Enter")
	w.AwaitScreen(pane, "ended with 0")
}
