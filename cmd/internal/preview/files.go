package preview

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"ciurma/internal/spelling"
	"ciurma/internal/statefile"
	"ciurma/internal/worktree/globs"
)

// maxFile is the size of the largest file that a diff is made against.
const maxFile = 8 << 20

// A folder is where a member works. It is empty if that is not known.
type folder string

// name gives a path relative to the folder, and says where it really leads if that is elsewhere.
func (f folder) name(path string) string {
	if f == "" || !filepath.IsAbs(path) {
		return path
	}
	root, reached := globs.Resolve(string(f)), globs.Resolve(path)
	name, inside := spelling.Rel(root, reached)
	if !inside {
		name = reached + " (outside its folder)"
	}
	given, err := filepath.Rel(string(f), path)
	if err == nil && filepath.IsLocal(given) && filepath.Join(root, given) != reached {
		return given + ", a link to " + name
	}
	return name
}

// explain says which folder "." is.
func (f folder) explain(name string) string {
	if name == "." {
		return ". (" + filepath.Base(string(f)) + ")"
	}
	return name
}

// read returns the text of a file. Its errors follow "the file", and do not repeat the path.
func (b *builder) read(path string) (string, error) {
	if !b.readsFiles {
		return "", errors.New("is read only for the user")
	}
	info, err := os.Stat(path)
	b.files = append(b.files, stamp{path, info})
	if err == nil && !info.Mode().IsRegular() { // even to open a device or a FIFO can do something
		return "", errors.New("is not a regular file")
	}
	content, err := statefile.ReadRaw(path, maxFile)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", errMissing
	case errors.Is(err, statefile.ErrTooLarge):
		return "", errors.New("is over 8 MiB")
	case err != nil:
		return "", errors.New("cannot be read: " + err.Error())
	}
	if content = statefile.Text(content); bytes.IndexByte(content, 0) >= 0 {
		return "", errors.New("is binary")
	}
	return string(content), nil
}

var errMissing = errors.New("does not exist")

// A stamp is how a file was when it was read. Its info is nil if there was none.
type stamp struct {
	path string
	info fs.FileInfo
}

// Stale reports whether a file has changed since its diff was made.
func (p *Preview) Stale() bool {
	return slices.ContainsFunc(p.files, func(was stamp) bool {
		now, _ := os.Stat(was.path)
		if now == nil || was.info == nil {
			return (now == nil) != (was.info == nil)
		}
		return now.Mode().IsRegular() && (now.Size() != was.info.Size() || !now.ModTime().Equal(was.info.ModTime()))
	})
}
