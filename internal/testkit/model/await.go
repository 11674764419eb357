package model

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// awaitTimeout covers the start of several agents on a machine under heavy load.
const awaitTimeout = 2 * time.Minute

// Requests returns a member's requests so far, oldest first, without those
// that an agent makes for itself, such as for a title.
func (s *Server) Requests(member string) []Request {
	requests, _ := s.watch(member)
	return requests
}

// Await returns the member's first request, past or future, with the text in
// its New. If none comes, the test fails and shows what did.
func (s *Server) Await(member, text string) Request {
	s.t.Helper()
	timeout := time.After(awaitTimeout)
	for {
		requests, arrived := s.watch(member)
		if i := slices.IndexFunc(requests, func(r Request) bool { return strings.Contains(r.New, text) }); i >= 0 {
			return requests[i]
		}
		select {
		case <-arrived:
		case <-timeout:
			s.t.Fatalf("waited %v for %q to send the model %q\n%s", awaitTimeout, member, text, s.transcript())
		}
	}
}

// watch returns the requests so far, and a channel that is closed at the next.
func (s *Server) watch(member string) ([]Request, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.member(member).requests), s.arrived
}

// transcript shows what was new in every request of every member.
func (s *Server) transcript() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var all []Request
	for _, m := range s.members {
		all = append(all, m.requests...)
	}
	slices.SortFunc(all, func(a, b Request) int { return a.At.Compare(b.At) })
	var out strings.Builder
	for _, r := range all {
		fmt.Fprintf(&out, "──── request from %q at %s ────\n%s\n", r.Member, r.At.Format("15:04:05.000"), shorten(r.New))
	}
	return out.String()
}

func shorten(s string) string {
	const keep = 600
	if len(s) <= 2*keep {
		return s
	}
	return strings.ToValidUTF8(s[:keep]+" […] "+s[len(s)-keep:], "")
}
