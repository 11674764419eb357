package claude

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMergeLosesNoRuleAndKeepsEachValuesType(t *testing.T) {
	for _, test := range []struct{ base, top, want string }{
		{`{"deny": "Bash"}`, `{"deny": ["ours"]}`, `{"deny": ["Bash", "ours"]}`},
		{`{"deny": ["Bash"]}`, `{"deny": null}`, `{"deny": ["Bash"]}`},
		{`{"ask": []}`, `{"ask": []}`, `{"ask": []}`},
		{`{"model": "opus"}`, `{"model": null}`, `{"model": null}`},
	} {
		assert.JSONEq(t, test.want, string(merge([]byte(test.base), []byte(test.top))))
	}
}
