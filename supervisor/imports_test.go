package supervisor_test

import (
	"os/exec"
	"strings"
	"testing"

	"ciurma/supervisor"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Adding a backend or a driver is one package and one entry in a table, as long
// as nothing but that table imports it.
func TestOnlyTheTablesImportBackendsAndDrivers(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "ciurma/...").Output()
	require.NoError(t, err)
	importers := map[string][]string{}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			importers[imported] = append(importers[imported], paths[0])
		}
	}
	for table, plugins := range map[string][]string{
		"ciurma/supervisor/internal/terminals": {"panes/tmux", "panes/iterm2"},
		"ciurma/supervisor/internal/drivers":   driverPackages(),
	} {
		for _, plugin := range plugins {
			assert.Equal(t, []string{table}, importers["ciurma/"+plugin], plugin)
		}
	}
}

func driverPackages() (paths []string) {
	for _, name := range supervisor.Agents() {
		paths = append(paths, "supervisor/internal/agent/"+name)
	}
	return paths
}
