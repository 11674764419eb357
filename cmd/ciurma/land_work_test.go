package main_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/supervisor"
)

// A yard is a team whose teammates ana and bo have worktrees, and whose lead's tools the test calls.
type yard struct {
	*testkit.World
	t    *testing.T
	lead func(tool, arguments string) string
}

func newYard(t *testing.T, ciurmaJSON string, start ...string) *yard {
	t.Helper()
	y := &yard{World: testkit.NewWorld(t), t: t}
	y.InstallCiurma()
	y.WriteFile(y.Home+"/.claude/ciurma.json", ciurmaJSON)
	y.sh("git init -q -b main && git commit -q --allow-empty -m start")
	y.Must(append(append([]string{"start", "--detach", "--team", "shop", "--agent", "command"}, start...), "--", "cat")...)
	for _, name := range []string{"ana", "bo"} {
		y.Must("spawn", name, "--worktree", "--agent", "command", "--", "cat")
	}
	y.lead = toolsOf(t, y.World, team.Lead)
	return y
}

func (y *yard) sh(script string) string {
	y.t.Helper()
	out, err := y.Command("sh", "-c", script).CombinedOutput()
	require.NoError(y.t, err, string(out))
	return strings.TrimSpace(string(out))
}

func (y *yard) commit(name, file string) {
	y.t.Helper()
	y.sh("cd ~/.claude/ciurma/shop/worktrees/" + name + " && touch " + file + " && git add -A && git commit -qm 'Add " + file + "'")
}

// ask returns the id of the request, which must be the only one.
func (y *yard) ask(names string) string {
	y.t.Helper()
	require.Regexp(y.t, "^The user is asked", y.lead("land_work", `{"names": "`+names+`"}`))
	var waiting []supervisor.Approval
	require.NoError(y.t, json.Unmarshal([]byte(y.Must("approvals", "--json")), &waiting))
	require.Len(y.t, waiting, 1)
	return waiting[0].ID
}

func (y *yard) toldToLead() string {
	y.t.Helper()
	return y.Must("inbox", "--as", team.Lead, "--wait", "--timeout", "1m")
}

func (y *yard) refuses(why string, args ...string) {
	y.t.Helper()
	result := y.Run(args...)
	assert.Equal(y.t, 3, result.Code, args)
	assert.Contains(y.t, result.Stderr, why)
}

func (y *yard) awaitFile(name string) (content string) {
	y.t.Helper()
	y.Await(name, func() bool {
		data, _ := os.ReadFile(filepath.Join(y.Home, name))
		content = string(data)
		return strings.HasSuffix(content, "\n")
	})
	return content
}

func TestOnlyTheUsersAnswerLandsAndOnlyWhatWasShown(t *testing.T) {
	t.Parallel()
	y := newYard(t, `{"checkCommand": "touch ~/checked; ! ls *.bad", "notifyCommand": "echo $(ciurma approve $CIURMA_REQUEST 2>&1) >~/notified"}`,
		"--allow", "Bash")
	assert.Regexp(t, "^refused: ana, bo: nothing is committed", y.lead("land_work", `{"names": ["all"]}`))
	assert.Regexp(t, "^refused: .*nobody", y.lead("land_work", `{"names": ["nobody"]}`))
	assert.Regexp(t, "^refused: say whose work", y.lead("land_work", `{"names": []}`))
	y.commit("ana", "shown")
	y.commit("bo", "it.bad")
	id := y.ask("@Ana, bo")
	assert.Contains(t, y.lead("land_work", `{"names": ["all"]}`), "already")
	assert.Regexp(t, `(?s)team-lead asks to land: ana \(1 commit\), bo \(1 commit\).*onto main.*Add shown.*\$ touch ~/checked`, y.Must("approvals"))

	assert.Contains(t, y.awaitFile("notified"), "no hook or notifyCommand may approve")
	assert.Contains(t, y.Run("approve", "--all").Stderr, "only by its id")
	y.refuses("only by its id", "approve", team.Lead)
	y.refuses("not for the team", "approve", id, "--for-team")
	y.refuses("only the user", "approve", id, "--as", team.Lead)
	assert.Regexp(t, "^refused: team-lead has no plan", y.lead("review_plan", `{"name": "team-lead", "approve": true}`))
	y.Must("allow", "Edit")
	y.sh("git switch -qc other")
	y.refuses("main, which is no longer checked out", "approve", id)
	y.sh("git switch -q main")
	assert.NoFileExists(t, y.Home+"/checked")

	y.commit("ana", "later")
	y.WriteFile(y.Home+"/.claude/ciurma.json", `{"checkCommand": "true"}`)
	y.Must("approve", id)
	assert.Regexp(t, `(?s)ana: landed as \w+ \(the check passed\).*bo: check failed.*bo was told\)\n.*it\.bad`, y.toldToLead())
	assert.Equal(t, "shown", y.sh("ls"))

	y.ask("ana")
	y.commit("ana", "last")
	y.Must("deny", y.ask("ana"), "Not on a Friday.")
	assert.Regexp(t, "declined to land ana.*Not on a Friday", y.toldToLead())
	assert.Equal(t, "shown", y.sh("ls"))
}

