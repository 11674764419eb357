package rules

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/effect"
	"ciurma/internal/team"
)

// What comes of a use.
const (
	allowed   = "allowed"
	asked     = "asked"
	overruled = "overruled"
)

// A project is a member's folder, beside a home and a folder that is not its own.
type project struct {
	Scope
	t *testing.T
}

func newProject(t *testing.T) *project {
	top := t.TempDir()
	p := &project{t: t, Scope: Scope{Dir: top + "/shop", TeamDir: top + "/shop", Home: top + "/home", MayEdit: func(string) error { return nil }}}
	p.make("src/a.go", "../home/notes.md", "../other/b.go")
	return p
}

func (p *project) make(files ...string) {
	for _, file := range files {
		file = filepath.Join(p.Dir, file)
		require.NoError(p.t, os.MkdirAll(filepath.Dir(file), 0o700))
		require.NoError(p.t, os.WriteFile(file, nil, 0o600))
	}
}

func (p *project) link(name, target string) {
	require.NoError(p.t, os.MkdirAll(filepath.Dir(filepath.Join(p.Dir, name)), 0o700))
	require.NoError(p.t, os.Symlink(target, filepath.Join(p.Dir, name)))
}

func (p *project) run(script string) Use {
	return Use{Effect: effect.Effect{Command: &effect.Command{Script: script, Dir: p.Dir}}}
}

func (p *project) edit(files ...string) (u Use) {
	for _, file := range files {
		u.Edits = append(u.Edits, effect.Edit{Op: effect.Replace, Path: effect.Abs(p.Dir, file)})
	}
	return u
}

func (p *project) read(file string) Use {
	return Use{Effect: effect.Effect{Read: effect.Abs(p.Dir, file)}}
}

func fetch(url string) Use { return Use{Effect: effect.Effect{Fetch: url}} }

func (p *project) outcome(rules string, u Use) string {
	p.t.Helper()
	parsed, err := Parse(p.Dir, rules)
	require.NoError(p.t, err)
	switch used, err := p.Match(parsed, u); {
	case used == nil:
		return asked
	case err != nil:
		return overruled
	}
	return allowed
}

// expect checks that each of the commands or files has the same outcome.
func expect(p *project, outcome, rules string, use func(string) Use, subjects ...string) {
	p.t.Helper()
	for _, subject := range subjects {
		assert.Equal(p.t, outcome, p.outcome(rules, use(subject)), "%s for %q", rules, subject)
	}
}

func (p *project) editOne(file string) Use { return p.edit(file) }

func TestRulesAreReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"Bash(npm test *)":                  "Bash(npm test *)",
		" bash(npm test:*)\r\n":             "Bash(npm test *)",
		`"Bash(npm test *)",`:               "Bash(npm test *)",
		"Bash(*)":                           "Bash",
		"edit, Bash(git log, x) Edit":       "Edit Bash(git log, x)",
		`Bash(echo ":)")`:                   `Bash(echo ":)")`,
		"web_fetch(domain:Go.dev)":          "WebFetch(domain:go.dev)",
		"mcp__github mcp__db__* Edit(/src)": "mcp__github mcp__db__* Edit(/src)",
	} {
		rules, err := Parse(t.TempDir(), text)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(Names(rules), " "))
	}
}

