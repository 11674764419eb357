package settings

import (
	"path/filepath"
	"slices"
)

// CrewDirs lists the folders that may hold crews, each list with the highest
// precedence first. A crew is asked for by name, so Only leaves none out.
func (src Sources) CrewDirs() (project, user []string) {
	src.Only = nil
	for _, dir := range slices.Backward(src.userDirs()) {
		user = append(user, filepath.Join(dir, "crews"))
	}
	return src.projectDirs("crews"), user
}
