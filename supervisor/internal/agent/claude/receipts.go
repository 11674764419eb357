package claude

import (
	"slices"
	"time"

	"ciurma/internal/diag"
	"ciurma/supervisor/internal/agent"
)

const (
	// transcriptLag is far more than the transcript is ever behind the end of a turn.
	transcriptLag = 10 * time.Second
	// maxDrops is how often a message is sent again after the session dropped it.
	maxDrops = 2
)

// repeats reports whether a prompt is nothing but mail that came the other way first.
func (p *post) repeats(refs []string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(refs) > 0 && !slices.ContainsFunc(refs, func(ref string) bool { return !p.taken[ref] })
}

// awaits reports whether any of these has yet to enter a turn.
func (p *post) awaits(refs []string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.parcels, func(m *parcel) bool { return !m.heard && slices.Contains(refs, m.ref) })
}

// heard notes that the session has consumed these.
func (p *post) heard(refs []string) {
	p.mu.Lock()
	var ids []string
	for _, m := range p.parcels {
		if !m.heard && slices.Contains(refs, m.ref) {
			m.heard, ids = true, append(ids, m.ID)
			if p.ignored > 0 {
				p.taken[m.ref] = true
			}
		}
	}
	recovered := ids != nil && p.ignored > 0
	if recovered {
		p.ignored = 0
	}
	p.mu.Unlock()
	if recovered {
		p.host.Report(agent.MailDelayed{Reason: policyHoldup(p.spec.Policy)})
	}
	if ids != nil {
		p.host.Report(agent.MailSeen{IDs: ids})
		p.stir()
	}
}

// kept notes that the transcript holds these.
func (p *post) kept(refs []string) {
	p.mu.Lock()
	var ids []string
	p.parcels = slices.DeleteFunc(p.parcels, func(m *parcel) bool {
		arrived := slices.Contains(refs, m.ref)
		if arrived {
			ids = append(ids, m.ID)
		}
		return arrived
	})
	p.mu.Unlock()
	if ids != nil {
		p.host.Report(agent.MailPersisted{IDs: ids})
		p.stir()
	}
}

// turnEnded follows up on the messages that the turn heard, in case they never reach the transcript.
func (p *post) turnEnded(answered bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if heard := slices.DeleteFunc(slices.Clone(p.parcels), func(m *parcel) bool { return !m.heard }); len(heard) > 0 {
		time.AfterFunc(transcriptLag, func() { p.unrecorded(heard, answered) })
	}
	p.stir()
}

// unrecorded deals with those that did not. If the model answered, the session
// keeps no transcript, and that answer is all the proof there will be. If not,
// Esc or a hook of the person's took the prompt away.
func (p *post) unrecorded(heard []*parcel, answered bool) {
	p.mu.Lock()
	var refs []string
	stuck := false
	for _, m := range heard {
		switch {
		case !m.heard || !slices.Contains(p.parcels, m):
		case answered:
			diag.Fallback("the model's answer as proof of mail "+m.ID, "it is not in Claude Code's transcript")
			refs = append(refs, m.ref)
		case m.drops < maxDrops:
			diag.Fallback("sending mail "+m.ID+" again", "Claude Code took it and dropped it")
			m.drops, m.heard, m.post = m.drops+1, false, 0
			delete(p.taken, m.ref)
		default:
			stuck = true
		}
	}
	p.mu.Unlock()
	if stuck {
		p.host.Report(agent.MailDelayed{Reason: "Claude Code keeps dropping a message, which stays in the inbox: does a UserPromptSubmit hook block it?"})
	}
	p.kept(refs)
	p.stir()
}
