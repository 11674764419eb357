package roles

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"ciurma/internal/frontmatter"
	"ciurma/internal/settings"
	"ciurma/internal/statefile"
)

const fileLimit = 1 << 20

// A loader fills a catalog from the highest scope down.
type loader struct {
	catalog Catalog
	visited map[string]bool // real paths, so that symlinks cannot loop
	owners  map[string]nameOwner
}

// A nameOwner is the file that a name belongs to, whether it is usable or not.
type nameOwner struct{ source, path string }

func (l *loader) warn(warning string) { l.catalog.Warnings = append(l.catalog.Warnings, warning) }

func (l *loader) walk(source settings.RoleSource, path string) {
	if source.Definitions != nil {
		l.loadDefinitions(source)
		return
	}
	info, err := os.Stat(path)
	switch isRole := strings.EqualFold(filepath.Ext(path), ".md"); {
	case err != nil && (isRole || errors.Is(err, fs.ErrPermission)):
		l.warn(err.Error())
	case err != nil:
	case info.IsDir() && l.firstVisit(path):
		l.walkFolder(source, path)
	case info.Mode().IsRegular() && isRole && l.firstVisit(path):
		l.load(source, path)
	}
}

func (l *loader) walkFolder(source settings.RoleSource, dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		l.warn(err.Error())
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			l.walk(source, filepath.Join(dir, entry.Name()))
		}
	}
}

func (l *loader) firstVisit(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || l.visited[resolved] {
		return false
	}
	l.visited[resolved] = true
	return true
}

func (l *loader) load(source settings.RoleSource, path string) {
	data, err := statefile.Read(path, fileLimit)
	if err != nil {
		name := qualify(source, path, stem(path)) // the best guess at what it calls itself
		l.reserveName(name, nameOwner{source.Path, path})
		l.reject(name, err)
		return
	}
	defaultName := ""
	if source.Plugin != "" {
		defaultName = stem(path)
	}
	l.add(source, path, defaultName, string(data))
}

// add puts the role that a file's text defines in the catalog.
func (l *loader) add(source settings.RoleSource, path, defaultName, text string) {
	role, warnings, err := parse(path, defaultName, text)
	name := qualify(source, path, cmp.Or(role.Name, stem(path)))
	switch {
	case errors.Is(err, frontmatter.ErrNone):
	case source.Off != "":
		l.catalog.Unusable[name] = source.Off + " leaves out " + path + ", but not the roles of a plugin"
	case role.Name != "" && !l.reserveName(name, nameOwner{source.Path, path}):
	case err != nil:
		l.reject(name, err)
	default:
		role.Name, role.Project = name, source.Project
		l.catalog.Warnings = append(l.catalog.Warnings, warnings...)
		l.catalog.Roles = append(l.catalog.Roles, l.dropForbidden(source, role))
	}
}

// reserveName reports whether the name was still free.
func (l *loader) reserveName(name string, next nameOwner) bool {
	first, taken := l.owners[name]
	switch {
	case !taken:
		l.owners[name] = next
	case first.source == next.source:
		l.warn(fmt.Sprintf("%s: not used, because %s is also named %q", next.path, first.path, name))
	}
	return !taken
}

func (l *loader) reject(name string, err error) {
	l.warn(err.Error())
	l.catalog.Unusable[name] = cmp.Or(l.catalog.Unusable[name], err.Error())
}

// dropForbidden removes what the role's source may not ask for.
func (l *loader) dropForbidden(source settings.RoleSource, role Role) Role {
	switch {
	case source.Plugin != "":
		role.confineToPlugin()
	case source.Untrusted && (role.MCPServers != nil || role.Hooks != nil):
		role.dropCommands("run `ciurma trust` in the added folder")
		l.warn(role.Path + ": hooks and mcpServers are left out until `ciurma trust` is run in the added folder")
	case source.ServersOff != "" && role.MCPServers != nil:
		role.Skip("mcpServers", "forbidden by "+source.ServersOff)
		role.MCPServers = nil
	}
	return role
}

// qualify names a plugin's role as Claude Code does: plugin, subfolders, name.
func qualify(source settings.RoleSource, path, name string) string {
	if source.Plugin == "" {
		return name
	}
	subfolders := filepath.Dir("/" + strings.TrimPrefix(path, source.Path))
	return source.Plugin + strings.ReplaceAll(filepath.Join(subfolders, name), "/", ":")
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
