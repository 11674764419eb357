package claude

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// asideFolder holds the transcripts of teammates, beside the projects' folders. There
// Claude Code still finds one by its id, and removes it after cleanupPeriodDays.
const asideFolder = "ciurma-teammates"

// setAside moves a transcript to asideFolder, and leaves a symbolic link in its place.
// Claude Code reads and appends through the link, but --continue and the picker pass it over.
//
// The path leads to the same file at every step, so Claude Code may be writing,
// and a failure loses nothing.
func setAside(path string) error {
	project := filepath.Dir(path)
	projects := filepath.Dir(project)
	if filepath.Base(projects) != "projects" || filepath.Base(project) == asideFolder {
		return nil
	}
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return err
	}
	folder := filepath.Join(projects, asideFolder)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	aside := filepath.Join(folder, filepath.Base(path))
	target, err := relativePath(project, folder)
	if err != nil {
		return err
	}
	err = replace(aside, func(temp string) error {
		return unix.Linkat(unix.AT_FDCWD, path, unix.AT_FDCWD, temp, unix.AT_SYMLINK_FOLLOW)
	})
	if err != nil {
		return err
	}
	removeDeadLinks(project)
	return replace(path, func(temp string) error { return os.Symlink(filepath.Join(target, filepath.Base(path)), temp) })
}

// replace puts what create makes at path, in one step.
func replace(path string, create func(temp string) error) error {
	temp := path + ".ciurma-new"
	_ = os.Remove(temp)   // a crash may have left it
	defer os.Remove(temp) // so does a rename between two names of one file
	if err := create(temp); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// relativePath is filepath.Rel for folders that may be links.
func relativePath(from, to string) (string, error) {
	from, fromErr := filepath.EvalSymlinks(from)
	to, toErr := filepath.EvalSymlinks(to)
	if err := errors.Join(fromErr, toErr); err != nil {
		return "", err
	}
	return filepath.Rel(from, to)
}

// isAside reports whether path is a link that setAside made.
func isAside(path string) bool {
	target, err := os.Readlink(path)
	return err == nil && filepath.Base(filepath.Dir(target)) == asideFolder
}

// removeDeadLinks removes the links to transcripts that have since been deleted.
func removeDeadLinks(project string) {
	entries, _ := os.ReadDir(project) // they do no harm if they stay
	for _, entry := range entries {
		path := filepath.Join(project, entry.Name())
		if entry.Type() != fs.ModeSymlink || !isAside(path) {
			continue
		}
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			_ = os.Remove(path)
		}
	}
}
