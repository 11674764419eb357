package statefile

import (
	"os"
	"path/filepath"
)

// A Writer says on whose behalf a file is changed. The zero value is a program
// outside any team, which may hold any lock of its own, or none.
//
// A type that is exported to such programs embeds a Writer under an unexported
// name. InTeam can then reach it, and they cannot.
type Writer struct {
	inTeam bool // true if the team's flock is held during every change
}

func (w *Writer) joinTeam() { w.inTeam = true }

// InTeam marks v, which embeds a Writer, as one that changes files only while
// its caller holds the team's flock, and returns it.
func InTeam[T interface{ joinTeam() }](v T) T {
	v.joinTeam()
	return v
}

// maxLinks is as many symbolic links as Linux follows in one path.
const maxLinks = 40

// Target returns the file that w locks and replaces when it is asked to change
// path. If path is a symbolic link, that is the file it leads to, which need
// not exist yet. A team's writer follows no link: an agent could have put it
// there, and pointed it at any of the user's files.
func Target(w Writer, path string) string {
	if w.inTeam {
		return path
	}
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			folder, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				break
			}
			next = filepath.Join(folder, next)
		}
		path = next
	}
	return path
}
