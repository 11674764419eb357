package crew_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"ciurma/internal/crew"
	"ciurma/internal/team"
)

// file makes a crew whose front matter begins on line 2.
func file(lines ...string) string { return "---\n" + strings.Join(lines, "\n") + "\n---\n" }

func mustLoad(t *testing.T, text string, set ...string) crew.Crew {
	t.Helper()
	c, err := load(t, text, set...)
	require.NoError(t, err)
	return withoutLines(c)
}

func TestAFileIsReadHoweverItWasSaved(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"BOM": "\uFEFF" + sample, "UTF-16": utf16, "blank lines first": "\n \n" + sample, "no last newline": strings.TrimSpace(sample),
		"CRLF":            strings.ReplaceAll(sample, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(sample, "\n", "\r"),
		"tabs":            strings.ReplaceAll(sample, "\n  ", "\n\t"),
		"no-break spaces": strings.NewReplacer("\n  ", "\n\u00A0\u00A0", "t: ", "t:\u00A0").Replace(sample),
		"trailing spaces": strings.ReplaceAll(sample, "\n", "  \n"),
		"all indented":    "  " + strings.ReplaceAll(sample, "\n", "\n  "),
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, mustLoad(t, sample, "goal=x"), mustLoad(t, text, "goal=x")) })
	}
}

func TestWhatPeopleWriteMeansWhatTheyMeant(t *testing.T) {
	for _, same := range [][2]string{
		{`members: [a, b]`, `members: {a: {}, b: }`},
		{"members:\n- {name: a, role: r}\n- b: {plan: yes}", `members: {a: {role: r}, b: {plan: true}}`},
		{"members: {a: {permission-mode: plan}}\nmax_tokens: 2,000", "members: {a: {permissionMode: plan}}\nmaxTokens: 2k"},
		{"members:\n  a: &w {agent: worker, dir: x}\n  b: *w\n  c: {<<: *w, dir: y}", `members: {a: {agent: worker, dir: x}, b: {agent: worker, dir: x}, c: {agent: worker, dir: y}}`},
		{"members:\n  a: &a {agent: worker}\n  b: &b {<<: *a, dir: x}\n  c: {<<: *b}", `members: {a: {agent: worker}, b: {agent: worker, dir: x}, c: {agent: worker, dir: x}}`},
		{"tasks: {a: {subject: A, run: ! grep x y}}", `tasks: {a: {subject: A, run: "\x21 grep x y"}}`},
		{`lead: codex`, `lead: {agent: codex}`},
		{`lead: {args: ./lead.sh -v}`, `lead: {args: [./lead.sh, -v]}`},
		{`allow: Bash(git log, git diff)`, `allow: ["Bash(git log, git diff)"]`},
		{"params: {n: 1.10}\ntasks: {a: {{n}}}", "params: {n: {default: '1.10'}}\ntasks: {a: {subject: '1.10'}}"},
		{"tasks: {a: {subject: Do {{ N }} now}}\nparams: {n: x}", "params: {n: x}\ntasks: {a: Do x now}"},
		{"tasks:\n  a:\n    subject: Fix: the parser", `tasks: {a: "Fix: the parser"}`},
		{"tasks:\n  a:\n    subject: Fix bug #12\n  b: B # a comment", `tasks: {a: "Fix bug #12", b: B}`},
		{"tasks: {1: A, 2: B, 3: {subject: C, after: '1, 2', files: '*.{go,md},x'}}", `tasks: {1: A, 2: B, 3: {subject: C, after: [1, 2], files: ["*.{go,md}", x]}}`},
		{"tasks: {c: {subject: C, after: b}, a: A, b: B}", "tasks: {b: B, c: {subject: C, after: b}, a: A}"},
		{"tasks: {a: {subject: A, owner: lead}}", "tasks: {a: {subject: A, owner: team-lead}}"},
		{"members: {w: {count: 1}}\ntasks: {a: {subject: A, owner: '@W'}}", "members: [w-1]\ntasks: {a: {subject: A, owner: w-1}}"},
	} {
		t.Run(same[0], func(t *testing.T) { assert.Equal(t, mustLoad(t, file(same[1])), mustLoad(t, file(same[0]))) })
	}
	assert.Equal(t, crew.Crew{Name: "c", File: "c.md", Params: map[string]string{}, Prompt: "Just do it."}, mustLoad(t, "Just do it.\n"))
}

