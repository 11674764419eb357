//go:build agents

package agents_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

func TestALeadFindsItsCrewAtWorkAndIsWokenOnceByTheirAnswers(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude, (*testkit.World).InstallCodex)
	c.WriteFile(c.Home+"/.claude/agents/free.md", "---\nname: free\ndescription: Asks nothing\npermissionMode: bypassPermissions\n---\nGo.")
	c.WriteFile(c.Home+"/.claude/settings.json", `{"skipDangerousModePermissionPrompt": true}`)
	c.WriteFile("pair.md", `---
lead: {agent: claude, args: [--agent, free]}
members:
  alice: {prompt: review its safety, role: free}
  bob: {agent: codex}
tasks:
  speed: {subject: review its speed, owner: bob}
---
Sum up the reviews.
`)
	m, early, late := c.model, model.NewGate(), model.NewGate()
	m.On(team.Lead, "Sum up", model.Say("I wait."))
	m.On("alice", "review its safety", early, model.Say("It is safe."))
	m.On("bob", "review its speed", late, model.Team("task_update", model.Args{"id": "1", "status": "completed"}), model.Say("It is fast."))
	c.start("--crew", "pair.md", "Be brief.")

	first := m.Await(team.Lead, "Sum up the reviews.").New
	for _, told := range []string{"Be brief.", "alice (claude, role free): review its safety", "task 1: review its speed (for bob)"} {
		assert.Contains(t, first, told)
	}
	c.await(team.Lead, team.Idle)
	early.Open()
	c.awaitReason(team.Lead, "the answer of alice waits for bob to finish, so that they wake it once")
	assert.NotEqual(t, "bypassPermissions", c.member(team.Lead).Mode, "no role gives bypass")
	assert.Equal(t, "manual", c.member("alice").Mode)
	late.Open()
	assert.Contains(t, m.Await(team.Lead, "It is fast.").New, "It is safe.")
}

func TestTheLeadHasItsPromptBeforeWordFromACrewThatIsQuicker(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallOpenCode)
	c.WriteFile("quick.md", "---\nmembers:\n  w: {agent: worker}\ntasks:\n  check: {subject: Check, run: exit 7}\n---\nMend what fails.\n")
	c.start("--crew", "quick.md", "--agent", "opencode")
	c.model.Await(team.Lead, "exit status 7")
	first := c.model.Requests(team.Lead)[0].New
	assert.Contains(t, first, "Mend what fails.")
	assert.Contains(t, first, "task 1: Check")
}
