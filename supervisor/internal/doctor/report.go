package doctor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"ciurma/internal/environ"
	"ciurma/internal/plain"
)

// describeSystem says what a reader of the report has to know of the machine, and not its name.
func describeSystem(env []string) Finding {
	var u unix.Utsname
	if err := unix.Uname(&u); err != nil {
		return skipped("system", err.Error())
	}
	terminal := strings.TrimSpace(environ.Get(env, "TERM_PROGRAM") + " " + environ.Get(env, "TERM_PROGRAM_VERSION"))
	return Finding{OK, "system", plain.Line(fmt.Sprintf("%s %s %s; terminal %s; shell %s",
		unix.ByteSliceToString(u.Sysname[:]), unix.ByteSliceToString(u.Release[:]), unix.ByteSliceToString(u.Machine[:]),
		cmp.Or(terminal, environ.Get(env, "TERM"), "unknown"), filepath.Base(cmp.Or(environ.Get(env, "SHELL"), "unknown"))))}
}

// redact takes out of findings, which may quote any program's error, the home
// folder and the values of those variables in env that are named like secrets.
func redact(findings []Finding, env []string) []Finding {
	var pairs [][2]string
	for _, entry := range environ.Secrets(env) {
		name, value, _ := strings.Cut(entry, "=")
		pairs = append(pairs, [2]string{value, "$" + name})
	}
	home := filepath.Clean(environ.Get(env, "HOME"))
	resolved, _ := filepath.EvalSymlinks(home) // if there is no such folder, nothing names it that way
	for _, path := range []string{home, resolved} {
		if len(path) > 1 {
			pairs = append(pairs, [2]string{path, "~"})
		}
	}
	slices.SortFunc(pairs, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) }) // one may hold another
	for i := range findings {
		for _, pair := range pairs {
			findings[i].Detail = strings.ReplaceAll(findings[i].Detail, pair[0], pair[1])
		}
	}
	return findings
}
