package team

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"ciurma/internal/statefile"
)

const maxDraftsFile = 64 << 20

// A Draft is a comment that the user has written, and not yet sent.
type Draft struct {
	Comment
	Code string `json:"code,omitempty"` // the beginning of its line, by which that is known again
}

func (t Team) draftsFile(name string) string { return t.privatePath("reviews", name+".json") }

// Drafts returns the unsent comments on a member's work, oldest first.
func (t Team) Drafts(name string) (drafts []Draft, err error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	if err := statefile.ReadJSON(t.draftsFile(name), maxDraftsFile, &drafts); !errors.Is(err, fs.ErrNotExist) {
		return drafts, err
	}
	return nil, nil
}

// ChangeDrafts replaces those comments with what change makes of them. Boards that are open at once take turns.
func (a Actor) ChangeDrafts(ctx context.Context, name string, change func([]Draft) []Draft) error {
	if err := a.OnlyUser("comment on a diff"); err != nil {
		return err
	}
	file := a.Team.draftsFile(name)
	return a.Team.lockedWithin(ctx, func() error {
		drafts, err := a.Team.Drafts(name)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		return statefile.WriteJSON(file, change(drafts))
	})
}
