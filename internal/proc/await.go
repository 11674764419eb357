package proc

import (
	"time"

	"ciurma/internal/poll"
)

// AwaitExit gives a process that has closed its files a moment to be gone altogether.
func AwaitExit(pid int) {
	poll.For(time.Second, 2*time.Millisecond, func() bool { return !Exists(pid) })
}
