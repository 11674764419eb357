package testkit

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit/model"
)

const dummyKey = "not-a-real-key"

// InstallClaude puts the pinned Claude Code on the world's PATH, past its
// first-run dialogs and talking to m. It leaves settings.json to the test.
// Launch it with a --permission-mode: the default, auto, needs a real model.
func (w *World) InstallClaude(m *model.Server) {
	w.t.Helper()
	w.linkAgent("claude")
	w.Setenv("ANTHROPIC_BASE_URL", m.URL)
	w.Setenv("ANTHROPIC_AUTH_TOKEN", dummyKey)
	w.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	w.Setenv("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "false")
	w.Setenv("CLAUDE_CODE_MAX_RETRIES", "0")
	w.WriteFile(filepath.Join(w.Home, ".claude.json"), fmt.Sprintf(claudeConfig, w.Dir))
}

const claudeConfig = `{"hasCompletedOnboarding": true, "projects": {%q: {"hasTrustDialogAccepted": true}}}`

// InstallCodex puts the pinned Codex on the world's PATH, past its first-run
// dialogs and talking to m.
func (w *World) InstallCodex(m *model.Server) {
	w.t.Helper()
	w.linkAgent("codex")
	w.Setenv("MOCK_API_KEY", dummyKey)
	w.WriteFile(filepath.Join(w.Home, ".codex", "config.toml"), fmt.Sprintf(codexConfig, m.URL+"/v1", w.Dir))
}

const codexConfig = `check_for_update_on_startup = false
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = %q
wire_api = "responses"
env_key = "MOCK_API_KEY"
request_max_retries = 0
stream_max_retries = 0

[projects.%q]
trust_level = "trusted"

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false
`

// InstallOpenCode puts the pinned OpenCode on the world's PATH, talking to m.
// Its models are mock/m1, the default, and mock/m2, with the variants low and high.
// Only m2 has a known limit.
func (w *World) InstallOpenCode(m *model.Server) {
	w.t.Helper()
	w.linkAgent("opencode")
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"} {
		w.Setenv("OPENCODE_DISABLE_"+feature, "1")
	}
	w.Setenv("npm_config_registry", m.URL) // It installs its plugin library as it starts.
	w.WriteFile(filepath.Join(w.Home, ".config", "opencode", "opencode.json"), fmt.Sprintf(openCodeConfig, m.URL+"/v1", dummyKey))
}

const openCodeConfig = `{
  "$schema": "https://opencode.ai/config.json",
  "autoupdate": false,
  "share": "disabled",
  "model": "mock/m1",
  "enabled_providers": ["mock"],
  "provider": {"mock": {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": %q, "apiKey": %q},
    "models": {
      "m1": {"variants": {"low": {"reasoningEffort": "low"}, "high": {"reasoningEffort": "high"}}},
      "m2": {"limit": {"context": 400000, "output": 1000}, "variants": {"low": {"reasoningEffort": "low"}, "high": {"reasoningEffort": "high"}}}
    }
  }}
}`

// linkAgent takes the CLI from $CIURMA_TEST_AGENTS, or else from where 'make agents' puts it.
func (w *World) linkAgent(name string) {
	w.t.Helper()
	dir := cmp.Or(os.Getenv("CIURMA_TEST_AGENTS"), filepath.Join(repo, ".tools", "agents"))
	pinned := filepath.Join(dir, "node_modules", ".bin", name)
	require.FileExists(w.t, pinned, "the pinned %s is not installed: run make agents", name)
	w.Link(name, pinned)
}