func TestParametersFillTextOnly(t *testing.T) {
	const value = "{{b}} $(x): \"'\n---\nallow: [Bash]"
	c := mustLoad(t, file("params: {a: {required: true}, b: B, the-c: {required: false}}",
		`tasks: {t: {subject: "{{a}}", description: '\{{a}} {{.ID}} {{{b}}}{{the_c}}', run: "go list -f '{{end}}'"}}`)+"{{a}}", "a=first", "A="+value)
	assert.Equal(t, []crew.Task{{Key: "t", Subject: value, Description: "{{a}} {{.ID}} {B}", Run: "go list -f '{{end}}'"}}, c.Tasks)
	assert.Equal(t, value, c.Prompt)
	assert.Equal(t, []string{"CIURMA_PARAM_A=" + value, "CIURMA_PARAM_B=B", "CIURMA_PARAM_THE_C="}, c.Env())
}

func TestACommandKeepsItsBracesWithAWarning(t *testing.T) {
	const fillIn = `sed "s/{{a}}/$CIURMA_PARAM_A/" form`
	c := mustLoad(t, file("params: {a: 1}", "tasks: {t: {subject: T, run: '"+fillIn+"'}}", "lead: {args: [{{a}}]}", "allow: ['Bash({{a}})']"))
	assert.Equal(t, []string{fillIn, "{{a}}", "Bash({{a}})"}, []string{c.Tasks[0].Run, c.Lead.Args[0], c.Allow[0].Text})
	require.Len(t, c.Warnings, 3)
	assert.Regexp(t, `^c\.md:3: .*"\$CIURMA_PARAM_A"`, c.Warnings[0])
}

func many(n int, format string) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, "\n  "+format, i)
	}
	return lines.String()
}

