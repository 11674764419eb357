package worktree

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"ciurma/internal/plain"
	"ciurma/internal/worktree/globs"
)

// setAsideSuffix ends the name of a member's version of a guard.
const setAsideSuffix = ".set-aside"

// Carry gives an agent that is about to run in the worktree the files that it
// would read in dir, a folder of the lead's checkout. They are copies, so no
// edit reaches the user's. fresh says that the folder has only been prepared.
//
// What the member has changed stays, unless it is a guard: that becomes the
// user's again, and the member's version, if not committed, is set aside.
func (t Tree) Carry(ctx context.Context, config Config, dir string, fresh bool) (remarks []string, err error) {
	if !exists(t.Repo) {
		return nil, nil
	}
	dir, _ = t.lead().within(dir)
	files, remarks, listErr := t.filesToCarry(ctx, config, dir)
	head, headErr := t.own().resolve(ctx, "HEAD")
	s, err := t.own().supply()
	if err := errors.Join(listErr, headErr, err); err != nil {
		return nil, err
	}
	s.leftAlone = config.Ignoring
	c := carrier{supply: s, added: map[string]suppliedFile{}, fresh: fresh, atBase: head == t.Base, remarks: remarks}
	paths := slices.Sorted(maps.Keys(files))
	states, err := s.states(ctx, paths)
	for _, path := range paths {
		if err == nil {
			err = c.carry(path, files[path], states[path])
		}
	}
	if err := errors.Join(err, s.add(ctx, t.lead(), c.added)); err != nil {
		return nil, fmt.Errorf("copy the project's settings to %s: %w", t.Path, err)
	}
	return append(c.remarks, t.missingScripts(files)...), nil
}

type carriedFile struct {
	from  string // the user's, which need not exist
	guard bool
}

// filesToCarry returns, by its path in the worktree, each of the agent's files that
// either side has. The remarks name those that the worktree cannot have.
func (t Tree) filesToCarry(ctx context.Context, config Config, dir string) (files map[string]carriedFile, remarks []string, err error) {
	theirs, theirsErr := t.lead().configFiles(ctx, config, dir)
	ours, oursErr := t.own().configFiles(ctx, config, dir)
	if err := errors.Join(theirsErr, oursErr); err != nil {
		return nil, nil, err
	}
	sources := map[string]string{}
	for _, path := range slices.Concat(ours, theirs) {
		sources[path] = t.lead().path(path)
	}
	var lacking []string
	for _, file := range t.filesAbove(config) {
		if filepath.Ext(file) == ".md" {
			sources[filepath.Join(config.Rules, "above", file)] = file
		} else {
			lacking = append(lacking, file)
		}
	}
	files = map[string]carriedFile{}
	for _, path := range slices.Sorted(maps.Keys(sources)) {
		from, to, guard := globs.Resolve(sources[path]), globs.Resolve(t.own().path(path)), config.guards(dir, path)
		switch rel, inside := t.own().within(to); {
		case inside:
			files[rel] = carriedFile{from: from, guard: guard || files[rel].guard}
		case digest(to) == digest(from): // a link leads to the user's own
		case guard && exists(to):
			return nil, nil, fmt.Errorf("%s leads out of the worktree to %s, which is not your version: remove that link", t.own().path(path), to)
		default:
			lacking = append(lacking, from)
		}
	}
	if len(config.Names) > 0 && t.gitDirApart() {
		remarks = append(remarks, "as git's folder lies outside your checkout, the agent takes the worktree for another project: the trust, local MCP servers and approvals that it keeps for your folder may not apply")
	}
	if len(lacking) > 0 {
		remarks = append(remarks, "in a worktree it goes without what lies outside the repository: "+plain.List(lacking))
	}
	return files, remarks, nil
}

type carrier struct {
	supply
	fresh   bool
	atBase  bool // the branch has no commit of its own
	added   map[string]suppliedFile
	remarks []string
}

// carry decides whose version of one file the worktree is to have.
func (c *carrier) carry(path string, file carriedFile, state fileState) error {
	want, have := digest(file.from), digest(c.path(path))
	if isOurIgnoreFile(c.path(path)) {
		have = ""
	}
	former, supplied := c.files[path]
	switch committed := state.tracked && !state.edited; {
	case want == notAFile:
		if have == "" && isPackages(path) {
			return c.link(path, file.from)
		}
		return nil
	case want == have:
		if supplied || !state.tracked && have != "" {
			c.added[path] = suppliedFile{Digest: have, Copy: true}
		}
		return nil
	case supplied && former.Digest == have:
		if !former.Copy {
			return nil // the set-up's own version
		}
	case committed:
		if !file.guard && (!c.fresh || !c.atBase) {
			return nil // it may be the member's commit
		}
		if !c.fresh {
			c.remarks = append(c.remarks, "your "+path+" stands in for the one on the worktree's branch")
		}
	case have == "":
		if state.tracked && !file.guard && !c.fresh {
			return nil // the member deleted it
		}
	case c.fresh:
		c.added[path] = suppliedFile{Digest: have} // the set-up made it, and git ignores it
		return nil
	case !file.guard:
		return nil // the member's edit
	default:
		if err := c.setAside(path); err != nil {
			return err
		}
	}
	c.added[path] = suppliedFile{Digest: want, Copy: true}
	if want == "" {
		return removeFile(c.path(path))
	}
	return copyFile(file.from, c.path(path))
}

// link shares a folder that is too large to copy.
func (c *carrier) link(path, target string) error {
	c.added[path] = suppliedFile{Digest: linkTo + target, Copy: true}
	return symlink(target, c.path(path))
}

func (c *carrier) setAside(path string) error {
	aside := path + setAsideSuffix
	for n := 2; exists(c.path(aside)); n++ {
		aside = path + setAsideSuffix + "-" + strconv.Itoa(n)
	}
	c.added[aside] = suppliedFile{Private: true} // with no digest it is never intact, and so keeps the worktree
	c.remarks = append(c.remarks, fmt.Sprintf("only your own %s may grant a right, so the version in the worktree is now %s", path, c.path(aside)))
	return os.Rename(c.path(path), c.path(aside))
}
