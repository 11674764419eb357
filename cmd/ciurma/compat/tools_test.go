//go:build compat

package compat_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
)

func TestEveryMCPCallOfTheReleaseIsStillValid(t *testing.T) {
	t.Parallel()
	before, after := toolSchemas(t, released(t, "ciurma")), toolSchemas(t, testkit.Binary(t))
	for _, tool := range slices.Sorted(maps.Keys(before)) {
		assertStillAccepts(t, tool, before[tool], after[tool])
	}
}

// A schema is the part of a JSON schema that says which parameters a call may and must have.
type schema struct {
	Properties map[string]*schema
	Required   []string
	Items      *schema
}

// assertStillAccepts fails if a tool or a parameter, nested ones included, is gone or has become required.
func assertStillAccepts(t *testing.T, name string, before, after *schema) {
	t.Helper()
	if after == nil {
		t.Errorf("gone: %s", name)
		return
	}
	for _, parameter := range after.Required {
		if !slices.Contains(before.Required, parameter) {
			t.Errorf("now required: %s.%s", name, parameter)
		}
	}
	for _, parameter := range slices.Sorted(maps.Keys(before.Properties)) {
		assertStillAccepts(t, name+"."+parameter, before.Properties[parameter], after.Properties[parameter])
	}
	if before.Items != nil {
		assertStillAccepts(t, name+"[]", before.Items, after.Items)
	}
}

// toolSchemas returns the input of each tool that a program offers to a lead and to a teammate.
func toolSchemas(t *testing.T, binary string) map[string]*schema {
	w := newWorld(t, binary)
	w.startTeam()
	w.Must("spawn", "teammate", "--agent", "worker")
	schemas := map[string]*schema{}
	for _, member := range []string{"team-lead", "teammate"} {
		for _, tool := range w.tools(member) {
			data, err := json.Marshal(tool.InputSchema)
			require.NoError(t, err)
			var input schema
			require.NoError(t, json.Unmarshal(data, &input))
			schemas[member+"'s tool "+tool.Name] = &input
		}
	}
	return schemas
}

func (w *world) tools(member string) (tools []*sdk.Tool) {
	w.t.Helper()
	transport := &sdk.CommandTransport{Command: w.Command("ciurma", "mcp", "--as", member)}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "compat"}, nil).Connect(w.t.Context(), transport, nil)
	require.NoError(w.t, err)
	defer session.Close()
	for tool, err := range session.Tools(w.t.Context(), nil) {
		require.NoError(w.t, err)
		tools = append(tools, tool)
	}
	require.NotEmpty(w.t, tools)
	return tools
}
