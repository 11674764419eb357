package testkit

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// repo is the root of this repository, found before any test changes directory.
var repo = findRepo()

func findRepo() string {
	dir, _ := os.Getwd() // Without one the search ends at once.
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// dependOnSources lists every folder of the repository. The go command notes
// what a test reads, and so will not reuse its result once a file has changed.
func dependOnSources() error {
	return filepath.WalkDir(repo, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != repo && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
}
