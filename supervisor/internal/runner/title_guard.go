package runner

import (
	"os"
	"os/exec"
	"syscall"

	"ciurma/internal/diag"
)

// GuardTitle has a terminal's saved title put back if this process dies before it
// calls dismiss. Where the title is the label, nothing else would take that down.
func GuardTitle(terminal *os.File) (dismiss func()) {
	guard := exec.Command("/bin/sh", "-c", `read -r _ || printf %s "$1"`, "ciurma-title-guard", restoreTitle)
	guard.Dir, guard.Env, guard.Stdout = "/", []string{}, terminal
	guard.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of a signal to the whole job
	alive, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		diag.Ignore("guard the title", err)
		return func() {}
	}
	return func() {
		_ = guard.Process.Kill() // it may have been killed already
		_, _ = guard.Wait(), alive.Close()
	}
}
