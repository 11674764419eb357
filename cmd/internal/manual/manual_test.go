package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/cmd/internal/cli"
)

func generate(t *testing.T, format string) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, write(&out, format))
	return out.String()
}

func TestTheReferenceIsCurrent(t *testing.T) {
	committed, err := os.ReadFile("../../../docs/commands.md")
	require.NoError(t, err)
	assert.Equal(t, generate(t, "markdown"), string(committed), "docs/commands.md is stale: run make docs")
}

func TestEveryCommandIsInTheManual(t *testing.T) {
	reference, page := generate(t, "markdown"), generate(t, "man")
	for _, cmd := range visible(cli.Root())[1:] {
		usage := describe(cmd).Usage
		assert.Contains(t, reference, "`"+usage+"`")
		assert.Contains(t, page, ".SS "+escapeRoff(usage)+"\n")
	}
}

func TestRoffTakesNoTextForARequest(t *testing.T) {
	assert.Equal(t, `\&./run \-\-fast`+"\n.sp\n"+`\(aqa\eb\(aq`, escapeRoff("./run --fast\n\n'a\\b'"))
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	for _, cmd := range visible(cli.Root()) {
		t.Run(cmd.CommandPath(), func(t *testing.T) {
			require.Contains(t, cmd.Example, cmd.CommandPath())
			for _, args := range calls(cmd.Example) {
				assert.NoError(t, check(args), "ciurma %q", args)
			}
		})
	}
}

// check parses a command line without running it.
func check(args []string) error {
	cmd, rest, err := cli.Root().Find(args)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	if err := cmd.ValidateFlagGroups(); err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

var (
	// An example's word is an operator of the shell, or a run of quoted text and anything else.
	word     = regexp.MustCompile(`[\n|&;()<>#]|(?:"[^"]*"|'[^']*'|[^\s|&;()<>])+`)
	operator = regexp.MustCompile(`^[\n|&;()<>#]$`)
)

// calls returns the arguments of each ciurma in an example.
func calls(example string) (all [][]string) {
	inCall := false
	for _, w := range word.FindAllString(example, -1) {
		switch {
		case operator.MatchString(w):
			inCall = false
		case inCall:
			all[len(all)-1] = append(all[len(all)-1], strings.Trim(w, `"'`))
		case w == "ciurma":
			inCall, all = true, append(all, nil)
		}
	}
	return all
}

func TestABadExampleIsCaught(t *testing.T) {
	found := calls(`ciurma send alice "a | b" | cat; id=$(ciurma status --jsno) && ciurma focus`)
	require.Equal(t, [][]string{{"send", "alice", "a | b"}, {"status", "--jsno"}, {"focus"}}, found)
	assert.NoError(t, check(found[0]))
	assert.ErrorContains(t, check(found[1]), "--jsno")
	assert.Error(t, check(found[2]))
}
