package team

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ciurma/internal/statefile"
	"ciurma/internal/worktree"
	"ciurma/tasks"
)

// A plot is a worktree that the team made. Its record lies beside it and
// outlives the member's, so that no work is forgotten when a name is used again.
type plot struct {
	Owner string        `json:"owner"`
	Tree  worktree.Tree `json:"worktree"`
}

func (t Team) plotFile(name string) string { return t.own("worktrees", name+".json") }

// PlantTree gives a member a git worktree of its own, from the HEAD of dir.
func (t Team) PlantTree(ctx context.Context, dir, name string) (*worktree.Tree, error) {
	if err := os.MkdirAll(t.own("worktrees"), 0o700); err != nil {
		return nil, err
	}
	tree, err := worktree.Create(ctx, dir, t.own("worktrees", name), "ciurma/"+t.Name+"/"+name)
	if err != nil {
		return nil, Refuse("%s cannot have a worktree: %v", name, err)
	}
	return &tree, statefile.WriteJSON(t.plotFile(name), plot{Owner: name, Tree: tree})
}

// DiscardTree undoes PlantTree, for a spawn that failed.
func (t Team) DiscardTree(ctx context.Context, m Member) error {
	if err := m.Tree.Discard(ctx); err != nil {
		return err
	}
	return os.Remove(t.plotFile(m.Name))
}

// ClearTrees removes the worktree and branch of the member, or of All, where
// they are clean and merged and the owner has no open task. It returns a line
// about each that it kept.
func (t Team) ClearTrees(ctx context.Context, name string) (kept []string) {
	entries, _ := os.ReadDir(t.own("worktrees"))
	for _, entry := range entries {
		var p plot
		if filepath.Ext(entry.Name()) != ".json" || name != All && entry.Name() != name+".json" {
			continue
		}
		if err := statefile.ReadJSON(t.own("worktrees", entry.Name()), maxFile, &p); err != nil {
			kept = append(kept, err.Error())
		} else if why := t.clear(ctx, p); why != "" {
			kept = append(kept, fmt.Sprintf("kept the worktree of %s at %s, on branch %s: %s", p.Owner, p.Tree.Path, p.Tree.Branch, why))
		}
	}
	return kept
}

func (t Team) clear(ctx context.Context, p plot) (why string) {
	list, err := t.Tasks()
	if err != nil {
		return err.Error()
	}
	if slices.ContainsFunc(list.Tasks, func(t Task) bool { return t.Owner == p.Owner && t.Status != tasks.Completed }) {
		return "its owner has an open task"
	}
	if why, err = p.Tree.Remove(ctx); err != nil {
		return err.Error()
	}
	if why == "" {
		_ = os.Remove(t.plotFile(p.Owner)) // Remove passes over a tree that is gone
	}
	return why
}

// HasTree reports whether a member's worktree is still there.
func (t Team) HasTree(name string) bool { return exists(t.plotFile(name)) }
