package tasks

import (
	"errors"
	"slices"
	"strings"
)

// checkChange checks the step from before to after against the rules. It judges only
// what changed, so a task that another program left in a bad state can be fixed.
func (l *List) checkChange(before, after Task) error {
	switch {
	case after.ID != before.ID:
		return refuse("the id of task %s cannot change", before.ID)
	case !slices.Equal(after.Blocks, before.Blocks):
		return refuse("to make a task wait for task %s, change the task that waits", after.ID)
	}
	if err := after.Status.validate(); err != nil {
		return refuse("%v", err)
	}
	if after.Subject != before.Subject {
		if err := checkSubject(after.Subject); err != nil {
			return err
		}
	}
	if err := l.checkNewBlockers(after.ID, except(after.BlockedBy, before.BlockedBy)); err != nil {
		return err
	}
	if after.Status == InProgress && before.Status != InProgress {
		return l.checkUnblocked(after)
	}
	return nil
}

func checkSubject(subject string) error {
	if strings.TrimSpace(subject) == "" {
		return refuse("a task needs a subject")
	}
	return nil
}

func (l *List) checkUnblocked(t Task) error {
	if blockers := l.Blockers(t); len(blockers) > 0 {
		return refuse("task %s is blocked by %s", t.ID, strings.Join(blockers, ", "))
	}
	return nil
}

func (l *List) checkClaim(t Task, owner string) error {
	switch {
	case owner == "":
		return refuse("a claim on task %s needs an owner", t.ID)
	case t.Status == Completed:
		return refuse("task %s is already completed", t.ID)
	case t.Owner != "" && t.Owner != owner:
		return refuse("task %s is already claimed by %s", t.ID, t.Owner)
	case t.Owner == owner && t.Status == InProgress:
		return nil
	}
	return l.checkUnblocked(t)
}

func (l *List) checkNewBlockers(id string, blockers []string) error {
	for _, blocker := range blockers {
		if err := l.checkBlocker(id, blocker); err != nil {
			return err
		}
	}
	// Nothing waits for a task that is yet to be created, which spares the search.
	if len(blockers) == 0 || !l.exists(id) {
		return nil
	}
	if chain := l.chainTo(id, blockers, map[string]bool{}); chain != nil {
		slices.Reverse(chain)
		return refuse("task %s cannot depend on task %s: that makes a cycle (%s -> %s)", id, chain[0], id, strings.Join(chain, " -> "))
	}
	return nil
}

func (l *List) checkBlocker(id, blockerID string) error {
	if blockerID == id {
		return refuse("task %s cannot depend on itself", id)
	}
	blocker, err := l.read(blockerID)
	switch {
	case errors.Is(err, ErrNotFound):
		return refuse("cannot depend on a missing task: %v", err)
	case err != nil:
		return refuse("cannot depend on a damaged task: %v", err)
	}
	setMember(&blocker.Blocks, id, true)
	_, err = encode(blocker)
	return err
}

// chainTo returns a chain of dependencies that leads from one of starts to
// goal, goal first, or nil.
func (l *List) chainTo(goal string, starts []string, visited map[string]bool) []string {
	for _, id := range starts {
		if id == goal {
			return []string{id}
		}
		if visited[id] {
			continue
		}
		visited[id] = true
		if t, err := l.read(id); err == nil {
			if chain := l.chainTo(goal, t.BlockedBy, visited); chain != nil {
				return append(chain, id)
			}
		}
	}
	return nil
}
