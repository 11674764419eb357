package iterm2

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"ciurma/internal/diag"
	"ciurma/panes/internal/process"
)

// goAhead is the last line that we type into a session.
const goAhead = "ciurma-go-ahead"

// launcherText says that it runs, then swallows all input up to goAhead. So no
// repeat of the line that started it, and no stray key, reaches the program.
const launcherText = `echo $$ >"$0.pid"
while IFS= read -r line; do
	case $line in *` + goAhead + `)
		printf '\033[H\033[2J'
		exec %s
	esac
done
`

// A launcher is a script in a private folder. Since it holds the command, the
// line that has to be typed needs no quoting, which shells do not agree on.
type launcher struct{ path string }

func isPlainPath(path string) bool {
	return regexp.MustCompile(`^/[\w./-]{0,100}$`).MatchString(path)
}

func newLauncher(env process.Env, argv []string) (launcher, error) {
	parent := env.Get("TMPDIR")
	if !isPlainPath(parent) {
		diag.Fallback("a launcher in /tmp", "TMPDIR is unset, or would need quoting")
		parent = "/tmp"
	}
	dir, err := os.MkdirTemp(parent, "ciurma-")
	if err != nil {
		return launcher{}, err
	}
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	l := launcher{filepath.Join(dir, "launch")}
	if err := os.WriteFile(l.path, fmt.Appendf(nil, launcherText, strings.Join(words, " ")), 0o600); err != nil {
		l.remove()
		return launcher{}, err
	}
	return l, nil
}

// line begins with Ctrl-U, which erases what the user typed while the new
// pane had the focus, and a space, which keeps it out of many a history.
func (l launcher) line() string { return "\x15 exec /bin/sh " + l.path }

// pid is 0 until the launcher runs. The program will have the same one.
func (l launcher) pid() int {
	data, _ := os.ReadFile(l.path + ".pid")
	pid, _ := strconv.Atoi(strings.TrimSpace(string(data)))
	return pid
}

func (l launcher) remove() { _ = os.RemoveAll(filepath.Dir(l.path)) }
