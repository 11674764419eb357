package crew_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"ciurma/internal/crew"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/internal/worktree"
)

// savedAndLoaded returns what comes back of a crew from its file.
func savedAndLoaded(t require.TestingT, src settings.Sources, c crew.Crew) crew.Crew {
	f, err := c.Save(src, crew.User)
	require.NoError(t, err)
	back, err := crew.Load(src, f.Name, nil)
	require.NoError(t, err)
	back.File = c.File
	return withoutLines(back)
}

func TestASavedCrewComesBackTheSame(t *testing.T) {
	c := mustLoad(t, sample, "goal=x")
	assert.Equal(t, c, savedAndLoaded(t, sources(t), c))
}

func TestAnyTextComesBackFromASavedCrew(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"a", " ", "\t", "\n", "\n---\n", "{{x}}", "{{", "}}", `\`, ": ", " #1", `"`, "'", "“", "null", "no", "~", "1", "- ", "!", "*", ",", "[", "|",
		"é", "😀", "\u2028", "\u00A0", "\x1b", "<<", "subject: ",
	})
	texts := rapid.Map(rapid.SliceOfN(pieces, 1, 6), func(pieces []string) string { return strings.Join(pieces, "") })
	src, saved := sources(t), 0
	rapid.Check(t, func(t *rapid.T) {
		raw := texts.Draw(t, "text")
		text := strings.TrimSpace(raw)
		if text == "" {
			t.Skip()
		}
		saved++
		c := crew.Crew{
			Name: strconv.Itoa(saved), Params: map[string]string{}, Prompt: text,
			Members: []crew.Member{{Name: "a", Prompt: text, Args: []string{raw, "", raw + "\xe9"}}},
			Tasks:   []crew.Task{{Key: "t", Subject: text, Description: text, Run: text}},
		}
		assert.Equal(t, c, savedAndLoaded(t, src, c))
	})
}

func TestSavingOverwritesNothing(t *testing.T) {
	src := sources(t)
	dir := filepath.Join(src.Dir, ".claude", "crews")
	write(t, filepath.Join(dir, "mine.md"), "mine")
	require.NoError(t, os.Symlink("elsewhere", filepath.Join(dir, "link.md")))
	for _, name := range []string{"mine", "Mine", "mine.md", "link"} {
		_, err := crew.Crew{Name: name, Prompt: "new"}.Save(src, crew.Project)
		assert.True(t, team.IsRefused(err), "%s: %v", name, err)
	}
	for _, name := range []string{"../out", "README", ""} {
		_, err := crew.Crew{Name: name, Prompt: "new"}.Save(src, crew.Project)
		require.ErrorAs(t, err, new(team.UsageError))
	}
	_, err := crew.Crew{Name: "big", Prompt: strings.Repeat("x", 1<<20)}.Save(src, crew.Project)
	require.ErrorContains(t, err, "1 MiB")
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 2)
	text, err := os.ReadFile(filepath.Join(dir, "mine.md"))
	require.NoError(t, err)
	assert.Equal(t, "mine", string(text))
}

// join adds members to a team, in their order. They are Claude Code in the team's folder, unless they say otherwise.
func join(t *testing.T, f *teamtest.Fixture, members ...team.Member) {
	t.Helper()
	for i, m := range members {
		m.Spawn, m.Phase, m.JoinedAt = m.Name, team.PhaseRunning, time.Unix(int64(i), 0)
		if m.Agent == "" {
			m.Agent = "claude"
		}
		if m.Kind == "" {
			m.Kind = team.Model
		}
		if m.Dir == "" {
			m.Dir = f.Dir
		}
		require.NoError(t, f.Join(m))
	}
}

