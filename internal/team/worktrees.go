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
	"strings"

	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/plain"
	"ciurma/internal/spelling"
	"ciurma/internal/statefile"
	"ciurma/internal/worktree"
)

// A worktreeRecord is a worktree that the team made. Its record lies beside it and
// outlives the member's, so that no work is forgotten when a name is used again.
type worktreeRecord struct {
	Owner string        `json:"owner"`
	Tree  worktree.Tree `json:"worktree"`

	// NeedsSetup is true from when a deleted folder is made again until it is prepared.
	NeedsSetup bool `json:"needsSetup,omitempty"`
	// Fingerprint is the worktree's when it was prepared, and no agent had run in it.
	Fingerprint string `json:"fingerprint,omitempty"`
}

func (r worktreeRecord) keptBecause(why string) string {
	return fmt.Sprintf("kept the worktree of %s at %s, on branch %s: %s", r.Owner, r.Tree.Path, r.Tree.Branch, why)
}

func (t Team) worktreeFile(name string) string { return t.privatePath("worktrees", name+".json") }

func (t Team) readWorktree(name string) (r worktreeRecord, err error) {
	err = statefile.ReadJSON(t.worktreeFile(name), maxFile, &r)
	return r, err
}

func (t Team) writeWorktree(r worktreeRecord) error {
	if err := statefile.WriteJSON(t.worktreeFile(r.Owner), r); err != nil {
		return fmt.Errorf("record the worktree of %s: %w", r.Owner, err)
	}
	return nil
}

// A WorktreePlan says how a member's worktree is made ready.
type WorktreePlan struct {
	Dir      string          // the folder that the member was spawned in
	Env      []string        // the lead's environment
	AgentEnv []string        // the member's, which the set-up has too
	Setup    string          // the command that prepares a new folder, if any
	Config   worktree.Config // the files that the member's agent reads
}

// PrepareWorktree sees to it that a member has a worktree to run in, and sets its
// Tree and Dir. A new member gets one from that folder's HEAD or, after an error,
// none. One that comes back gets its own, with whatever was deleted made again.
// The remarks say what the member does not have as it would in the lead's checkout.
func (t Team) PrepareWorktree(ctx context.Context, m *Member, plan WorktreePlan) (remarks []string, err error) {
	p := preparation{WorktreePlan: plan}
	var tree worktree.Tree
	if m.Tree == nil {
		tree, err = t.createWorktree(ctx, m.Name, &p)
	} else {
		tree, err = t.restoreWorktree(ctx, *m, &p)
	}
	if err != nil {
		return nil, err
	}
	if m.Tree == nil || !exists(m.Dir) {
		m.Dir = tree.Workdir(plan.Dir)
	}
	m.Tree = &tree
	return p.remarks, nil
}

type preparation struct {
	WorktreePlan
	remarks []string
}

// prepareFresh readies a folder that was just made, and so holds no work yet.
func (p *preparation) prepareFresh(ctx context.Context, tree worktree.Tree) error {
	if tree.HookFailure != "" {
		p.remarks = append(p.remarks, "the repository's post-checkout hook failed in the worktree: "+plain.Short(tree.HookFailure, 300))
	}
	if err := tree.Prepare(ctx, func() error { return tree.Setup(ctx, p.Setup, p.AgentEnv) }); err != nil {
		return err
	}
	err := p.carry(ctx, tree, true)
	p.remarks = append(p.remarks, tree.Differences(ctx, p.Dir, p.AgentEnv)...)
	return err
}

func (p *preparation) carry(ctx context.Context, tree worktree.Tree, fresh bool) error {
	remarks, err := tree.Carry(ctx, p.Config, p.Dir, fresh)
	p.remarks = append(p.remarks, remarks...)
	return err
}

func (t Team) createWorktree(ctx context.Context, name string, p *preparation) (worktree.Tree, error) {
	dir, err := t.makeWorktreesDir(p.Env)
	if err != nil {
		return worktree.Tree{}, err
	}
	if kept := t.RemoveWorktrees(ctx, name); len(kept) > 0 {
		return worktree.Tree{}, Refusef("%s cannot have a worktree, as an earlier one already exists: land that with 'ciurma land %[1]s', or choose another name (%s)", name, kept[0])
	}
	tree, err := worktree.Create(ctx, p.Dir, filepath.Join(dir, name), worktree.BranchPrefix+t.Name+"/"+name)
	if err != nil {
		return tree, Refusef("%s cannot have a worktree: %v", name, err)
	}
	if err := t.setUpNew(ctx, worktreeRecord{Owner: name, Tree: tree}, p); err != nil {
		tree.EndSetup()
		if discardErr := tree.Discard(context.WithoutCancel(ctx)); discardErr != nil {
			return tree, errors.Join(err, discardErr)
		}
		t.forgetWorktree(name)
		return tree, err
	}
	return tree, nil
}

// setUpNew records a new worktree before it prepares it, so that one is found after a crash.
func (t Team) setUpNew(ctx context.Context, r worktreeRecord, p *preparation) (err error) {
	if err := t.writeWorktree(r); err != nil {
		return err
	}
	if err := p.prepareFresh(ctx, r.Tree); err != nil {
		return fmt.Errorf("prepare the worktree of %s: %w", r.Owner, err)
	}
	r.Fingerprint, err = r.Tree.Fingerprint(ctx)
	diag.Ignore("fingerprint a worktree", err) // without one, a failed spawn keeps more
	return t.writeWorktree(r)
}

