package runner

import (
	"reflect"
	"time"

	"ciurma/internal/team"
)

// recentDelay is how long a tool call may take to show. Those of one such span
// cost one write together, and the agent waits for none.
const recentDelay = 250 * time.Millisecond

// publishChange publishes what has changed since before. It is called with the lock held.
func (h *host) publishChange(before team.Activity) {
	recent := before.Recent
	before.Recent = h.activity.Recent
	switch {
	case !reflect.DeepEqual(before, h.activity):
		h.publish()
	case !h.recentDue && !reflect.DeepEqual(recent, h.activity.Recent):
		h.recentDue = true
		time.AfterFunc(recentDelay, h.publishRecent)
	}
}

// publish saves the activity, and is called with the lock held. If that fails
// the agent is not held up, and the runner tries again.
func (h *host) publish() {
	h.saving.Lock()
	defer h.saving.Unlock()
	h.recentDue = false
	h.save(h.activity)
}

// publishRecent saves the activity if that is still due. It lets go of the
// host's lock first, so that the next tool call does not wait for the disk.
func (h *host) publishRecent() {
	h.mu.Lock()
	h.saving.Lock()
	defer h.saving.Unlock()
	activity, due := h.activity, h.recentDue
	h.recentDue = false
	h.mu.Unlock()
	if due {
		h.save(activity)
	}
}

func (h *host) save(activity team.Activity) {
	if h.actor.Team.SaveActivity(h.actor.Name, activity) != nil {
		h.runner.activityOwed()
	}
}

func (h *host) publishAgain() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.saving.Lock()
	defer h.saving.Unlock()
	return h.actor.Team.SaveActivity(h.actor.Name, h.activity)
}