func TestARuleThatCouldNeverMatchIsAMistake(t *testing.T) {
	for text, advice := range map[string]string{
		"":                    "write one like",
		"npm test":            "write one like",
		"Bsah(ls)":            "write one like",
		"Bash (ls)":           "write one like",
		"*":                   "write one like",
		"Bash(ls":             "closing bracket",
		"Bash(ls)x":           "closing bracket",
		"Bash( )":             "brackets are empty",
		"Bash(ls\u200b)":      "invisible",
		"Bash(a && b)":        "a rule for each",
		"Bash(CI=1 npm test)": "an assignment",
		"Bash(ls > x)":        "a redirection",
		"Bash(echo $HOME)":    "a substitution",
		"Bash(echo 'a)":       "a mistake",
		"Bash(" + strings.Repeat("a", 1000) + ")": "limit",
		"Edit(.claude/**)":                        "no rule covers an edit of .claude",
		"Write(sub/.GIT/config)":                  "no rule covers",
		"Edit(../x)":                              "whole path",
		"Edit(src/[a)":                            "close each",
		"Edit(!src)":                              "leave files out",
		"Read(/usr/share/**)":                     "Read(//usr/share/**)",
		"NotebookEdit":                            "write Edit",
		"WebFetch(https://go.dev)":                "domain:",
		"WebFetch(domain:https://go.dev)":         "domain:",
		"WebSearch(go)":                           "no pattern",
		"mcp__*":                                  "name a server",
		"mcp__team":                               "team tools",
		"ExitPlanMode":                            "one by one",
	} {
		_, err := Parse(t.TempDir(), text)
		assert.ErrorContains(t, err, advice, "%q", text)
		assert.ErrorAs(t, err, new(team.UsageError), "%q", text)
	}
}

func TestEveryPartOfACommandMustMatch(t *testing.T) {
	p := newProject(t)
	expect(p, allowed, "Bash(npm test *)", p.run,
		"npm test", "npm  test -- --grep 'a && b'", `"npm" te\st`, "npm test 2>&1", "npm test >/dev/null", "npm test; npm test a\nnpm test b",
		"npm test \\\n a", "npm test src/*.go", "npm test '$(x)' ~/a {}", `npm test ""`)
	expect(p, asked, "Bash(npm test *)", p.run,
		"", "npm", "npm testx", "npm run test", "'npm test'", "./npm test", "sudo npm test", "cd src && npm test",
		"npm test && touch x", "npm test || touch x", "npm test; touch x", "npm test | sh", "npm test |& sh", "npm test\ntouch x", "npm test & touch x")
	expect(p, allowed, "Bash(npm test *) Bash(tail *)", p.run, "npm test 2>&1 | tail -5")
	expect(p, allowed, "Bash(git commit -m 'a b') Bash(make check-*) Bash(ls \\*)", p.run, `git commit -m "a b"`, "make check-all", "ls '*'")
	expect(p, asked, "Bash(git commit -m 'a b') Bash(make) Bash(ls \\*)", p.run, "git commit -m a b", "make x", "ls a")
}

func TestWhatIsNotUnderstoodIsAskedWhateverTheRule(t *testing.T) {
	p := newProject(t)
	expect(p, asked, "Bash", p.run,
		"a $(b)", "a `b`", `a "$(b)"`, "a $B", "a ${B:=c}", "a $((1))", "a <(b)", "a >(b)", `a $'\x3b'`, `a $"b"`, "a {b,c}", "a {1..999999999}", "a @(b)",
		"a > b", "a >> b", "a 2> b", "a &> b", "a >& b", "a >| b", "a < b", "a <> b", "a <<< b", "a <<E\nb\nE", "a {fd}>/dev/null", "a >/dev/null/../b", "> b", "2>&1",
		"A=b c", "A=b", "export A=b", "a &", "! a", "(a)", "{ a; }", "if a; then b; fi", "for a in b; do c; done", "a() { b; }", "[[ a ]]", "time a", "coproc a",
		"a # b", "a\rb", "a\r\nb", "a \\\r\nb", "a\u00a0b", "a\x00b", "a 'b", "a &&", "a "+strings.Repeat("b", maxScript))
}

func TestAScriptForAnotherShellIsHeldToTheSame(t *testing.T) {
	p := newProject(t)
	expect(p, asked, "Bash", p.run,
		"sh -c 'a > b'", "/nix/store/x/bin/bash -lc 'a $(b)'", "bash -o pipefail -ec 'A=b c'", "zsh -c -- 'a > b'", "eval a '>' b", `sh -c "sh -c 'a > b'"`,
		strings.Repeat("eval ", 3000)+"a")
	expect(p, overruled, "Bash", p.run, "sh -c 'touch a && rm .mcp.json'", "eval 'rm -r .git'")
	expect(p, asked, "Bash(sh *)", p.run, "sh -c make")
	expect(p, allowed, "Bash(sh *) Bash(make)", p.run, "sh -c make", "sh build.sh -c x", "sh --norc a.sh", "sh -c")
}

