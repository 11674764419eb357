package claude

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// Only the screen tells of a retry, by a line in place of the spinner, such as
// "429 slow down · retrying in 3s · attempt 3/10". Later frames redraw just what has changed.
var (
	retryLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(\w[^·\n]*?)? *· +retrying|· +attempt +\d`)
	})
	spinner = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\p{Lu}\pL+ing…`) })
)

// watchRetries shows in status that Claude Code is retrying a request, for as long as it is.
func (s *session) watchRetries(output []byte) {
	mayBegin := bytes.Contains(output, []byte("etrying")) || bytes.Contains(output, []byte("attempt"))
	s.mu.Lock()
	defer s.mu.Unlock()
	was := s.turn.retrying
	if s.state != team.Working || was == "" && !mayBegin {
		return
	}
	s.turn.retrying = retryReason(was, plain.Output(output))
	if s.turn.retrying != was {
		s.work()
	}
}

// retryReason returns what status should say once the text has been drawn.
func retryReason(was, text string) string {
	line := retryLine().FindStringSubmatch(text)
	switch {
	case line != nil && line[1] != "":
		return "retrying: " + line[1]
	case line != nil && was == "":
		return "retrying: API error"
	case line == nil && spinner().MatchString(strings.ReplaceAll(text, "Retrying", "")):
		return ""
	}
	return was
}
