package team

import (
	"os"
	"time"
)

// RunTime returns how long the team has run, without the time between an end and a resume.
func (v View) RunTime() time.Duration {
	until := v.Meta.EndedAt
	switch {
	case v.Meta.Ended():
	case v.Condition.Live():
		until = time.Now()
	default:
		until = v.lastSignOfLife()
	}
	return v.Meta.RanBefore + max(until.Sub(v.Meta.StartedAt), 0)
}

// lastSignOfLife stands in for the end of a team that crashed.
func (v View) lastSignOfLife() (last time.Time) {
	for _, path := range []string{v.Team.historyFile(), v.Team.privatePath("bell"), v.Team.InboxDir(), v.Team.tasksDir()} {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}