func TestALandingThatGoesWithTheTeamMovesNothingAndIsToldOfAtTheResume(t *testing.T) {
	t.Parallel()
	y := newYard(t, `{"checkCommand": "echo $$ >~/checking; exec sleep 600"}`)
	y.commit("ana", "file")
	resume := func() {
		y.Must("resume", "--detach", "--team", "shop")
		assert.Contains(t, y.toldToLead(), "Your request to land ana was dropped")
		assert.Equal(t, "[]", y.Must("approvals", "--json"))
	}

	y.Must("approve", y.ask("ana"))
	check := strings.TrimSpace(y.awaitFile("checking"))
	assert.Contains(t, y.Run("stop").Stderr, "'ciurma land --team shop ana' does it")
	y.sh("! kill -0 " + check)
	assert.NotContains(t, y.sh("git worktree list"), "detached")
	resume()

	y.ask("ana")
	meta, err := team.Team{Root: y.Home + "/.claude", Name: "shop"}.Meta()
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(meta.Supervisor, syscall.SIGKILL))
	y.Await("the lead process to go", func() bool { return strings.Contains(y.Run("approvals").Stderr, "has no lead process") })
	resume()
	assert.Empty(t, y.sh("ls"))
}

func TestNoParameterOfACrewsBecomesTheCheck(t *testing.T) {
	t.Parallel()
	crew := filepath.Join(t.TempDir(), "crew.md")
	require.NoError(t, os.WriteFile(crew, []byte("---\nparams: {check: required}\nmembers: {w: {agent: worker}}\n---\n"), 0o600))
	y := newYard(t, `{"checkCommand": "exit 7"}`, "--crew", crew, "--set", "check=true")
	y.commit("ana", "file")
	y.Must("approve", y.ask("ana"))
	y.Await("the outcome", func() bool { return strings.Contains(y.toldToLead(), "ana: check failed") })
}

func TestARequestSaysWhatWouldBePassedOver(t *testing.T) {
	t.Parallel()
	y := newYard(t, `{}`)
	y.commit("ana", "file")
	y.Must("task", "add", "Finish", "--owner", "ana")
	y.sh("touch ~/.claude/ciurma/shop/worktrees/ana/draft")
	const why = `passed over.*an open task: 1 \(Finish\); uncommitted work: draft`
	assert.Regexp(t, why, y.lead("land_work", `{"names": ["ana"]}`))
	assert.Regexp(t, why, y.Must("approvals"))
}

func TestAnApprovedLandingGoesOntoNoOtherBranch(t *testing.T) {
	t.Parallel()
	y := newYard(t, `{"checkCommand": "test -f second || { echo >~/checking; cat ~/gate; }"}`)
	y.sh("mkfifo ~/gate")
	y.commit("ana", "first")
	y.commit("bo", "second")
	y.Must("approve", y.ask("ana"))
	y.awaitFile("checking")
	y.Must("approve", y.ask("bo")) // it waits for its turn
	y.sh("git switch -qc other; echo >~/gate")
	y.Await("the outcome", func() bool { return strings.Contains(y.toldToLead(), "bo: ") })
	assert.Empty(t, y.sh("ls"))
}
