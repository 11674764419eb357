package team

// This file is what a folder of a member's own, as 'spawn --dir' gives it, means
// for its hooks, its files and its commits.

import (
	"context"
	"slices"

	"ciurma/internal/hooks"
	"ciurma/internal/spelling"
)

// FolderHooks are the hooks for the members in a folder other than the team's.
type FolderHooks struct {
	Folder string    `json:"folder"`
	Hooks  hooks.Set `json:"hooks"`
}

// SetFolderHooks gives a folder its hooks, in place of any that it had.
func (m *Meta) SetFolderHooks(f FolderHooks) {
	m.FolderHooks = append(slices.DeleteFunc(m.FolderHooks, func(other FolderHooks) bool { return other.Folder == f.Folder }), f)
}

// hooksFor returns the hooks for the events that concern a member.
func (m Meta) hooksFor(about Member) hooks.Set {
	if i := slices.IndexFunc(m.FolderHooks, func(f FolderHooks) bool { return f.Folder == about.Folder }); i >= 0 {
		return m.FolderHooks[i].Hooks
	}
	return m.Hooks
}

// hasOwnFiles reports whether a member's folder is apart from the team's. One
// beneath it, in the same checkout, has the same files under the same names.
func (m Meta) hasOwnFiles(member Member) bool {
	if member.Folder == "" {
		return false
	}
	_, beneath := spelling.Rel(resolved(m.Dir), member.Folder)
	return !beneath || !spelling.Same(repository(m.Dir), repository(member.Folder))
}

// filesRoot returns the folder at which the file patterns of a member's tasks
// start, or "" for the team's own.
func (m Meta) filesRoot(member Member) string {
	switch {
	case m.hasOwnFiles(member), member.Folder == "" && member.Tree != nil:
		return member.Dir
	case member.Tree != nil:
		return member.Tree.Workdir(m.Dir)
	}
	return ""
}

// otherRepository returns the git folder behind a member's worktree, or "" if
// that is the team's own or there is no worktree.
func (t Team) otherRepository(ctx context.Context, m Member) string {
	if m.Folder == "" || m.Tree == nil {
		return ""
	}
	meta, _ := t.Meta() // whoever changes a task reports what cannot be read
	if m.Tree.SharesRepository(ctx, resolved(meta.Dir)) {
		return ""
	}
	return resolved(m.Tree.CommonDir)
}
