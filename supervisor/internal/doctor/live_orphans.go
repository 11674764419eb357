package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"ciurma/internal/poll"
	"ciurma/internal/proc"
)

// orphanScript leaves two processes that only a search can find: their parents are
// gone, they have process groups of their own, and they outlive a hang-up. They run
// one of the system's own programs, whose environment macOS hides, and one has none.
const orphanScript = `set -m
(trap '' HUP; sleep 601 >/dev/null 2>&1 & echo $! >>"$0")
(trap '' HUP; env -i "$(command -v sleep)" 601 >/dev/null 2>&1 & echo $! >>"$0")
exec sleep 600`

const orphanCount = 2

// orphans are the processes that a teammate leaves, for the end of its team to find.
type orphans struct {
	file string // where their parent writes their ids
	pids []int  // those that were seen to run
}

// parent returns the command of that teammate.
func (o *orphans) parent() []string { return []string{"/bin/sh", "-c", orphanScript, o.file} }

// find notes the orphans, while the team is still up.
func (o *orphans) find(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, waitLimit)
	defer cancel()
	_ = poll.Until(ctx, 20*time.Millisecond, func() bool { // check says if there were too few
		listed, _ := os.ReadFile(o.file)
		o.pids = nil
		for field := range strings.FieldsSeq(string(listed)) {
			if pid, _ := strconv.Atoi(field); isOrphan(pid) {
				o.pids = append(o.pids, pid)
			}
		}
		return len(o.pids) == orphanCount
	})
}

// isOrphan tells one from a later process with its id.
func isOrphan(pid int) bool {
	args := proc.Args(pid)
	return proc.Exists(pid) && len(args) == 2 && filepath.Base(args[0]) == "sleep" && args[1] == "601"
}

// check is for when the team has ended. It ends the orphans that the team did not.
func (o *orphans) check() Finding {
	left := slices.DeleteFunc(slices.Clone(o.pids), func(pid int) bool { return !isOrphan(pid) })
	for _, pid := range left {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
	}
	switch {
	case len(left) > 0:
		return Finding{Fail, "orphans", fmt.Sprintf("%d of the %d processes that a teammate left outlived the team, and were ended only now: after a team, look for what its agents started", len(left), len(o.pids))}
	case len(o.pids) < orphanCount:
		return skipped("orphans", "none were seen to run")
	}
	return Finding{OK, "orphans", "two processes whose parents had gone ended with the team, one of them with an empty environment"}
}