func TestATeamIsCapturedAsItBegan(t *testing.T) {
	f := teamtest.New(t)
	leads := team.Options{Model: "opus", Mode: team.ModeAcceptEdits, Disallowed: []string{"Bash(rm *)"}, AddDirs: []string{filepath.Join(f.Dir, "lib")}, Args: []string{"--verbose"}}
	site := filepath.Join(filepath.Dir(resolve(t, f.Dir)), "site")
	join(t, f,
		team.Member{Name: team.Lead, Options: leads},
		team.Member{Name: "ana", Prompt: "Build it", InheritsMode: true, Options: leads, Dir: "/trees/ana", Tree: &worktree.Tree{Repo: f.Dir, Path: "/trees/ana"}},
		team.Member{Name: "bo", Role: "Explore", Options: leads.With(team.Options{Model: "haiku", Mode: team.ModePlan, Tools: []string{"Read", "Grep"}})},
		team.Member{Name: "cy", Agent: "codex", Options: team.Options{Mode: team.ModeManual}, Folder: filepath.Join(site, "docs"), Dir: "/trees/cy/docs", Tree: &worktree.Tree{Repo: site, Path: "/trees/cy"}},
		team.Member{Name: "w", Agent: "worker", Kind: team.Worker},
	)
	require.NoError(t, f.UpdateMeta(t.Context(), func(m *team.Meta) error {
		m.Prompt, m.MaxTokens, m.Crew = "Lead", 5000, &team.Crew{Env: []string{"CIURMA_PARAM_TARGET=test"}}
		return nil
	}))
	f.AddPrompt("Lead\nthem")
	build := f.Add("Build", team.Edit{Owner: new("ana"), Files: &[]string{"src/**"}, Description: new("All of it")})
	f.Add("Test", team.Edit{After: &[]string{build}, Run: new(`make "$CIURMA_PARAM_TARGET"`)})
	f.StopMember("bo")

	c, remarks, err := crew.Capture(f.Team, []string{"Edit"}, nil)
	require.NoError(t, err)
	require.Len(t, remarks, 1)
	assert.Contains(t, remarks[0], "--set changes only what commands get")
	assert.Equal(t, crew.Crew{
		Params: map[string]string{"target": "test"}, Prompt: "Lead\nthem", MaxTokens: new(int64(5000)), Allow: []crew.Rule{{Text: "Edit"}},
		Lead: &crew.Lead{Agent: "claude", Model: "opus", PermissionMode: "acceptEdits", Args: []string{"--add-dir=lib", "--disallowedTools=Bash(rm *)", "--verbose"}},
		Members: []crew.Member{
			{Name: "ana", Agent: "claude", Prompt: "Build it", Worktree: true},
			{Name: "bo", Agent: "claude", Role: "Explore", Model: "haiku", Plan: true, Args: []string{"--tools=Read,Grep"}},
			{Name: "cy", Agent: "codex", PermissionMode: "manual", Worktree: true, Dir: "../site/docs"},
			{Name: "w", Agent: "worker"},
		},
		Tasks: []crew.Task{
			{Key: "task-1", Subject: "Build", Description: "All of it", Owner: "ana", Files: []string{"src/**"}},
			{Key: "task-2", Subject: "Test", After: []string{"task-1"}, Run: `make "$CIURMA_PARAM_TARGET"`},
		},
	}, c)
}

// A lead with no mode gets what its CLI chooses, which for Claude Code is wider than manual.
func TestALeadKeepsTheModeThatItWasGiven(t *testing.T) {
	for mode, saved := range map[team.Mode]string{team.ModeManual: "manual", "": ""} {
		f := teamtest.New(t)
		join(t, f, team.Member{Name: team.Lead, Options: team.Options{Mode: mode}})
		c, _, err := crew.Capture(f.Team, nil, nil)
		require.NoError(t, err)
		assert.Equal(t, saved, c.Lead.PermissionMode)
	}
}

func TestATaskKeepsTheOwnerThatFailedItOrLeft(t *testing.T) {
	f := teamtest.New(t)
	w := f.AddMember("w", team.Worker)
	add := func(subject string) string { return f.Add(subject, team.Edit{Owner: new("w"), Run: new("make")}) }
	failed := add("Failed")
	add("Left")
	require.NoError(t, f.User().Release(t.Context(), add("Released")))
	_, err := w.Claim(t.Context(), failed)
	require.NoError(t, err)
	require.NoError(t, w.Fail(t.Context(), failed, "exit status 1", ""))
	_, err = f.ReleaseTasks("w")
	require.NoError(t, err)

	c, _, err := crew.Capture(f.Team, nil, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"w", "w", ""}, []string{c.Tasks[0].Owner, c.Tasks[1].Owner, c.Tasks[2].Owner})
}