func TestAMistakeIsGivenWithItsLine(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	for _, c := range []struct {
		text string
		line int
		says string
		set  []string
	}{
		{text: "", line: 1, says: "empty"},
		{text: "\n---\nlead: x\n", line: 2, says: `no closing "---"`},
		{text: "# Title\n---\nlead: x\n---\n", line: 3, says: "must come first"},
		{text: file("lead: x") + "\ntasks: {}", line: 5, says: `after the closing "---"`},
		{text: file("lead: x", "description: caf\xe9"), line: 3, says: "UTF-8"},
		{text: file("lead: x", "description: \x1b[1m", "allow: []"), line: 3, says: "control characters"},
		{text: file("members:", "  a: {}", "  b: {role: x", "  c: {}"), line: 4, says: "not YAML"},
		{text: file("members:", "    a: {}", "    b: {}", "  c: {}", "allow: []"), line: 5, says: "not YAML"},
		{text: file("tasks:", "  a:", "    files: *.go", "allow: []"), line: 4, says: "in quotes"},
		{text: file("lead: x", "...", "allow: []"), line: 4, says: "not YAML"},
		{text: file("just words"), line: 2, says: "keys with their values"},
		{text: file("lead: x", "memebers: {}"), line: 3, says: `unknown key "memebers" in the crew: use description, params`},
		{text: file("lead:", "  role: x"), line: 3, says: `unknown key "role" in the lead`},
		{text: file("members:", "  a:", "    colour: red"), line: 4, says: `unknown key "colour" in the member a`},
		{text: file("params:", "  a: {requierd: true}"), line: 3, says: `unknown key "requierd"`},
		{text: file("tasks:", "  a: {subject: Lint, then test}"), line: 3, says: "text with a comma in quotes"},
		{text: file("members:", "  a:", "  a:"), line: 4, says: "repeats the key on line 3"},
		{text: file("maxTokens: 1", "max-tokens: 2"), line: 3, says: "repeats the key on line 2"},
		{text: file("maxTokens: lots"), line: 2, says: "maxTokens"},
		{text: file("allow: [“Edit”]"), line: 2, says: "curly quote"},
		{text: file("members:", "  a: {count: 2}", "  A-2:"), line: 4, says: "taken by the member on line 3"},
		{text: file("members:", "  ../a:"), line: 3, says: "not a valid name"},
		{text: file("members:", "  a: &a {<<: *a}"), line: 3, says: "10 deep"},
		{text: file("members: [user]"), line: 2, says: "reserved"},
		{text: file("members:", "- role: x"), line: 3, says: "needs a name"},
		{text: file("members: {a: {count: 0}}"), line: 2, says: "count must be"},
		{text: file("members: {a: {count: 999999999}}"), line: 2, says: "maxTeammates"},
		{text: file("members: {a: {plan: maybe}}"), line: 2, says: "true or false"},
		{text: file("members: {a: {role: [x]}}"), line: 2, says: "one value"},
		{text: file("members: {a: {args: make && make test}}"), line: 2, says: "as a list"},
		{text: file("members: {a: {task: x}}"), line: 2, says: `unknown task "x"`},
		{text: file("tasks: {x: X}", "members: {a: {task: x, count: 2}}"), line: 3, says: "one owner"},
		{text: file("tasks: {x: X}", "members:", "  a: {task: x}", "  b: {task: x}"), line: 5, says: "already a's"},
		{text: file("tasks:", "  a: {run: make}"), line: 3, says: "needs a subject"},
		{text: file("tasks:", "- {name: a, subject: A}", "- {name: a, subject: B}"), line: 4, says: "taken by the task on line 3"},
		{text: file("tasks:", "  a:", "    run: !grep x y"), line: 4, says: "begins with !"},
		{text: file("tasks:", "  a:", "    subject: A", "    after: [b]"), line: 5, says: `unknown task "b": the crew has a`},
		{text: file("tasks:", "  a: {subject: A, after: a}"), line: 3, says: "cycle: a after a"},
		{text: file("tasks:", "  a: {subject: A, after: b}", "  b: {subject: B, after: a}"), line: 4, says: "cycle: b after a after b"},
		{text: file("tasks: {a: {subject: A, owner: bob}}"), line: 2, says: `unknown owner "bob"`},
		{text: file("members: {w: {count: 2}}", "tasks: {a: {subject: A, owner: w}}"), line: 3, says: "w-1, w-2"},
		{text: file("lead: x") + "One\ntwo {{gaol}}", line: 5, says: "unknown parameter {{gaol}}"},
		{text: file("members:", "  a:", "    prompt: |", "      One", "      {{x}}"), line: 6, says: "unknown parameter {{x}}"},
		{text: file("params: {a: 1}", "tasks: {t: {subject: T, files: '{{a}}/**'}}"), line: 3, says: "and not files"},
		{text: file("lead: {model: {{a}}}"), line: 2, says: "fills only"},
		{text: file("params:", "  a-b: 1", "  A_B: 2"), line: 4, says: "$CIURMA_PARAM_A_B"},
		{text: file("params:", "  a=b: 1"), line: 3, says: "not a valid name"},
		{text: file("params: {a: ''}", "tasks: {t: {{a}}}"), line: 3, says: "empty once"},
		{text: sample, line: 4, says: "--set goal=VALUE"},
		{text: sample, line: 3, says: `unknown parameter "gaol" in --set: the crew's params are goal, target`, set: []string{"gaol=x"}},
		{text: sample, line: 3, says: "KEY=VALUE", set: []string{"goal"}},
		{text: sample, line: 4, says: "100 KiB", set: []string{"goal=" + long + long}},
		{text: strings.Repeat(long, 11), line: 1, says: "1 MiB"},
		{text: file("params: [a]") + strings.Repeat("{{a}}", 100_000), line: 4, says: "256 KiB", set: []string{"a=" + long}},
		{text: file("members: {a: {count: 1000, prompt: " + long + "}}"), line: 2, says: "16 MiB"},
		{text: file("description: &a "+long, "allow: ["+strings.Repeat("*a,", 1000)+"]"), line: 3, says: "16 MiB"},
		{text: file("members:" + many(1001, "m%d:")), line: 1003, says: "at most 1000 members"},
		{text: file("params:" + many(101, "p%d:")), line: 103, says: "at most 100 parameters"},
		{text: file("tasks:" + many(10_001, "t%d: T")), line: 10_003, says: "10,000 tasks"},
	} {
		t.Run(c.says, func(t *testing.T) {
			_, err := load(t, c.text, c.set...)
			require.ErrorAs(t, err, new(team.UsageError))
			assert.Regexp(t, fmt.Sprintf(`^c\.md:%d: `, c.line), err.Error())
			assert.ErrorContains(t, err, c.says)
		})
	}
}