func TestACommandIsAllowedOnlyAsItIsAndInTheMembersFolder(t *testing.T) {
	p := newProject(t)
	p.link("out", "../other")
	in := func(dir string) Use {
		u := p.run("make")
		u.Command.Dir = effect.Abs(p.Dir, dir)
		return u
	}
	expect(p, allowed, "Bash(make)", in, ".", "src")
	expect(p, overruled, "Bash(make)", in, "..", "out", "/", ".git")

	wider := p.run("make")
	wider.Extra.Add("sandbox", "it runs outside the sandbox")
	assert.Equal(t, overruled, p.outcome("Bash", wider))
}

func TestEditIsForTheMembersOwnFolder(t *testing.T) {
	p := newProject(t)
	p.link("out", "../other")
	p.link("new.go", "../other/new.go")
	p.link("lib", "src")
	expect(p, allowed, "Edit", p.editOne, "a.go", "src/new/b.go", "src/../a.go", "lib/a.go", ".github/ci.yml", ".gitignore")
	expect(p, asked, "Edit", p.editOne, "../other/b.go", "../shop2/a.go", "src/../../a.go", "out/b.go", "out/../a.go", "new.go", "/etc/hosts")
	assert.Equal(t, asked, p.outcome("Edit", p.edit("a.go", "../b.go")))

	moved := p.edit("a.go")
	moved.Edits[0].MoveTo = p.Home + "/a.go"
	assert.Equal(t, asked, p.outcome("Edit", moved))

	written := p.edit("a.go")
	assert.Equal(t, asked, p.outcome("Write", written))
	written.Edits[0].Op = effect.Write
	assert.Equal(t, allowed, p.outcome("Write", written))
	assert.Equal(t, allowed, p.outcome("Edit", written))
}

func TestPathsAreMatchedAsInAGitignore(t *testing.T) {
	p := newProject(t)
	for _, rule := range []string{"Edit(src/**)", "Edit(/src)", "Edit(./src/)", "Edit(*.go)", "Edit(/" + p.Dir + "/src/*.go)"} {
		expect(p, allowed, rule, p.editOne, "src/a.go")
		expect(p, asked, rule, p.editOne, "docs/src/a.md", "../other/src/a.go")
	}
	expect(p, allowed, "Read(~/*.md)", p.read, "../home/notes.md")
	expect(p, asked, "Read(~/*.md) Edit", p.read, "../home/a/notes.md", "src/a.go")
}

func TestNoRuleCoversConfigurationOrGit(t *testing.T) {
	p := newProject(t)
	p.make("conf/codex/config.toml", "conf/settings.json", "store/HEAD", "store/objects/a", "store/refs/a", ".git")
	p.link(".codex", "conf/codex")
	p.link(".claude/settings.json", "../conf/settings.json")
	p.link("innocent", ".claude")
	require.NoError(t, os.Link(p.Dir+"/conf/settings.json", p.Dir+"/twin.json"))
	p.Closed = []string{p.Dir + "/trees/bob", p.Dir + "/flag.json"}
	protected := []string{
		".git", ".git/hooks/pre-commit", "sub/.git/config", ".claude/settings.local.json", ".CLAUDE/x", ".claude/ciurma.json", "src/.claude/agents/a.md",
		".codex/x", ".opencode/plugin/a.js", "opencode.json", "OpenCode.jsonc", ".mcp.json", "CLAUDE.md", "AGENTS.md", ".vscode/tasks.json", ".husky/pre-commit",
		"src/../.claude/x", "innocent/x", "conf/codex/config.toml", "conf/settings.json", "store/config", "trees/bob/a.go", "flag.json",
	}
	expect(p, overruled, "Edit Edit(//**)", p.editOne, append(protected, "twin.json")...)
	expect(p, overruled, "Bash(cp *)", func(file string) Use { return p.run("cp a " + file) }, protected...)
	expect(p, overruled, "Bash", p.run, "go build -o=.git/hooks/x", "rm -r .gi*", "cd conf && touch settings.json", "rm /*/*/*/*/*")
	expect(p, overruled, "Bash(rm *)", p.run, "rm -rf .", "rm -r src/..", "rm -rf ..", "rm -r trees", "rm -r conf")
	expect(p, allowed, "Bash", p.run, "git add .", "cat src/*", "rm -r src", "mv src/a.go .", "cat CLAUDE.md", "grep -r --exclude-dir=.git x .")
	expect(p, overruled, "Bash", p.run, "cat ~/.claude/settings.json", "./cat CLAUDE.md", "sort -o CLAUDE.md a", "sort -oCLAUDE.md a", "sort -roCLAUDE.md a", "cat a | tee CLAUDE.md")
}

