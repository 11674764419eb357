package agent_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func TestACallIsKnownByTheArgumentThatSaysMost(t *testing.T) {
	t.Parallel()
	spec := agent.Spec{Member: team.Member{Dir: "/shop"}}
	for _, test := range []struct{ tool, input, want string }{
		{"Bash", `{"description": "Run the tests", "command": "npm test"}`, "Bash: npm test"},
		{"Edit", `{"file_path": "/shop/api/cart.go", "old_string": "a"}`, "Edit: api/cart.go"},
		{"read", `{"filePath": "/shopping/list"}`, "read: /shopping/list"},
		{"Grep", `{"path": "/shop", "pattern": "TODO"}`, "Grep: TODO"},
		{"Agent", `{"prompt": "Look at all of it", "description": "Find the leak"}`, "Agent: Find the leak"},
		{"AskUserQuestion", `{"questions": [{"question": "Which port?"}]}`, "AskUserQuestion: Which port?"},
		{"mcp__team__send_message", `{"to": "bob", "message": "No.\nIt is the cache."}`, "send_message: to bob: No. It is the cache."},
		{"mcp__db__select", `{"id": 7, "name": "orders"}`, "db__select: orders"},
		{"Odd", `[1]`, "Odd"},
	} {
		call := spec.Called("1", test.tool, json.RawMessage(test.input))
		assert.Equal(t, test.want, team.Call{Tool: call.Tool, Detail: call.Detail}.String())
	}
}

func TestAPathIsRelativeToAFolderThatIsALink(t *testing.T) {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(dir, link))
	assert.Equal(t, "cart.go", agent.Spec{Member: team.Member{Dir: link}}.Relative(filepath.Join(dir, "cart.go")))
}
