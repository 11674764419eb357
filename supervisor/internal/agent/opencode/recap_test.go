package opencode

import (
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestAConversationThatTheUserBeginsHasInstructionsUntilItHasTheRecap(t *testing.T) {
	r := newRig(t, team.ModeManual)
	instructions := func() string {
		text, _ := os.ReadFile(r.whereaboutsFile())
		return string(text)
	}
	r.emit("session.created", `{"info": {"id": "ses_2"}}`)
	require.Eventually(t, func() bool { return instructions() == agenttest.Whereabouts }, time.Minute, time.Millisecond)

	r.user("ses_2", buildAgent, "who am I?")
	assert.Contains(t, agenttest.Receive(t, r.parts, "the recap"), agenttest.Recap)
	r.mu.Await(t.Context(), func() bool { return !r.needsRecap })
	r.emit("message.part.updated", `{"part": {"id": "prt_2", "sessionID": "ses_2", "type": "step-finish"}}`)
	require.Eventually(t, func() bool { return instructions() == "" }, time.Minute, time.Millisecond)
}

func TestTheRecapOutlastsACompaction(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.emit("message.part.updated", `{"part": {"id": "prt_2", "sessionID": "ses_1", "messageID": "msg_9", "type": "compaction"}}`)
	assert.Regexp(t, `^/session/ses_1/message/msg_9/part/.*`+agenttest.Recap, agenttest.Receive(t, r.parts, "the recap"))
}

func TestTheRecapOutlastsAPromptThatFails(t *testing.T) {
	r := newRig(t, team.ModeManual)
	r.mu.Update(func() { r.needsRecap = true })
	r.pages.Store("/session/ses_1/prompt_async", http.StatusNotFound)
	for range 2 {
		require.Error(t, r.sendPrompt(t.Context(), false, visibleText("hello")))
		assert.Contains(t, r.nextPost(), agenttest.Recap)
	}
}