func TestAWorktreeIsItsMembersOwnWhereverItLies(t *testing.T) {
	p := newProject(t)
	p.Dir, p.Closed = p.TeamDir+"/.claude/worktrees/alice", []string{p.TeamDir + "/.claude"}
	p.Guards = []string{"Edit(/" + p.TeamDir + "/secret/**)"}
	p.make("a.go")
	expect(p, allowed, "Edit", p.editOne, "a.go")
	expect(p, overruled, "Edit", p.editOne, ".git", ".claude/x", "secret/a")
	expect(p, asked, "Edit", p.editOne, "../bob/a.go", p.TeamDir+"/a.go")
}

func TestATeamThatWorksInsideConfigurationIsAskedForIt(t *testing.T) {
	p := newProject(t)
	p.Dir, p.TeamDir, p.Closed = p.Home+"/.claude/agents", p.Home+"/.claude/agents", []string{p.Home + "/.claude"}
	expect(p, overruled, "Edit", p.editOne, "reviewer.md")
}

func TestDenyAndAskRulesWin(t *testing.T) {
	p := newProject(t)
	p.make(".env", "vault/key", "push")
	p.link("public", "vault")
	p.link("keys", "vault")
	p.Guards = []string{
		"Bash(git push:*)", "Bash(rm -rf *)", "Bash(* --force)", "Bash(run_in_background:true)", "Read(.env)", "Read(./build)", "Edit(/keys/**)", "Write(tests/**)",
		"Read(~/notes.md)", "WebFetch(domain:*.corp.test)", "mcp__db__drop*", "mcp__mail", `Bash("")`, "Edit([)",
	}
	expect(p, overruled, "Bash", p.run,
		"git push", "ls && git push origin", "git 'push'", "/usr/bin/git push", "timeout 5 git push", "git -C . push", "sh -c 'git push'", "git pus?",
		"rm -rf x", "npm publish --force", "cat .env", "cat .en*", "node --env-file=.env", "cat ~/notes.md", "touch vault/key")
	expect(p, allowed, "Bash", p.run, "git pull", "rm x", "npm run build", "pytest tests/")
	expect(p, overruled, "Edit", p.editOne, ".env", "src/.ENV", "keys/key", "vault/key", "public/key", "tests/a.go")
	expect(p, overruled, "Read", p.read, ".env", "../home/notes.md")
	expect(p, allowed, "Read", p.read, "vault/key")
	expect(p, overruled, "WebFetch", fetch, "https://A.corp.test./x")
	expect(p, overruled, "mcp__db mcp__mail", func(tool string) Use { return Use{Tool: tool} }, "mcp__db__drop_table", "mcp__mail__send")

	background := p.run("ls")
	background.Notes.Add("run_in_background", "true")
	assert.Equal(t, overruled, p.outcome("Bash", background))

	p.Guards = []string{"Bash", "Edit"}
	expect(p, overruled, "Bash", p.run, "ls")
	expect(p, overruled, "Edit", p.editOne, "a.go")
}

