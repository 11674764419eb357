package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/statefile"
	"ciurma/internal/worktree"
	"ciurma/tasks"
)

// A worktreeRecord is a worktree that the team made. Its record lies beside it and
// outlives the member's, so that no work is forgotten when a name is used again.
type worktreeRecord struct {
	Owner string        `json:"owner"`
	Tree  worktree.Tree `json:"worktree"`
}

func (t Team) worktreeFile(name string) string { return t.privatePath("worktrees", name+".json") }

// CreateWorktree gives a member a git worktree of its own, from the HEAD of repo.
func (t Team) CreateWorktree(ctx context.Context, repo, name string, env []string) (*worktree.Tree, error) {
	dir, err := t.makeWorktreesDir(env)
	if err != nil {
		return nil, err
	}
	tree, err := worktree.Create(ctx, repo, filepath.Join(dir, name), "ciurma/"+t.Name+"/"+name)
	if err != nil {
		return nil, Refusef("%s cannot have a worktree: %v", name, err)
	}
	return &tree, statefile.WriteJSON(t.worktreeFile(name), worktreeRecord{Owner: name, Tree: tree})
}

// makeWorktreesDir returns the folder of the team's worktrees. Claude Code asks before
// every edit inside its own folder, so under such a root the worktrees are in
// the user's data folder, and only a link to them is in the team's.
func (t Team) makeWorktreesDir(env []string) (string, error) {
	link, dir := t.privatePath("worktrees"), t.privatePath("worktrees")
	if target, err := os.Readlink(link); err == nil {
		dir = target
	} else if t.Root == environ.Get(env, "CLAUDE_CONFIG_DIR") || strings.Contains(t.Root+"/", "/.claude/") {
		data := cmp.Or(environ.Get(env, "XDG_DATA_HOME"), filepath.Join(environ.Get(env, "HOME"), ".local", "share"))
		dir = filepath.Join(data, "ciurma", fmt.Sprintf("%s-%08x", t.Name, crc32.ChecksumIEEE([]byte(t.Root))), "worktrees")
		if err := os.Symlink(dir, link); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return dir, os.MkdirAll(dir, 0o700)
}

// removeWorktreesDir removes the folders that makeWorktreesDir made elsewhere, if they are empty.
func (t Team) removeWorktreesDir() {
	if dir, err := os.Readlink(t.privatePath("worktrees")); err == nil {
		_ = os.Remove(dir)
		_ = os.Remove(filepath.Dir(dir))
	}
}

// DiscardWorktree undoes CreateWorktree, for a spawn that failed.
func (t Team) DiscardWorktree(ctx context.Context, m Member) error {
	if err := m.Tree.Discard(ctx); err != nil {
		return err
	}
	return os.Remove(t.worktreeFile(m.Name))
}

// RemoveWorktrees removes the worktree and branch of the member, or of All, where
// they are clean and merged and the owner has no open task. It returns a line
// about each that it kept.
func (t Team) RemoveWorktrees(ctx context.Context, name string) (kept []string) {
	entries, _ := os.ReadDir(t.privatePath("worktrees"))
	for _, entry := range entries {
		var p worktreeRecord
		if filepath.Ext(entry.Name()) != ".json" || name != All && entry.Name() != name+".json" {
			continue
		}
		if err := statefile.ReadJSON(t.privatePath("worktrees", entry.Name()), maxFile, &p); err != nil {
			kept = append(kept, err.Error())
		} else if why := t.removeWorktree(ctx, p); why != "" {
			kept = append(kept, fmt.Sprintf("kept the worktree of %s at %s, on branch %s: %s", p.Owner, p.Tree.Path, p.Tree.Branch, why))
		}
	}
	return kept
}

func (t Team) removeWorktree(ctx context.Context, p worktreeRecord) (why string) {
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
		diag.Ignore("forget a worktree", os.Remove(t.worktreeFile(p.Owner))) // Remove passes over a tree that is gone
	}
	return why
}

// HasWorktree reports whether a member's worktree is still there.
func (t Team) HasWorktree(name string) bool { return exists(t.worktreeFile(name)) }
