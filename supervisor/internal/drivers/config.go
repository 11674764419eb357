package drivers

import (
	"os"
	"path/filepath"

	"ciurma/internal/environ"
)

// ConfigNames returns the names of the files and folders that configure some agent, in any folder of a project.
func ConfigNames() (names []string) {
	for _, d := range All() {
		names = append(names, d.Traits().Project.Names...)
	}
	return names
}

// ConfigPaths returns ConfigNames, and the paths within them that can give an agent a right.
func ConfigPaths() []string {
	paths := ConfigNames()
	for _, d := range All() {
		paths = append(paths, d.Traits().Project.Guards...)
	}
	return paths
}

// UserConfig returns the files and folders outside a project that configure some agent run with env.
func UserConfig(env []string) (paths []string) {
	for _, d := range All() {
		for _, path := range d.Traits().UserConfig {
			isSet := true
			path = os.Expand(path, func(name string) string {
				value := environ.Get(env, name)
				isSet = isSet && value != ""
				return value
			})
			if isSet && filepath.IsAbs(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
