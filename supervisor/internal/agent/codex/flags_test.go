package codex

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
	for line, want := range map[string]string{
		"exec":           "is not a flag",
		"resume --last":  "use /resume",
		"-":              "is not a flag",
		"-m":             "-m needs a value",
		"-s roomy":       "give --sandbox read-only",
		"-C /elsewhere":  "leave out --cd",
		"--remote=ws://": "leave out --remote",
		"-p work":        "with -c key=value",
	} {
		_, err := Driver{}.Parse(strings.Fields(line))
		assert.ErrorContains(t, err, want, line)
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
