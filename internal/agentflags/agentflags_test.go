package agentflags

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// args splits a line at spaces, and then turns each _ into one.
func args(line string) []string {
	words := strings.Fields(line)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "_", " ")
	}
	return words
}

func written(line Line) string { return strings.Join(line.Args(), " ") }

func TestATableSaysWhereAFlagsValuesEnd(t *testing.T) {
	for line, want := range map[string]string{
		"--append-system-prompt -brief --verbose": "--append-system-prompt=-brief --verbose",
		"--system-prompt --bare":                  "--system-prompt=--bare",
		"--name -- -c":                            "--name=-- --continue",
		"--mcp-config a b --mcp-config=c --ide":   "--mcp-config=a --mcp-config=b --mcp-config=c --ide",
		"--resume --ide -r 7":                     "--resume --ide --resume=7",
		"--tools= -cd -nmine -r=7":                "--tools= --continue --debug --name=mine --resume=7",
		"--ide=true --verbose --verbose=false":    "--ide",
		"--bare=false":                            "",
		"--new a b -x --newer=c --ide":            "--new a b -x --newer=c --ide",
	} {
		got, prompt, err := Claude.Parse(args(line))
		require.NoError(t, err, line)
		assert.Equal(t, want, written(got), line)
		assert.Empty(t, prompt, line)
	}
}

func TestASentenceAmongTheFlagsIsThePrompt(t *testing.T) {
	for _, line := range []string{"fix_it", "--continue fix_it", "fix_it --model opus", "--add-dir a -- fix_it"} {
		_, prompt, err := Claude.Parse(args(line))
		require.NoError(t, err, line)
		assert.Equal(t, "fix it", prompt, line)
	}
}

func TestAWordThatIsNoSubcommandIsThePrompt(t *testing.T) {
	_, prompt, err := Claude.Parse(args("--model opus /review"))
	require.NoError(t, err)
	assert.Equal(t, "/review", prompt)
}

func TestTheFolderThatAMemberHasAnywayMayBeNamed(t *testing.T) {
	line, _, err := OpenCode.Parse(args(". --pure"))
	require.NoError(t, err)
	assert.Equal(t, "--pure", written(line))
}

func TestARefusalSaysWhatToDoInstead(t *testing.T) {
	for line, want := range map[string]string{
		"claude --bg":              "use 'ciurma start --detach'",
		"claude --safe-mode":       "try --restricted",
		"claude -cp":               "--print, because a member is an interactive session",
		"claude update":            `"update" is not a flag`,
		"claude --tmux=classic":    "--teammate-mode tmux",
		"claude mcp list":          `"mcp" is not a flag`,
		"claude one_prompt or_two": "give a prompt before --",
		"claude --plugin-dir":      "--plugin-dir needs a value",
		"codex resume --last":      "use --resume ID",
		"codex -":                  "is not a flag",
		"codex --yolo=no":          "takes no value",
		"codex -C /elsewhere":      "start ciurma there",
		"codex --remote=ws://":     "a server of its own",
		"codex -p work":            "with -c key=value",
		"opencode --port 80":       "keeps its server private",
		"opencode --mini":          "ordinary screen",
		"opencode my_project":      "is not a flag",
	} {
		table, _ := For(args(line)[0])
		_, _, err := table.Parse(args(line)[1:])
		assert.ErrorContains(t, err, want, line)
	}
}

func TestATeammatesOwnFlagsAddToTheLeadsOrTakeTheirPlace(t *testing.T) {
	lead := Of("claude", args("-c --plugin-dir a --new x --verbose --fallback-model haiku --agent boss --restricted"))
	assert.Equal(t, "--plugin-dir=a --verbose --fallback-model=haiku --restricted", written(lead.Inherited(nil)))
	own := Of("claude", args("--plugin-dir b --verbose --fallback-model sonnet"))
	assert.Equal(t, "--plugin-dir=a --restricted", written(lead.Inherited(own)))
}

func TestGuardsAndUnknownFlagsAreNamedWithoutTheirSecrets(t *testing.T) {
	line := Of("codex", args("-c token=hush --search --disable apps -s read-only --new=hush --newer hush"))
	assert.Equal(t, []string{"--config token", "--disable apps", "--sandbox read-only"}, line.Guards())
	assert.Equal(t, []string{"--new", "--newer"}, line.Unknown())
	assert.Empty(t, Of("codex", args("-s danger-full-access")).Guards())
}

func TestOnlyRelativePathsAreTakenFromAFolder(t *testing.T) {
	t.Setenv("HOME", "/home")
	line := Of("claude", args("--mcp-config m.json {} /n.json --plugin-dir ../p --name n --add-dir=~/d"))
	assert.Equal(t, "--mcp-config=/a/b/m.json --mcp-config={} --mcp-config=/n.json --plugin-dir=/a/p --name=n --add-dir=/home/d", written(line.Within("/a/b")))
	assert.Equal(t, []string{"../p"}, line.Values("--plugin-dir"))
}

func TestACommandLineHasNoFlags(t *testing.T) {
	assert.Empty(t, Of("command", args("./lead.sh --plugin-dir p")))
}

func TestNoSpellingIsInATableTwice(t *testing.T) {
	for _, table := range Tables() {
		for _, flag := range table.Flags {
			for spelling := range strings.FieldsSeq(flag.Names) {
				found, _ := table.Find(spelling)
				assert.Equal(t, flag, found, table.Agent)
			}
		}
	}
}

// A member's flags are stored as Args writes them, and read again at each launch.
func FuzzWhatIsWrittenReadsTheSame(f *testing.F) {
	f.Add("--name", "--bare", "-cr")
	f.Add("--new", "x", "--tools=")
	f.Add("-x", "y", "-c-")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		if line, _, err := Claude.Parse([]string{a, b, c}); err == nil {
			assert.Equal(t, line.Args(), Of("claude", line.Args()).Args())
		}
	})
}
