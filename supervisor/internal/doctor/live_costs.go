package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"ciurma/internal/hooks/job"
	"ciurma/internal/inspect"
	"ciurma/internal/statefile"
	"ciurma/supervisor/internal/lead"
)

// A cost is something that a team does often enough for its time to matter.
type cost struct {
	subject, what string
	tries         int
	limit         time.Duration
	otherwise     string // what it means to be over the limit
}

var (
	callCost    = cost{"call", "a call to the terminal", 3, 2 * time.Second, "a spawn makes up to four, so close some panes, or try the team in tmux"}
	flushCost   = cost{"flush", "a full flush", 9, 100 * time.Millisecond, slowDisk}
	barrierCost = cost{"barrier", "a barrier flush", 9, 50 * time.Millisecond, slowDisk}
)

const slowDisk = "every message and task waits for that, so set CIURMA_HOME to a folder on a faster disk"

// measure reports the median time of do.
func (c cost) measure(do func() error) Finding {
	times := make([]time.Duration, c.tries)
	for i := range times {
		began := time.Now()
		if err := do(); err != nil {
			return Finding{Warn, c.subject, fmt.Sprintf("%s failed: %v", c.what, err)}
		}
		times[i] = time.Since(began)
	}
	slices.Sort(times)
	median := times[c.tries/2]
	detail := fmt.Sprintf("%s takes %.1f ms (the median of %d)", c.what, median.Seconds()*1000, c.tries)
	if median > c.limit {
		return Finding{Warn, c.subject, fmt.Sprintf("%s, which is over %v: %s", detail, c.limit, c.otherwise)}
	}
	return Finding{OK, c.subject, detail}
}

func checkCall(ctx context.Context, c cost, terminal inspect.Terminal) Finding {
	return c.measure(func() error {
		_, err := terminal.Focused(ctx)
		return err
	})
}

// checkFlush writes to a file in folder before each flush, or there would be nothing to wait for.
func checkFlush(c cost, folder string, flush func(*os.File) error) Finding {
	file, err := os.Create(filepath.Join(folder, c.subject))
	if err != nil {
		return skipped(c.subject, err.Error())
	}
	defer file.Close()
	return c.measure(func() error {
		if _, err := file.Write(make([]byte, 1024)); err != nil {
			return err
		}
		return flush(file)
	})
}

// checkDisk tries what a team does in its own folder.
func checkDisk(ctx context.Context, folder string) []Finding {
	barrier := skipped("barrier", "this system has no such flush, and needs none")
	if statefile.HasBarrier {
		barrier = checkFlush(barrierCost, folder, statefile.BarrierOnly)
	}
	return []Finding{checkFlush(flushCost, folder, statefile.Flush), barrier, checkClone(ctx, folder, lead.ShareExecutable)}
}

// checkClone runs the copy too, since macOS kills a program whose signature does not hold.
func checkClone(ctx context.Context, folder string, share func(from, to string) error) Finding {
	clone := filepath.Join(folder, "clone")
	exe, err := os.Executable()
	if err == nil {
		exe, err = filepath.EvalSymlinks(exe)
	}
	if err == nil {
		err = share(exe, clone)
	}
	switch {
	case errors.Is(err, syscall.EXDEV), errors.Is(err, syscall.EPERM):
		return skipped("clone", "ciurma is on another disk than the teams, or is another user's, so each team keeps a full copy of it")
	case err != nil:
		return Finding{Warn, "clone", fmt.Sprintf("%v: each team keeps a full copy of ciurma, unless you set CIURMA_HOME to a folder on another kind of disk", err)}
	}
	if err := job.Run(ctx, job.Command(ctx, folder, clone, "--version")); err != nil {
		return Finding{Warn, "clone", fmt.Sprintf("a team's own copy of ciurma does not run (%v): set CIURMA_HOME to a folder that programs may run from", err)}
	}
	return Finding{OK, "clone", "a team's own copy of ciurma takes no room, and runs"}
}
