package proc_test

import (
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/proc"
)

func TestStartBlamesAMissingFolderAndNotTheProgram(t *testing.T) {
	cmd := exec.Command("/bin/sh")
	cmd.Dir, cmd.SysProcAttr = filepath.Join(t.TempDir(), "gone"), &syscall.SysProcAttr{Setsid: true}
	assert.EqualError(t, proc.Start(cmd), "cannot enter the folder "+cmd.Dir+": no such file or directory")
}