func TestAChangeOfFolderThatNamesNoneIsFollowedOrAsked(t *testing.T) {
	p := newProject(t)
	p.Guards = []string{"Read(~/notes.md)"}
	expect(p, overruled, "Bash", p.run, "cd && cat notes.md", "cd -P && cat notes.md", "cd -- && cat notes.md", "cd - && ls", "cd src; cd -; ls")
	expect(p, allowed, "Bash", p.run, "cd && ls", "cd src && make && cd -", "cd -P src && cat notes.md")
}

func TestARolesLimitsOwnershipAndPlanningWin(t *testing.T) {
	p := newProject(t)
	p.ToolLists = [][]string{nil, {"Read", "Bash(git diff:*)", "Edit(docs/**)"}}
	expect(p, allowed, "Bash", p.run, "git diff HEAD")
	expect(p, overruled, "Bash", p.run, "git diff && git push")
	expect(p, allowed, "Edit", p.editOne, "docs/a.md")
	expect(p, overruled, "Edit", p.editOne, "a.go")

	p.ToolLists, p.MayEdit = nil, func(string) error { return errors.New("it is bob's") }
	expect(p, overruled, "Edit", p.editOne, "a.go")
	expect(p, overruled, "Bash", p.run, "sed -i s/a/b/ a.go")
	expect(p, allowed, "Bash", p.run, "go vet a.go")

	p.Planning = true
	expect(p, overruled, "Bash", p.run, "go vet a.go")
	expect(p, allowed, "WebFetch", fetch, "https://go.dev")
}

func TestHostsAndServersAreMatchedWhole(t *testing.T) {
	p := newProject(t)
	expect(p, allowed, "WebFetch(domain:go.dev)", fetch, "https://go.dev/doc", "http://GO.dev:80")
	expect(p, asked, "WebFetch(domain:go.dev)", fetch, "https://go.dev.x.test", "https://go.dev@x.test", `https://x.test\.go.dev`, "file://go.dev/etc", "https://x.test/go.dev")
	call := func(tool string) Use {
		return Use{Tool: tool, Effect: effect.Effect{Extra: effect.Split([]byte(`{"a":1}`))}}
	}
	expect(p, allowed, "mcp__git WebSearch", call, "mcp__git__log", "WebSearch")
	expect(p, asked, "mcp__git Bash Edit", call, "mcp__github__log", "Bash", "Edit", "spawn_teammate")
}

func TestTheNarrowestUsefulRuleIsOffered(t *testing.T) {
	p := newProject(t)
	p.Guards = []string{"Bash(git push *)"}
	for _, c := range []struct {
		use  Use
		want string
	}{
		{p.run("npm test -- a.js"), "Bash(npm test *)"},
		{p.run("npm run build --watch"), "Bash(npm run build *)"},
		{p.run("pytest -x 2>&1 | tail -5"), "Bash(pytest *) Bash(tail -5)"},
		{p.run("make && go vet ./..."), "Bash(go vet *)"},
		{p.run("rm -r build"), "Bash(rm -r build)"},
		{p.run("yarn add left-pad"), "Bash(yarn add left-pad)"},
		{p.run(`python -c "print(1, 2)"`), "Bash(python -c 'print(1, 2)')"},
		{p.run("rm *"), `Bash(rm '\*')`},
		{p.run("git push"), ""},
		{p.run("ls > x"), ""},
		{p.run("a; b; c; d"), ""},
		{p.edit("src/api/a.go", "src/api/b.go"), "Edit(src/api/**)"},
		{p.edit("app/[id]/page.tsx"), `Edit(app/\[id\]/**)`},
		{p.edit("a.go"), "Edit(./a.go)"},
		{p.edit(".claude/settings.json"), ""},
		{p.read("/usr/share/a"), "Read(//usr/share/a)"},
		{fetch("https://go.dev/doc"), "WebFetch(domain:go.dev)"},
		{Use{Tool: "mcp__db__query"}, "mcp__db__query"},
		{Use{Tool: "Skill"}, ""},
	} {
		assert.Equal(t, c.want, strings.Join(Names(p.Suggest([]Rule{{bash, "make"}}, c.use)), " "))
	}
}
