package testkit

import (
	"os"
	"strings"
	"syscall"
)

func writeFile(name, content string) error {
	if !strings.HasPrefix(content, "#!") {
		return os.WriteFile(name, []byte(content), 0o600)
	}
	// A child forked by a parallel test would hold the file open for writing
	// until it execs, and running the script would fail with ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(name, []byte(content), 0o700)
}
