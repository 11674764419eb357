package crew

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/settings"
	"ciurma/internal/statefile"
	"ciurma/internal/team"
	"ciurma/internal/typed"
)

const (
	extension = ".md"
	readme    = "readme" // a folder of crews may have one
)

//go:embed builtin/*.md
var builtin embed.FS

// A Scope says whose a crew is.
type Scope string

// The scopes. Of two crews with one name, that of the earlier scope is meant.
const (
	Given   Scope = "file" // by its path
	Project Scope = "project"
	User    Scope = "user"
	BuiltIn Scope = "built-in"
)

// A File holds a crew.
type File struct {
	Name  string `json:"name"`
	Scope Scope  `json:"scope"`
	Path  string `json:"path"` // empty for one that is built in

	label string // what errors call it
}

// Load reads the crew that a name or a path means, and fills in its parameters
// from set, whose entries are KEY=VALUE. It needs src's Root, Dir and Env.
func Load(src settings.Sources, nameOrPath string, set []string) (Crew, error) {
	f, err := Find(src, nameOrPath)
	if err != nil {
		return Crew{}, err
	}
	if err := f.CheckTrust(src); err != nil {
		return Crew{}, err
	}
	t, err := f.Read()
	if err != nil {
		return Crew{}, err
	}
	return t.fill(set)
}

// CheckTrust refuses a project's crew that was found by name in a folder that is not trusted.
func (f File) CheckTrust(src settings.Sources) error {
	if f.Scope != Project || settings.Trusted(src) {
		return nil
	}
	return team.Refusef("this folder is not trusted, and its crew %s can run commands: read it with 'ciurma crew show %[1]s', then run 'ciurma trust', or give its path: --crew %s",
		f.Name, f.label)
}

// Find returns the file that a name or a path means. A path has a slash, or ends in .md.
func Find(src settings.Sources, nameOrPath string) (File, error) {
	name, hasExtension := cutExtension(filepath.Base(nameOrPath))
	given := File{Name: name, Scope: Given, Path: typed.Path(nameOrPath), label: nameOrPath}
	if !filepath.IsAbs(given.Path) {
		given.Path = filepath.Join(src.Dir, given.Path)
	}
	info, err := os.Stat(given.Path)
	if strings.Contains(nameOrPath, "/") || hasExtension && err == nil {
		return given, nil
	}
	files, listErr := List(src)
	if listErr != nil {
		return File{}, listErr // what cannot be listed may be the one that is meant
	}
	names := make([]string, len(files))
	for i, f := range files {
		if strings.EqualFold(f.Name, name) {
			return f, nil
		}
		names[i] = f.Name
	}
	if err == nil && info.Mode().IsRegular() {
		return File{}, team.Usagef("no crew is named %.70q: for the file, write ./%[1]s", nameOrPath)
	}
	return File{}, team.Usagef("no crew or file is named %.70q: the crews are %s", nameOrPath, plain.List(names))
}

// List returns the crews that have a name: the project's, the user's and those
// built in, without any that an earlier one hides. With an error it returns the rest.
func List(src settings.Sources) (files []File, err error) {
	taken := map[string]bool{}
	add := func(scope Scope, dir string, entries []fs.DirEntry) {
		for _, entry := range entries {
			name, isMarkdown := cutExtension(entry.Name())
			key := strings.ToLower(name)
			if isMarkdown && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && key != readme && !taken[key] {
				taken[key] = true
				files = append(files, newFile(scope, dir, entry.Name()))
			}
		}
	}
	project, user := src.CrewDirs()
	for i, dir := range slices.Concat(project, user) {
		entries, unread := os.ReadDir(dir)
		if errors.Is(unread, fs.ErrPermission) {
			err = errors.Join(err, unread)
		}
		if i < len(project) {
			add(Project, dir, entries)
		} else {
			add(User, dir, entries)
		}
	}
	entries, _ := builtin.ReadDir("builtin") // it is part of the program
	add(BuiltIn, "", entries)
	return files, err
}

func newFile(scope Scope, dir, base string) File {
	name, _ := cutExtension(base)
	if scope == BuiltIn {
		return File{Name: name, Scope: scope, label: "builtin/" + base}
	}
	path := filepath.Join(dir, base)
	return File{Name: name, Scope: scope, Path: path, label: path}
}

func cutExtension(base string) (name string, found bool) {
	if ext := filepath.Ext(base); strings.EqualFold(ext, extension) {
		return strings.TrimSuffix(base, ext), true
	}
	return base, false
}

// Read reads the file, and checks all that depends on nothing else.
func (f File) Read() (Template, error) {
	data, err := f.bytes()
	switch {
	case errors.Is(err, statefile.ErrTooLarge):
		return Template{}, team.Usagef("%s:1: a crew's file may have at most %d MiB", f.label, maxFile>>20)
	case errors.Is(err, fs.ErrNotExist):
		return Template{}, team.Usagef("%s: there is no such file ('ciurma crew list' names the crews)", f.label)
	case err != nil:
		return Template{}, team.Usagef("read the crew: %v", err)
	}
	return parse(f, string(data))
}

func (f File) bytes() ([]byte, error) {
	if f.Scope == BuiltIn {
		return builtin.ReadFile(f.label)
	}
	return statefile.Read(f.Path, maxFile)
}
