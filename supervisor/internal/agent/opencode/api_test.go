package opencode

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/diag"
)

func TestTheDiagnosticLogGetsNoBodyOfAResponse(t *testing.T) {
	if diag.On() {
		t.Skip("a process can turn its log on only once")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "bad prompt: a secret", http.StatusBadRequest)
	}))
	defer server.Close()
	require.NoError(t, diag.Start(t.TempDir(), "test"))

	err := (&client{address: server.Listener.Addr().String()}).post(t.Context(), "/prompt", nil)
	require.ErrorContains(t, err, "a secret")
	logIgnored("prompt", fmt.Errorf("wrapped: %w", err))

	logs, err := filepath.Glob(filepath.Join(diag.Dir(), "*.log"))
	require.NoError(t, err)
	log, err := os.ReadFile(logs[0])
	require.NoError(t, err)
	assert.Contains(t, string(log), "POST /prompt: 400 Bad Request")
	assert.NotContains(t, string(log), "a secret")
}

func TestOnlyOpenCodesOwnServerBypassesTheProxy(t *testing.T) {
	const proxy = "http_proxy=http://proxy.example"
	for env, want := range map[string][]string{
		"NO_PROXY=a":                     nil,
		proxy:                            {"NO_PROXY=own:1", "no_proxy=own:1"},
		"ALL_PROXY=x NO_PROXY=a":         {"NO_PROXY=a,own:1", "no_proxy=a,own:1"},
		proxy + " NO_PROXY=a no_proxy=b": {"NO_PROXY=a,own:1", "no_proxy=b,own:1"},
		proxy + " no_proxy=*":            {"NO_PROXY=*", "no_proxy=*"},
	} {
		assert.Equal(t, want, bypassProxy(strings.Fields(env), "own:1"), env)
	}
}
