//go:build compat

package compat_test

import (
	"fmt"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
)

func TestNoMCPToolOrParameterIsGone(t *testing.T) {
	t.Parallel()
	assertNoneGone(t, toolsAndParameters(t, released(t, "ciurma")), toolsAndParameters(t, testkit.Binary(t)))
}

// toolsAndParameters names all that a program offers to a lead and to a teammate.
func toolsAndParameters(t *testing.T, binary string) (names []string) {
	w := newWorld(t, binary)
	w.startTeam()
	w.Must("spawn", "teammate", "--agent", "worker")
	for _, member := range []string{"team-lead", "teammate"} {
		for _, tool := range w.tools(member) {
			name := fmt.Sprintf("%s's tool %s", member, tool.Name)
			names = append(names, name)
			for _, parameter := range parameters(tool.InputSchema) {
				names = append(names, name+", parameter "+parameter)
			}
		}
	}
	return names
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

// parameters names the properties of a JSON schema, nested ones included.
func parameters(schema any) (names []string) {
	object, _ := schema.(map[string]any)
	if items, ok := object["items"]; ok {
		return parameters(items)
	}
	properties, _ := object["properties"].(map[string]any)
	for name, property := range properties {
		names = append(names, name)
		for _, nested := range parameters(property) {
			names = append(names, name+"."+nested)
		}
	}
	return names
}