func TestOnlyASecretIsTakenOutOfACommand(t *testing.T) {
	const harmless = "curl localhost/performance -d 'Jane Smith'"
	f := teamtest.New(t)
	f.Add("Ask", team.Edit{Run: new(harmless + " -x http://u:hunter2@proxy -u hunter2-key")})
	c, _, err := crew.Capture(f.Team, nil, []string{
		"NO_PROXY=localhost", "GIT_AUTHOR_NAME=Jane Smith", "KEYWORD=performance", "https_proxy=http://u:hunter2@proxy", "APIKEY_2=hunter2-key",
	})
	require.NoError(t, err)
	assert.Equal(t, harmless+" -x ${https_proxy} -u ${APIKEY_2}", c.Tasks[0].Run)
}

func resolve(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.EvalSymlinks(path)
	require.NoError(t, err)
	return path
}

func TestNoSecretOrBypassIsSaved(t *testing.T) {
	f := teamtest.New(t)
	join(t, f,
		team.Member{Name: team.Lead, Options: team.Options{
			Mode: team.ModeBypass, Settings: `{"apiKeyHelper":"echo hunter2"}`,
			Args: []string{"--allow-dangerously-skip-permissions", `--mcp-config={"k":"hunter2"}`, "--resume=hunter2", "--new=hunter2"},
		}},
		team.Member{Name: "cy", Agent: "codex", Prompt: "Log in with hunter2-env", Options: team.Options{
			Mode: team.ModeBypass, Args: []string{"--sandbox=danger-full-access", "--dangerously-bypass-approvals-and-sandbox", "--config=k=hunter2", "--search"},
		}},
		team.Member{Name: "sh", Agent: "command", Kind: team.Command, Options: team.Options{Args: []string{"./x", "--api-key", "hunter2-arg", "--max-tokens", "100000000"}}},
	)
	f.Add("Deploy", team.Edit{Run: new(`DB_PASSWORD=hunter2-run ./deploy --token "$TOKEN"`)})

	c, remarks, err := crew.Capture(f.Team, nil, []string{"MY_KEY=hunter2-env"})
	require.NoError(t, err)
	assert.Equal(t, &crew.Lead{Agent: "claude"}, c.Lead)
	assert.Equal(t, []crew.Member{
		{Name: "cy", Agent: "codex", Prompt: "Log in with ${MY_KEY}", Args: []string{"--search"}},
		{Name: "sh", Agent: "command", Args: []string{"./x", "--api-key", "${API_KEY}", "--max-tokens", "100000000"}},
	}, c.Members)
	assert.Equal(t, `DB_PASSWORD=${DB_PASSWORD} ./deploy --token "$TOKEN"`, c.Tasks[0].Run)
	said := strings.Join(remarks, "\n")
	for _, words := range []string{"team-lead's bypass", "cy's bypass", "--settings", "--mcp-config", "--new", "${MY_KEY}, ${API_KEY}, ${DB_PASSWORD}"} {
		assert.Contains(t, said, words)
	}
	assert.NotContains(t, said, "hunter2")
}

func TestRulesThatWereNotForTheLeadAreNotSavedAsItsOwn(t *testing.T) {
	f := teamtest.New(t)
	require.NoError(t, f.UpdateMeta(t.Context(), func(m *team.Meta) error {
		m.Crew = &team.Crew{TeammatesOnly: true}
		return nil
	}))
	c, _, err := crew.Capture(f.Team, []string{"Edit"}, nil)
	require.NoError(t, err)
	src := settings.Sources{Root: f.Root, Dir: f.Dir}
	c.Name = "again"
	_, err = c.Save(src, crew.User)
	require.NoError(t, err)
	c, err = crew.Load(src, c.Name, nil)
	require.NoError(t, err)
	forTeam, forTeammates := c.Rules()
	assert.Empty(t, forTeam)
	assert.Equal(t, []string{"Edit"}, forTeammates)
}
