package codex

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/agentflags"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]team.Options{
		"":                     {},
		"-m a --model=b":       {Model: "b"},
		"-ma --add-dir ../lib": {Model: "a", AddDirs: []string{"../lib"}},
		`-c model="a" --config model_reasoning_effort='high'`: {Model: "a", Effort: "high"},
		"--search -c x.y=1 --enable z":                        {Args: []string{"--search", "--config=x.y=1", "--enable=z"}},
		"-s workspace-write":                                  {Mode: team.ModeAcceptEdits, Args: []string{"--sandbox=workspace-write"}},
		"-a never":                                            {Mode: team.ModeDontAsk, Args: []string{"--ask-for-approval=never"}},
		"--approve-for-me":                                    {Mode: team.ModeAuto, Args: []string{reviewFlag}},
		"--yolo":                                              {Mode: team.ModeBypass, Args: []string{bypassFlag}},
	} {
		got, err := Driver{}.Parse(strings.Fields(line))
		require.NoError(t, err, line)
		assert.Equal(t, want, got, line)
	}
}

func TestParseSaysWhatToDoInstead(t *testing.T) {
	_, err := Driver{}.Parse([]string{"-s", "roomy"})
	assert.ErrorContains(t, err, "give --sandbox read-only")
}

func TestTheLeadsSandboxFlagsNarrowATeammateAndNeverWidenIt(t *testing.T) {
	for line, want := range map[string]permissions{
		"-s workspace-write -a never": {workspaceWrite, never, userReview, false},
		"-s danger-full-access":       permissionsFor(team.ModeAcceptEdits),
		"--yolo":                      permissionsFor(team.ModeAcceptEdits),
	} {
		args := agentflags.Of("codex", strings.Fields(line)).Inherited(nil).Args()
		assert.Equal(t, want, *launchPermissions(team.Options{Mode: team.ModeAcceptEdits, Args: args}, limits{}), line)
		assert.Equal(t, permissionsFor(team.ModeManual), *launchPermissions(team.Options{Mode: team.ModeManual, Args: args}, limits{}), line)
	}
}

func TestEachFlagGoesWhereItTakesEffect(t *testing.T) {
	options, err := Driver{}.Parse(strings.Fields("--search -c x=1 -s read-only -m a -c model_reasoning_effort=low"))
	require.NoError(t, err)
	spec := agent.Spec{Program: "codex", Scratch: "/run", Member: team.Member{Name: team.Lead, Dir: "/ship", Options: options}}

	assert.Equal(t, "app-server --listen unix:///run/server --config=x=1", strings.Join(serverArgs(spec), " "))
	assert.Equal(t, `codex --remote unix:///run/relay --cd /ship --model=a --config=model_reasoning_effort="low" --search --config=x=1`,
		strings.Join(screenArgv(spec), " "))
}

func TestOnlyATrustedFolderIsMarkedTrusted(t *testing.T) {
	spec := agent.Spec{Member: team.Member{Dir: `/the "ship".git`}}
	assert.NotContains(t, strings.Join(serverArgs(spec), " "), "trust")
	spec.Policy.Trusted = true
	assert.Contains(t, serverArgs(spec), `--config=projects={"/the \"ship\".git"={trust_level="trusted"}}`)
}

func TestAConversationThatIsGoneStartsAfresh(t *testing.T) {
	spec := agent.Spec{Program: "codex", Resume: team.Conversation{ID: "7", Transcript: t.TempDir() + "/rollout.jsonl"}}
	assert.NotContains(t, screenArgv(spec), "resume")
	require.NoError(t, os.WriteFile(spec.Resume.Transcript, nil, 0o600))
	assert.Equal(t, []string{"codex", "resume", "7"}, screenArgv(spec)[:3])
}
