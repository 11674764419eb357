package crew

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/settings"
	"ciurma/internal/team"
)

// Save writes c under its name among the project's crews or the user's. It overwrites
// nothing, and writes nothing that could not be read again. A parameter's value
// becomes its default, unless it is a secret.
func (c Crew) Save(src settings.Sources, scope Scope) (File, error) {
	c.Name, _ = cutExtension(c.Name)
	if err := team.CheckName(c.Name); err != nil {
		return File{}, err
	}
	if strings.EqualFold(c.Name, readme) {
		return File{}, team.Usagef("a file named %s is not taken for a crew: choose another name", c.Name)
	}
	dirs, user := src.CrewDirs()
	if scope == User || len(dirs) == 0 { // the home folder is no project
		scope, dirs = User, user
	}
	f := newFile(scope, dirs[0], c.Name+extension)
	others, _ := List(src) // create refuses what is not listed
	if at := slices.IndexFunc(others, func(other File) bool { return other.Scope == scope && strings.EqualFold(other.Name, c.Name) }); at >= 0 {
		return f, others[at].refuseOverwrite()
	}
	text, err := c.marshal()
	if err == nil && len(text) > maxFile {
		err = fmt.Errorf("it would be over the limit of %d MiB", maxFile>>20)
	}
	if err == nil {
		_, err = parse(f, text)
	}
	if err != nil {
		return f, team.Refusef("this team does not fit in a crew: %v", err)
	}
	return f, f.create(text)
}

func (f File) refuseOverwrite() error {
	return team.Refusef("%s already exists: choose another name, or remove that file", f.Path)
}

// create makes the file, with the modes of any other file of a project.
func (f File) create(text string) error {
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return f.refuseOverwrite()
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Path))
	}
	return nil
}
