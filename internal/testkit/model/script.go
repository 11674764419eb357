package model

import (
	"slices"
	"strings"
)

// On scripts a member: the first time that the trigger shows in a request's
// New, the steps begin, one to a request. Earlier requests do not count.
//
// A script that is triggered while another is playing waits for it, and those
// triggered together play in the order in which they were added. Like a real
// model, this one does not end its turn with work waiting: the Say that closes
// a script goes out together with the first step of the next.
func (s *Server) On(member, trigger string, steps ...Step) {
	s.add(member, rule{trigger: trigger, steps: steps})
}

// Always is On for every request that shows the trigger.
func (s *Server) Always(member, trigger string, steps ...Step) {
	s.add(member, rule{trigger: trigger, steps: steps, repeat: true})
}

// Improvise has every member's replies made from its requests, for a test that has no
// scripts. The steps, at least one, make one reply. Calls of choose never overlap.
func (s *Server) Improvise(choose func(Request) []Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.choose = choose
}

// Outage fails every request of a member until end is called. Meanwhile its
// scripts stand still.
func (s *Server) Outage(member string, status int, message string) (end func()) {
	set := func(f *failure) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.member(member).outage = f
	}
	set(&failure{status, message})
	return func() { set(nil) }
}

func (s *Server) add(member string, r rule) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.member(member)
	m.rules = append(m.rules, r)
}

type rule struct {
	trigger string
	steps   []Step
	repeat  bool
}

// A member is all that the model knows of one agent.
type member struct {
	requests []Request
	rules    []rule
	playing  [][]Step // what is left of each triggered script; none is empty
	outage   *failure
	failed   *failure // how a script answered the latest request, if it failed it
}

func (m *member) receive(r Request) reply {
	retry := m.failed != nil && r.retryKey == m.requests[len(m.requests)-1].retryKey
	m.requests = append(m.requests, r)
	switch {
	case m.outage != nil:
		return reply{failure: m.outage}
	case retry:
		return reply{failure: m.failed}
	}
	m.trigger(r.New)
	next := m.play()
	m.failed = next.failure
	return next
}

func (m *member) trigger(news string) {
	m.rules = slices.DeleteFunc(m.rules, func(r rule) bool {
		if !strings.Contains(news, r.trigger) {
			return false
		}
		if len(r.steps) > 0 {
			m.playing = append(m.playing, r.steps)
		}
		return !r.repeat
	})
}

// play takes as many steps as make one reply.
func (m *member) play() reply {
	var r reply
	for len(m.playing) > 0 && r.call == nil && r.failure == nil {
		step, last := m.nextStep()
		step.addTo(&r)
		if _, said := step.(say); said && !last {
			break
		}
	}
	if r.text == "" && r.call == nil {
		r.text = DefaultAnswer
	}
	return r
}

func (m *member) nextStep() (step Step, last bool) {
	step, m.playing[0] = m.playing[0][0], m.playing[0][1:]
	last = len(m.playing[0]) == 0
	if last {
		m.playing = m.playing[1:]
	}
	return step, last
}
