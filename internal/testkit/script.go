package testkit

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"ciurma/internal/platform"
)

// Scripts runs the testscript files in dir in parallel, each in a world of its
// own with ciurma on PATH, after the set-up functions have seen that world.
//
// A script starts in the project folder, $WORK, which holds its files. Those
// that begin with "#!" are executable. If it fails, every pane is shown.
// The condition [mac] holds on macOS and under the likemac tag.
// Beside the standard commands it has these:
//
//	[!] await REGEXP PROGRAM [ARG...]
//		Run the program again and again until its stdout matches or, with !,
//		until it does not. Its exit status does not count.
//	status N PROGRAM [ARG...]
//		Like exec, but the program must exit with status N.
//	setvar NAME
//		Set $NAME to the last stdout, without the space around it.
//	no-leftovers
//		Wait until the world has no pane and no process.
func Scripts(t *testing.T, dir string, setups ...func(*World)) {
	t.Helper()
	testscript.Run(t, scriptParams(dir, append([]func(*World){(*World).InstallCiurma}, setups...)...))
}

type worldKey struct{}

func scriptParams(dir string, setups ...func(*World)) testscript.Params {
	return testscript.Params{
		Dir:                dir,
		RequireUniqueNames: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"await":        scriptAwait,
			"status":       scriptStatus,
			"setvar":       scriptSetvar,
			"no-leftovers": scriptNoLeftovers,
		},
		Condition: func(name string) (bool, error) {
			if name != "mac" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return platform.Mac, nil
		},
		Setup: func(env *testscript.Env) error {
			w := NewWorld(env.T().(testing.TB))
			if err := w.copyFiles(env.WorkDir); err != nil {
				return err
			}
			for _, setup := range setups {
				setup(w)
			}
			w.adoptScript(env)
			return nil
		},
	}
}

// adoptScript moves a script into the world.
func (w *World) adoptScript(env *testscript.Env) {
	env.Cd = w.Dir
	env.Vars = append([]string{"WORK=" + w.Dir, "devnull=" + os.DevNull, "$=$"}, w.Env...)
	env.Values[worldKey{}] = w
	env.Defer(func() {
		if w.t.Failed() {
			w.showIfFailed()
			w.killProcesses() // Or testscript would wait for a stuck background command.
		}
	})
}

// copyFiles copies the files under dir into the project folder.
func (w *World) copyFiles(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if err == nil {
			w.WriteFile(path[len(dir)+1:], string(content))
		}
		return err
	})
}
