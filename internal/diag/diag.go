// Package diag is the diagnostic log. With CIURMA_DEBUG=DIR each process writes
// what it did, and why, to a private file of its own in DIR.
//
// People attach these files to reports, so callers pass names, ids, states and
// counts: never a message's text, a prompt or the value of a variable.
package diag

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"
)

// EnvDir names the variable that turns the log on.
const EnvDir = "CIURMA_DEBUG"

type logFile struct {
	dir    string
	logger *slog.Logger
}

// current is nil while the log is off.
var current atomic.Pointer[logFile]

// Version is the release of this program, for the first line of each file.
var Version = func() string { return "unknown" }

// Start turns the log on, unless dir is empty or it is on already. The file is
// named for process, which says what this one is for, such as "runner-alice".
func Start(dir, process string) error {
	if dir == "" || On() {
		return nil
	}
	file, err := create(dir, process)
	if err != nil {
		return fmt.Errorf("no diagnostic log is written: set %s to a folder that you can write: %w", EnvDir, err)
	}
	handler := slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug})
	current.Store(&logFile{dir: filepath.Dir(file.Name()), logger: slog.New(handler)})
	Log("start", slog.String("process", process), slog.String("version", Version()), slog.String("system", runtime.GOOS+"/"+runtime.GOARCH))
	return nil
}

func create(dir, process string) (*os.File, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(dir, fmt.Sprintf("%s-%s-%d-*.log", time.Now().Format("20060102-150405"), process, os.Getpid()))
}

// On reports whether the log is on, for a caller whose attributes take work to make.
func On() bool { return current.Load() != nil }

// Dir returns the absolute path of the log's folder, or "" if the log is off.
func Dir() string {
	if log := current.Load(); log != nil {
		return log.dir
	}
	return ""
}

// Log records an event. While the log is off it costs one atomic load.
func Log(event string, attrs ...slog.Attr) { write(slog.LevelDebug, event, attrs...) }

// Fallback records that ciurma takes its second choice, and why.
func Fallback(to, why string) {
	write(slog.LevelWarn, "fallback", slog.String("to", to), slog.String("why", why))
}

// Ignore records an error that the caller goes on in spite of. A nil error is not recorded.
func Ignore(action string, err error) {
	if err != nil && On() {
		write(slog.LevelWarn, "ignored error", slog.String("action", action), slog.String("error", err.Error()))
	}
}

func write(level slog.Level, event string, attrs ...slog.Attr) {
	if log := current.Load(); log != nil {
		log.logger.LogAttrs(context.Background(), level, event, attrs...)
	}
}
