package team

import (
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/statefile"
)

// leftovers has a line about each worktree or pane that one end of a team left in place.
type leftovers struct {
	EndedAt time.Time `json:"endedAt"`
	Lines   []string  `json:"lines"`
}

func (t Team) leftoversFile() string { return t.privatePath("leftovers.json") }

// SaveLeftovers keeps what a team that has just ended left in place, for
// whoever watched it from another process.
func (t Team) SaveLeftovers(lines []string) {
	if meta, err := t.Meta(); err == nil && len(lines) > 0 {
		diag.Ignore("note what the team left", statefile.WriteJSON(t.leftoversFile(), leftovers{meta.EndedAt, lines}))
	}
}

// Leftovers returns what was saved at the team's latest end, if anything was.
func (t Team) Leftovers() []string {
	var saved leftovers
	meta, err := t.Meta()
	if err != nil || statefile.ReadJSON(t.leftoversFile(), maxFile, &saved) != nil || !saved.EndedAt.Equal(meta.EndedAt) {
		return nil
	}
	return saved.Lines
}
