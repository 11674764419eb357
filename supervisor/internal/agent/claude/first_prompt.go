package claude

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// Claude Code takes the team tools in some time after it has listed them. Any
// prompt waits for that, because its hook goes through the same server. But one
// that is the user's has by then been given a note that the server is still
// connecting, so the lead's session is held at its start instead.
//
// The only proof that the tools are in is a hook that arrives through the server.
// We cause one by removing a file that Claude Code watches, which it notices
// sooner than a write. It notices that once for each file, so there are several.
const (
	probeName  = "ciurma-probe"
	probeCount = 12
	probeEvery = 150 * time.Millisecond
)

// probeFiles returns the files to remove. A teammate's first turn is begun by mail, and needs none.
func probeFiles(spec agent.Spec) (paths []string) {
	if spec.Member.Name != team.Lead || spec.Policy.ToolsOff {
		return nil
	}
	for i := range probeCount {
		paths = append(paths, filepath.Join(spec.Scratch, probeName+strconv.Itoa(i)))
	}
	return paths
}

func (l *launch) addProbes() {
	for _, path := range probeFiles(l.Spec) {
		l.err = errors.Join(l.err, os.WriteFile(path, nil, 0o600))
	}
}

// probeMatcher has Claude Code watch the files, which takes their paths, and
// run the hook for them, which goes by their names.
func probeMatcher(paths []string) string { return strings.Join(append(paths, probeName), "|") }

// awaitTools holds the start of the lead's first session until the team tools are in.
func (s *session) awaitTools(ctx context.Context) {
	probes := probeFiles(s.spec)
	if probes == nil || s.toolsIn.isSet() {
		return
	}
	defer s.toolsIn.set() // a later session does not wait again
	select {
	case <-s.toolsListed.done:
	case <-time.After(startTimeout):
		diag.Fallback("a first prompt without the team tools", "Claude Code has not listed them")
		return
	case <-ctx.Done():
		return
	}
	for _, path := range probes {
		diag.Ignore("remove a file that Claude Code watches", os.Remove(path))
		select {
		case <-s.toolsIn.done:
			return
		case <-time.After(probeEvery):
		case <-ctx.Done():
			return
		}
	}
	diag.Fallback("time as proof that the team tools are in", "no hook has come through their server")
}