// restoreWorktree deletes nothing when it fails, and the next launch tries again.
func (t Team) restoreWorktree(ctx context.Context, m Member, p *preparation) (worktree.Tree, error) {
	stored, err := t.readWorktree(m.Name)
	r := stored
	if err != nil { // it was merged and so removed, or only its record is lost
		r = worktreeRecord{Owner: m.Name, Tree: *m.Tree}
		if _, err := t.makeWorktreesDir(p.Env); err != nil {
			return r.Tree, err
		}
	}
	fresh := r.Tree.Missing()
	r.NeedsSetup = r.NeedsSetup || fresh
	if r != stored {
		if err := t.writeWorktree(r); err != nil {
			return r.Tree, err
		}
	}
	if r.Tree, err = r.Tree.Restore(ctx); err != nil {
		return r.Tree, err
	}
	if !r.NeedsSetup {
		return r.Tree, p.carry(ctx, r.Tree, false)
	}
	r.Tree.EndSetup() // that of the folder which was deleted
	if fresh {
		err = p.prepareFresh(ctx, r.Tree)
	} else if err = r.Tree.Setup(ctx, p.Setup, p.AgentEnv); err == nil { // someone may have worked there since it failed
		err = p.carry(ctx, r.Tree, false)
	}
	if err != nil {
		err = fmt.Errorf("prepare the worktree of %s: %w", m.Name, err)
	}
	r.NeedsSetup = err != nil
	return r.Tree, errors.Join(err, t.writeWorktree(r))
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

// DiscardWorktree takes back the worktree of a spawn that failed. If the agent
// left work in it, it stays, and the error says where.
func (t Team) DiscardWorktree(ctx context.Context, m Member) error {
	r, err := t.readWorktree(m.Name)
	if err != nil {
		r = worktreeRecord{Owner: m.Name, Tree: *m.Tree} // without a fingerprint, more is kept
	}
	r.Tree.EndSetup()
	why, err := r.Tree.RemoveUnused(ctx, r.Fingerprint)
	if err != nil {
		why = err.Error()
	}
	if why != "" {
		return errors.New(r.keptBecause(why))
	}
	t.forgetWorktree(m.Name)
	return nil
}

// RemoveWorktrees removes the worktree and branch of the member, or of All, where
// that loses no work and the owner has no open task. It returns a line about each
// that it kept.
func (t Team) RemoveWorktrees(ctx context.Context, name string) (kept []string) {
	owners, err := t.WorktreeOwners()
	if err != nil {
		return []string{"kept the worktrees: " + err.Error()}
	}
	for _, owner := range owners {
		if name != All && !spelling.Same(t.worktreeFile(owner), t.worktreeFile(name)) {
			continue
		}
		if r, err := t.readWorktree(owner); err != nil {
			kept = append(kept, err.Error())
		} else if why := t.removeWorktree(ctx, r); why != "" {
			if name == All { // the line is for the user, and no lead is left to ask
				why += t.howToLand(ctx, r)
			}
			kept = append(kept, r.keptBecause(why))
		}
	}
	return kept
}

// howToLand ends the line about a worktree that is kept, if its branch has commits to land.
func (t Team) howToLand(ctx context.Context, r worktreeRecord) string {
	if stat, err := r.Tree.Stat(ctx); err != nil || stat.Ahead == 0 {
		return ""
	}
	return fmt.Sprintf("; to land its commits: ciurma land --team %s %s", t.Name, r.Owner)
}

func (t Team) removeWorktree(ctx context.Context, r worktreeRecord) (why string) {
	r.Tree.EndSetup()                                               // first, since it may still be writing there
	diag.Ignore("tidy up after a landing", r.Tree.TidyScratch(ctx)) // the next landing tries again
	list, err := t.Tasks()
	if err != nil {
		return err.Error()
	}
	if list.keepsBusy(r.Owner) {
		return "its owner has an open task"
	}
	if why, err = r.Tree.Remove(ctx); err != nil {
		return err.Error()
	}
	if why == "" {
		t.forgetWorktree(r.Owner)
	}
	return why
}

// forgetWorktree removes the record of a worktree that is gone. One that stays goes at the next removal.
func (t Team) forgetWorktree(name string) {
	diag.Ignore("forget a worktree", os.Remove(t.worktreeFile(name)))
}

// WorktreeOwners lists the names that the team's remaining worktrees were made for.
func (t Team) WorktreeOwners() (owners []string, err error) {
	entries, err := os.ReadDir(t.privatePath("worktrees"))
	for _, entry := range entries {
		if owner, isRecord := strings.CutSuffix(entry.Name(), ".json"); isRecord {
			owners = append(owners, owner)
		}
	}
	return owners, ignoreMissing(err)
}

// HasWorktree reports whether a member's worktree is still there.
func (t Team) HasWorktree(name string) bool { return exists(t.worktreeFile(name)) }
