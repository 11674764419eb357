package iterm2

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"ciurma/internal/diag"
	"ciurma/panes/internal/process"
)

// launcherText is run three times over.
//
// With "check" it refuses a shell that is inside a multiplexer, before that shell
// is replaced. With no argument it keeps the session for three seconds, since iTerm2
// raises an alert about one that ends sooner.
//
// With "program" it says that it runs, and waits for the text that it is to print.
// Then it asks for the terminal's status, and swallows all input up to the answer, or to
// two seconds of silence. So no repeat of the line that started it, and no stray key,
// reaches the program.
const launcherText = `case $1 in
check)
	[ -z "$TMUX$STY$ZELLIJ" ] && exit
	: >"$0.nested"
	exit 1 ;;
'')
	sleep 3 &
	/bin/sh "$0" program
	wait
	exit 0 ;;
esac
echo $$ "$(tty)" >"$0.pid"
until [ -s "$0.print" ]; do
	[ -e "$0" ] && kill -0 %d && sleep 0.02 || exit
done
modes=$(stty -g) && stty -icanon -echo min 0 time 20 && cat "$0.print" || exit
printf '\033[H\033[2J\033[5n'
input=
until case $input in *'[0n'*) true ;; *) false ;; esac; do
	[ -e "$0" ] && more=$(dd bs=1024 count=1 2>/dev/null && echo .) || exit
	[ "$more" != . ] || break
	input=$input${more%%.}
done
stty "$modes"
rm -f "$0.pid"
exec %s
`

// A launcher is a script in a private folder. Since it holds the command, the
// line that has to be typed needs no quoting, which shells do not agree on.
type launcher struct {
	path  string
	line  string // what has to be typed to run it
	typed bool   // the line went with the call that made the session
}

func isPlainPath(path string) bool {
	return regexp.MustCompile(`^/[\w./-]{0,100}$`).MatchString(path)
}

func newLauncher(env process.Env, argv []string) (*launcher, error) {
	parent := env.Get("TMPDIR")
	if !isPlainPath(parent) {
		diag.Fallback("a launcher in /tmp", "TMPDIR is unset, or would need quoting")
		parent = "/tmp"
	}
	dir, err := os.MkdirTemp(parent, "ciurma-")
	if err != nil {
		return nil, err
	}
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	path := filepath.Join(dir, "launch")
	l := &launcher{path: path, line: launchLine(env.Get("SHELL"), path)}
	if err := os.WriteFile(l.path, fmt.Appendf(nil, launcherText, os.Getpid(), strings.Join(words, " ")), 0o600); err != nil {
		l.remove()
		return nil, err
	}
	return l, nil
}

// launchLine begins with Ctrl-U, which erases what the user typed while the new
// pane had the focus, and a space, which keeps it out of many a history.
func launchLine(shell, path string) string {
	if filepath.Base(shell) == "nu" { // which has no &&
		return "\x15 exec /bin/sh " + path
	}
	return "\x15 /bin/sh " + path + " check && exec /bin/sh " + path
}

// waiting returns the process that is about to become the program, and its
// terminal. The pid is 0 before the launcher runs, and once it has handed over.
func (l *launcher) waiting() (pid int, tty string) {
	data, _ := os.ReadFile(l.path + ".pid")
	if _, err := fmt.Sscan(string(data), &pid, &tty); err != nil {
		return 0, ""
	}
	return pid, tty
}

// nested reports whether the line was run inside a multiplexer.
func (l *launcher) nested() bool {
	_, err := os.Stat(l.path + ".nested")
	return err == nil
}

// proceed has the launcher print text and start the program. Nothing may be typed after it.
func (l *launcher) proceed(text string) error {
	return os.WriteFile(l.path+".print", []byte(text), 0o600)
}

func (l *launcher) remove() { _ = os.RemoveAll(filepath.Dir(l.path)) }
