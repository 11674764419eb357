package lead

// This file is the folders that members work in: what each brings, when that is
// read, and who may name one.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/roles"
	"ciurma/internal/settings"
	"ciurma/internal/spelling"
	"ciurma/internal/team"
	"ciurma/internal/typed"
	"ciurma/internal/worktree/globs"
)

const maxFolders = 256

// A folder is what applies to the members that work in one, or in a worktree of
// it. It is read once, so that no agent's edit of a file becomes a command.
type folder struct {
	path     string // its real one; empty for the team's own
	settings settings.Settings
	roleDirs []string // the other folders whose roles it has
	roles    roles.Catalog
	agentEnv []string // the lead's environment, with the settings' on top
	guards   []string // its deny and ask rules. One that is deleted later still stands
	broken   error    // why its settings could not be read
}

func newFolder(s settings.Settings, roleDirs []string) folder {
	f := folder{settings: s, roleDirs: roleDirs, roles: roles.Load(s, roleDirs), agentEnv: s.Environ()}
	f.guards = s.Restrictions(s.Sources.Only, s.Sources.Flag).Guards()
	return f
}

// readFolder reads another folder than the team's, under the lead's flags as they were at the start.
func (s *supervisor) readFolder(path string) *folder {
	c := s.Config
	c.Lead.Dir = path
	var own settings.Settings
	var err error
	if c.Lead.Options, err = s.fixedOptions(c.Lead); err == nil {
		own, err = c.LoadSettings()
	}
	if err != nil {
		return &folder{path: path, broken: fmt.Errorf("the settings of %s could not be read: %w", path, err)}
	}
	roleDirs := s.roleDirs
	if s.settings.Trusted {
		roleDirs = append([]string{s.Meta.Dir}, roleDirs...)
	}
	f := newFolder(own, roleDirs)
	f.path = path
	return &f
}

// loadFolders reads those that the lead may name, and those of the members of an earlier run.
func (s *supervisor) loadFolders() {
	if !s.Resume {
		s.Meta.Folders = s.Folders
	}
	for _, dir := range slices.Concat([]string{s.Meta.Dir}, s.Lead.Options.AddDirs, s.Meta.Folders) {
		if path := s.realPath(dir); !spelling.Among(s.leadFolders, path) {
			s.leadFolders = append(s.leadFolders, path)
		}
	}
	paths := slices.Clone(s.leadFolders[1:])
	if s.Resume {
		records, _ := s.Team.OwnMembers() // loadMembers reports the damage
		for _, m := range records {
			paths = append(paths, m.Folder)
		}
	}
	s.folders, s.Meta.FolderHooks = map[string]*folder{"": &s.folder}, nil
	for _, path := range paths {
		if s.folders[path] == nil {
			s.folders[path] = s.readFolder(path)
			s.Meta.SetFolderHooks(s.hooksOf(s.folders[path]))
		}
	}
}

func (s *supervisor) hooksOf(f *folder) team.FolderHooks {
	return team.FolderHooks{Folder: f.path, Hooks: f.settings.HooksInTeam(s.settings)}
}

// realPath returns where a path leads from the team's folder.
func (s *supervisor) realPath(dir string) string {
	if dir = typed.Path(dir); !filepath.IsAbs(dir) {
		dir = s.Meta.Dir + "/" + dir // not Join, which would take ".." before a link
	}
	return globs.Resolve(dir)
}

// folderOf returns the folder that a member was spawned in.
func (s *supervisor) folderOf(m team.Member) *folder {
	s.foldersMu.Lock()
	defer s.foldersMu.Unlock()
	return cmp.Or(s.folders[m.Folder], &folder{broken: fmt.Errorf("%s has not been read: %s", m.Folder, takeUpEdits)})
}

// chooseFolder returns the folder that a spawn names. The lead may name only one that was read at the start.
func (s *supervisor) chooseFolder(ctx context.Context, a team.Actor, dir string) (*folder, error) {
	if dir == "" {
		return &s.folder, nil
	}
	path := s.realPath(dir)
	i := slices.IndexFunc(s.leadFolders, func(other string) bool { return spelling.Same(other, path) })
	if i < 0 && !a.Person {
		return nil, team.Refusef("you may not spawn in %.200q, only in %s. For another folder, ask the user to run 'ciurma spawn NAME --dir PATH'",
			dir, strings.Join(s.leadFolders, ", "))
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return nil, team.Usagef("%.200s is not a folder: name one that exists", plain.Line(path))
	}
	switch {
	case i == 0:
		return &s.folder, nil
	case a.Person:
		return s.openFolder(ctx, path)
	}
	f := s.folderOf(team.Member{Folder: s.leadFolders[i]})
	if f.broken != nil {
		return nil, fmt.Errorf("%w; once they are mended, %s", f.broken, takeUpEdits)
	}
	return f, nil
}

// openFolder reads a folder when the user first names it, and again if its trust has changed since.
func (s *supervisor) openFolder(ctx context.Context, path string) (*folder, error) {
	s.foldersMu.Lock()
	defer s.foldersMu.Unlock()
	for _, f := range s.folders {
		if !spelling.Same(f.path, path) {
			continue
		}
		if path = f.path; f.broken == nil && f.settings.Trusted == settings.Trusted(f.settings.Sources) {
			return f, nil
		}
	}
	if len(s.folders) >= maxFolders && s.folders[path] == nil {
		return nil, team.Refusef("a team has at most %d folders: use one that it has, or start another team", maxFolders)
	}
	f := s.readFolder(path)
	if f.broken != nil {
		return nil, f.broken
	}
	err := s.Team.UpdateMeta(ctx, func(m *team.Meta) error {
		m.SetFolderHooks(s.hooksOf(f))
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.folders[path] = f
	return f, nil
}

// folderRemarks says what of another folder's settings does not apply.
func (s *supervisor) folderRemarks(f *folder) (remarks []string) {
	if f.path == "" {
		return nil
	}
	if leftOut := f.settings.LeftOut; leftOut != nil {
		remarks = append(remarks, fmt.Sprintf("%s is not trusted, so ciurma left out its %s; 'ciurma trust' there changes that",
			plain.Line(f.path), strings.Join(leftOut, ", ")))
	}
	return append(remarks, without(f.settings.Warnings, s.settings.Warnings)...)
}

// keepLeadsDenyRules sees to it that the lead sheds none by spawning into a folder that lacks it.
func (s *supervisor) keepLeadsDenyRules(p *spawnPlan) {
	if shed := without(s.settings.Deny, s.folderOf(p.Member).settings.Deny); len(shed) > 0 && p.Kind == team.Model {
		p.Options.Disallowed = append(p.Options.Disallowed, shed...)
		p.remarks = append(p.remarks, "it has the lead's deny rules besides its folder's: "+plain.List(shed))
	}
}
