package runner

import (
	"slices"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/health"
)

// vitals are what a host keeps in order to judge its member's health. Progress
// is never written down, and only a member at work has a timer.
type vitals struct {
	stallAfter  time.Duration
	paused      bool
	turnBegan   time.Time
	silentSince time.Time   // see health.Signs
	alarm       *time.Timer // rings when a stall is due
}

// noteProgress takes in an event that shows the member at work. It is called with
// the lock held, as are all here but notePause.
func (h *host) noteProgress(event agent.Event) {
	switch event.(type) {
	case agent.Progressed, agent.ToolCalled, agent.ToolEnded, agent.Said, agent.TokenUsage:
		h.vitals.silentSince = time.Now()
	}
}

// notePause keeps a paused team from stalling.
func (h *host) notePause(paused bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.vitals.paused != paused {
		h.vitals.paused = paused
		h.reassess()
	}
}

// expectsProgress reports whether the member is at work that ciurma can see, and waits for nobody.
func (h *host) expectsProgress() bool {
	return h.agent.State == team.Working && h.member.Kind != team.Command && !h.vitals.paused && !h.hasQuestion() &&
		!slices.ContainsFunc(h.activity.Recent.Calls, waitsForSupervisor)
}

// waitsForSupervisor reports whether a call is a request of the lead's. That has deadlines of its own, unless it waits for the user.
func waitsForSupervisor(c team.Call) bool {
	return c.Outcome == team.CallRunning && slices.Contains(team.LeadTools(), c.Tool)
}

// assess works out the member's troubles, and sees to it that a stall is noticed.
func (h *host) assess() {
	v, a, now := &h.vitals, &h.activity, time.Now()
	switch {
	case !h.expectsProgress():
		v.silentSince = time.Time{}
	case v.silentSince.IsZero():
		v.silentSince = now
	}
	signs := health.Signs{SilentSince: v.silentSince, StallAfter: v.stallAfter, Calls: a.Recent.Calls, TurnBegan: v.turnBegan, Context: a.Context}
	a.Troubles = health.Assess(signs, a.Troubles, now)
	if v.alarm != nil {
		v.alarm.Stop()
	}
	if due := signs.StallsAt(); due.After(now) {
		v.alarm = time.AfterFunc(due.Sub(now), func() { h.mu.Update(h.reassess) })
	}
}

// reassess publishes the member's troubles, if they have changed.
func (h *host) reassess() {
	if !h.closed {
		before := h.activity
		h.assess()
		h.publishChange(before)
	}
}
