package codex

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func TestOnlyConversationsBegunForATeammateAreSetAside(t *testing.T) {
	for name, own := range map[string]bool{"alice": true, team.Lead: false} {
		r := newRig(t, agent.Spec{Member: team.Member{Name: name}, Resume: team.Conversation{ID: "earlier", Aside: own}})
		for _, step := range []struct {
			method, id, forkedFrom string
			aside                  bool
		}{
			{"thread/resume", "earlier", "", own},
			{"thread/start", "new", "", own},
			{"thread/fork", "branch", "new", own},
			{"thread/resume", "theirs", "", false},
			{"thread/fork", "their-branch", "theirs", false},
			{"thread/resume", "forked-by-hand", "new", false},
		} {
			var o openResult
			o.Thread.ID, o.Thread.ForkedFromID = step.id, step.forkedFrom
			r.session.noteAside(step.method, o)
			assert.Equal(t, step.aside, r.session.aside[step.id].Aside, "%s: %v", name, step)
		}
	}
}

func TestAConversationThatStaysArchivedFailsTheStart(t *testing.T) {
	home := t.TempDir()
	spec := agent.Spec{Program: "false", Scratch: home}
	spec.Resume = team.Conversation{ID: "earlier", Transcript: filepath.Join(home, "sessions/2026/01/02/rollout.jsonl"), Aside: true}
	require.NoError(t, unarchive(t.Context(), spec), "one that is gone is replaced by a new one")

	require.NoError(t, os.Mkdir(filepath.Join(home, "archived_sessions"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(home, "archived_sessions/rollout.jsonl"), nil, 0o600))
	assert.ErrorContains(t, unarchive(t.Context(), spec), "codex unarchive earlier")
}
