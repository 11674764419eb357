package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"
)

// Under the name "daemon" the test binary moves to a session of its own, prints
// its id, closes its output and idles. Unlike sleep, it shows its environment on macOS.
func init() {
	if filepath.Base(os.Args[0]) != "daemon" {
		return
	}
	_, _ = syscall.Setsid() // it may have one already
	fmt.Println(os.Getpid())
	os.Stdout.Close()
	time.Sleep(time.Hour)
	os.Exit(0)
}

func (s *ship) installDaemon() {
	s.t.Helper()
	self, err := os.Executable()
	require.NoError(s.t, err)
	s.Link("daemon", self)
}
