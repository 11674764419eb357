package worktree

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ciurma/internal/statefile"
	"ciurma/internal/worktree/globs"
)

const (
	recordFile  = "ciurma-supplied.json"
	recordLimit = 256 << 20
)

// A suppliedFile is in a worktree without being its member's work: it was
// copied from the lead's checkout, or made as the worktree was set up. Once it
// has been changed it is work like any other.
type suppliedFile struct {
	Digest  string `json:"digest"`            // of what was supplied; empty for a tracked file that was taken away
	Copy    bool   `json:"copy,omitempty"`    // it is from the lead's checkout
	Ignored bool   `json:"ignored,omitempty"` // the branch's own rules keep it out of commits
	Private bool   `json:"private,omitempty"` // it may hold a secret, so it stays out of commits even once it is edited
}

// A supply is the record of a checkout's supplied files, by path.
type supply struct {
	checkout
	files map[string]suppliedFile

	leftAlone string // see Config.Ignoring
}

// stateFile names a file in a worktree's own git folder, which goes when the worktree does.
func (c checkout) stateFile(name string) (path string, isWorktree bool) {
	link, _ := os.ReadFile(c.path(".git")) // it is a folder in a main checkout
	dir, isWorktree := strings.CutPrefix(strings.TrimSpace(string(link)), gitLinkPrefix)
	return filepath.Join(absolute(globs.Resolve(string(c)), dir), name), isWorktree
}

func (c checkout) supply() (supply, error) {
	s := supply{checkout: c, files: map[string]suppliedFile{}}
	if path, isWorktree := c.stateFile(recordFile); isWorktree && exists(path) {
		return s, statefile.ReadJSON(path, recordLimit, &s.files)
	}
	return s, nil
}

// add records files as they are now, and hides them from git. Those that git
// ignores in the lead's checkout are private, whatever the branch's rules say.
func (s supply) add(ctx context.Context, lead checkout, added map[string]suppliedFile) error {
	if len(added)+len(s.files) == 0 {
		return nil
	}
	changes, changesErr := s.changes(ctx)
	ignoredByLead, leadErr := lead.ignored(ctx)
	if err := errors.Join(changesErr, leadErr); err != nil {
		return err
	}
	seen := paths(changes)
	for path, file := range added {
		_, shows := slices.BinarySearch(seen, path)
		former, known := s.files[path]
		file.Ignored = !shows && (!known || former.Ignored)
		file.Private = file.Private || slices.ContainsFunc(lineage(path), func(path string) bool { return ignoredByLead[path] })
		s.files[path] = file
	}
	return s.hide(ctx)
}

// ignored returns the files that git ignores, with a folder in the place of all that it holds.
func (c checkout) ignored(ctx context.Context) (map[string]bool, error) {
	out, err := c.git(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	ignored := map[string]bool{}
	for _, path := range splitNUL(out) {
		ignored[filepath.Clean(path)] = true
	}
	return ignored, err
}

// intact reports whether path is just as it was supplied. A path that ends in a
// slash is a folder, and all its files must be.
func (s supply) intact(path string) bool {
	if !strings.HasSuffix(path, "/") {
		file, supplied := s.files[path]
		return supplied && file.Digest == digest(s.path(path))
	}
	return fs.WalkDir(os.DirFS(string(s.checkout)), filepath.Clean(path), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !s.intact(path) {
			return fs.ErrInvalid
		}
		return err
	}) == nil
}

// work takes the supplied files out of changes, and adds those that were edited
// since, which git may not see. Edits that are not to be committed are added only if asked for.
func (c checkout) work(ctx context.Context, changes []change, uncommittableToo bool) ([]change, error) {
	s, err := c.supply()
	if len(s.files) == 0 || err != nil {
		return changes, err
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return !c.staged() && (s.files[c.path].Private || s.intact(c.path)) })
	touched := slices.DeleteFunc(slices.Collect(maps.Keys(s.files)), func(path string) bool {
		file := s.files[path]
		if file.Private && strings.HasPrefix(file.Digest, linkTo) && digest(c.path(path)) == notAFile {
			return true // packages were installed in the place of a link to the user's
		}
		return (file.Ignored || file.Private) && !uncommittableToo || s.intact(path)
	})
	states, err := c.states(ctx, touched)
	for _, path := range touched {
		if state := states[path]; state.edited || !state.tracked && exists(c.path(path)) {
			changes = append(changes, change{index: ' ', file: 'M', path: path})
		}
	}
	return changes, err
}

// A fileState is how a file stands with the index. An untracked one has the zero value.
type fileState struct {
	tracked bool
	edited  bool // it is not what the index has
	marked  bool // git has been told to assume that it is
}

func (c checkout) states(ctx context.Context, paths []string) (map[string]fileState, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	files, indexErr := c.indexedFiles(ctx)
	paths = slices.Sorted(slices.Values(paths))
	files = slices.DeleteFunc(files, func(f indexedFile) bool {
		_, asked := slices.BinarySearch(paths, f.path)
		return !asked
	})
	edited, err := c.edited(ctx, files)
	states := map[string]fileState{}
	for _, f := range files {
		states[f.path] = fileState{tracked: true, edited: slices.Contains(edited, f.path), marked: f.assumeUnchanged() || f.tag == 's'}
	}
	return states, errors.Join(indexErr, err)
}

// notAFile is the digest of a folder, or of what cannot be read.
const notAFile = "?"

// linkTo begins the digest of a symlink.
const linkTo = "-> "

// addedSchema matches the line that an agent may add to its settings as it starts, which is nobody's work.
var addedSchema = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\{\n *"\$schema": "[^"]*",`) })

// digest sums up a file or a symlink. It is empty if there is none.
func digest(path string) string {
	info, err := os.Lstat(path)
	if err != nil {
		return ""
	}
	if target, err := os.Readlink(path); err == nil {
		return linkTo + target
	}
	if !info.Mode().IsRegular() {
		return notAFile
	}
	file, err := os.Open(path)
	if err != nil {
		return notAFile
	}
	defer file.Close()
	content, sum := bufio.NewReader(file), sha256.New()
	start, _ := content.Peek(200) // it may be shorter
	if schema := addedSchema().Find(start); schema != nil {
		_, _ = content.Discard(len(schema)) // it has been read
		sum.Write([]byte("{"))
	}
	if _, err := io.Copy(sum, content); err != nil {
		return notAFile
	}
	return fmt.Sprintf("%x %o", sum.Sum(nil), info.Mode()&0o100)
}

// copyFile puts a copy of from in the place of whatever file is at to.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, statErr := source.Stat()
	if err := errors.Join(statErr, os.MkdirAll(filepath.Dir(to), 0o777), removeFile(to)); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

func symlink(target, path string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.Symlink(target, path))
}

func removeFile(path string) error {
	if err := os.Remove(path); !os.IsNotExist(err) {
		return err
	}
	return nil
}
