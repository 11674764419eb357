//go:build agents

package agents_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/testkit/model"
)

func TestWhatCodexLeavesForTheUserIsAnnounced(t *testing.T) {
	t.Parallel()
	c := newCodexCrew(t)
	c.model.On("alice", "set sail",
		model.Tool("request_user_input_async", model.Args{"questions": []model.Args{{"title": "Which port?"}}}), model.Say("I have asked."))
	c.model.On("alice", "Genoa", model.Tool("send_message_to_user_async", model.Args{"message": "We have a leak."}))
	c.start()
	c.Must("spawn", "alice", "--agent", "codex", "--prompt", "set sail")
	assert.Contains(t, string(c.awaitApprovals(1)[0].Input), "Which port?")
	assert.Contains(t, c.await("alice", team.Idle).Reason, "it has a question for you")

	c.enter("alice", "Genoa")
	c.awaitOutput("We have a leak.", "approvals", "--json")
	c.awaitApprovals(1)
	c.Must("send", "alice", "bail it out")
	c.awaitApprovals(0)
}
