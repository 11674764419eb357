package claude

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"regexp"
	"strings"
	"sync"

	"ciurma/supervisor/internal/agent"
)

// Claude Code asks once whether its terminal understands OSC 7501. If the same
// bytes come back, it reports each change of state with that sequence.
const (
	statusOpening = "\x1b]7501;"
	statusQuery   = statusOpening + "?\x1b\\"
	maxStatus     = 16 << 10
)

// A status is one report.
type status struct {
	query   bool
	state   string // working, blocked, done, idle, error or clear
	kind    string // of a block: permission or question
	message string
}

// stillRunning is the message of a session that is at its prompt, and is called working
// for the sake of its background jobs, as in "2 shells, 1 monitor still running".
var stillRunning = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d+ [\w ]+(?:, \d+ [\w ]+)*) still running$`) })

// backgroundJobs names the jobs that are all that runs, if the report says so.
func (s status) backgroundJobs() string {
	if s.state != "working" || s.message == "" {
		return ""
	}
	if match := stillRunning().FindStringSubmatch(s.message); match != nil {
		return match[1]
	}
	return ""
}

// dialog says what blocks the session, such as "permission: approve Update: src/cart.js".
func (s status) dialog(spec agent.Spec) string {
	if action, subject, found := strings.Cut(s.message, ": "); found {
		s.message = action + ": " + spec.Relative(subject)
	}
	if s.kind == "" || s.message == "" {
		return cmp.Or(s.kind, s.message, "a dialog is open")
	}
	return s.kind + ": " + s.message
}

// A statusScanner finds the reports in output, however that is cut up.
type statusScanner struct {
	partial []byte // the start of a report, from earlier output
}

func (s *statusScanner) scan(output []byte, found func(status)) {
	if len(s.partial) > 0 {
		output, s.partial = append(s.partial, output...), nil
	}
	for {
		start := bytes.Index(output, []byte(statusOpening))
		if start < 0 {
			s.savePartial(output[len(output)-openingAtEnd(output):])
			return
		}
		body := output[start+len(statusOpening):]
		end := bytes.IndexAny(body, "\x1b\a")
		if end < 0 {
			s.savePartial(output[start:])
			return
		}
		if report, ok := parseStatus(string(body[:end])); ok {
			found(report)
		}
		output = body[end:]
	}
}

func (s *statusScanner) savePartial(partial []byte) {
	if len(partial) <= maxStatus {
		s.partial = bytes.Clone(partial)
	}
}

// openingAtEnd returns how many of the last bytes could begin a report.
func openingAtEnd(output []byte) int {
	for n := len(statusOpening) - 1; n > 0; n-- {
		if bytes.HasSuffix(output, []byte(statusOpening[:n])) {
			return n
		}
	}
	return 0
}

// parseStatus reads a report about the session itself, and not about a subagent.
func parseStatus(body string) (s status, ok bool) {
	for field := range strings.SplitSeq(body, ":") {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "?":
			s.query = true
		case "id":
			return s, false
		case "state":
			s.state = value
		case "kind":
			s.kind = value
		case "msg":
			text, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
			s.message = string(text)
		}
	}
	return s, s.query || s.state != ""
}
