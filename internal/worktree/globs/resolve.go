package globs

import (
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is where the kernel, too, decides that symlinks form a loop.
const maxLinks = 40

// Resolve returns the file that writing to an absolute path would reach. Unlike
// [filepath.EvalSymlinks], it accepts a path or a link target that does not exist.
func Resolve(path string) string {
	resolved, links := "/", 0
	for path != "" {
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(resolved, name)
		target, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			resolved = next
			continue
		}
		links++
		path = target + "/" + path
		if filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved
}
