package worktree

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var agentConfig = Config{
	Names: []string{".agent", "AGENT.md", "servers.json"}, Guards: []string{".agent/settings", "servers.json"}, Skip: []string{".agent/trees"},
	Above: []string{"AGENT.md", "servers.json"}, Rules: ".agent/rules",
}

// A seat is a worktree as an agent has it.
type seat struct {
	Tree
	t       *testing.T
	dir     string // the team's folder
	remarks string // of the latest launch
}

// newSeat runs script in a new repository, and makes a worktree that setup prepares.
// The team's folder is the one that script ends in.
func newSeat(t *testing.T, script, setup string) *seat {
	t.Helper()
	_, dir, _ := strings.Cut(sh(t, newRepo(t), script+"\necho in=$PWD"), "in=")
	s := &seat{Tree: newTree(t, dir, "alice"), t: t, dir: dir}
	require.NoError(t, s.Prepare(t.Context(), func() error { return s.Setup(t.Context(), setup, nil) }))
	s.launch(true)
	return s
}

func (s *seat) launch(fresh bool) {
	s.t.Helper()
	remarks, err := s.Carry(s.t.Context(), agentConfig, s.dir, fresh)
	require.NoError(s.t, err)
	s.remarks = strings.Join(append(remarks, s.Differences(s.t.Context(), s.dir, nil)...), "\n")
}

// sh runs a script as the member.
func (s *seat) sh(script string) string {
	s.t.Helper()
	return shWith(s.t, s.Path, s.Env(os.Environ()), script)
}

func (s *seat) changed() []string {
	s.t.Helper()
	stat, err := s.Stat(s.t.Context())
	require.NoError(s.t, err)
	return stat.Changed
}

func (s *seat) remove() (kept string) {
	s.t.Helper()
	kept, err := s.Remove(s.t.Context())
	require.NoError(s.t, err)
	return kept
}

func TestWhatAWorktreeIsSuppliedWithIsNotWork(t *testing.T) {
	t.Parallel()
	const settings = "mkdir -p .agent; echo mine >.agent/settings\n"
	for name, test := range map[string]struct{ script, setup, check string }{
		"ignored":          {script: "save .gitignore .agent/;" + settings, check: "cat .agent/settings"},
		"untracked":        {script: settings + "echo mine >'.agent/a [b] *'", check: "cat .agent/a*"},
		"at the top":       {script: "echo mine >AGENT.md", check: "cat AGENT.md"},
		"an edit":          {script: "save .agent/settings old;" + settings, check: "git stash -q; git reset -q --hard; cat .agent/settings"},
		"a deletion":       {script: "save .agent/settings old; rm .agent/settings", check: "cat .agent/settings 2>/dev/null || echo mine"},
		"in a deep folder": {script: "echo mine >src/AGENT.md", check: "cat src/AGENT.md"},
		"an import":        {script: "echo 'See @src/notes.txt.' >AGENT.md; echo mine >src/notes.txt", check: "cat src/notes.txt"},
		"a script":         {script: settings + "echo 'echo mine' >.agent/run; chmod +x .agent/run", check: ".agent/run"},
		"a linked folder":  {script: "mkdir .git/dots; ln -s .git/dots .agent; ln -s . .agent/loop;" + settings, check: "test ! -L .agent; cat .agent/settings"},
		"a tracked link":   {script: "ln -s notes AGENT.md; git add .; git commit -qm link; echo mine >notes", check: "cat AGENT.md"},
		"what is skipped":  {script: settings + "mkdir .agent/trees; touch .agent/trees/a .agent/hook.log", check: "ls .agent | sed s/settings/mine/"},
		"a subfolder":      {script: settings + "mkdir new; cd new;" + settings, check: "cat .agent/settings new/.agent/settings | uniq"},
		"generated hooks":  {script: "mkdir .hooks; echo '*' >.hooks/.gitignore; echo mine >.hooks/pre-push; git config core.hooksPath .hooks", check: "cat .hooks/pre-push"},
		"a sparse one":     {script: "save .agent/settings old; git sparse-checkout set .agent;" + settings, check: "test ! -e src; cat .agent/settings"},
		"a linked one":     {script: "git worktree add -qb mine 'my tree'; cd 'my tree';" + settings, check: "cat .agent/settings"},
		"a bare one's":     {script: "git clone -q --bare -c user.name=A -c user.email=a@b . bare; git -C bare worktree add -q ../w main; cd w;" + settings, check: "cat .agent/settings"},
		"a shallow clone":  {script: `save c 1; git clone -q --depth 1 -c user.name=A -c user.email=a@b --separate-git-dir "$PWD/it's=[a]" file://$PWD w; cd w; echo mine >AGENT.md`, check: "cat AGENT.md"},
		"a detached HEAD":  {script: "git checkout -q --detach;" + settings, check: "cat .agent/settings"},
		"through a link":   {script: "ln -s src link; cd link;" + settings, check: "cat src/.agent/settings"},
		"in a submodule":   {script: addSubmodule("lib") + "echo mine >AGENT.md; cd lib; git config user.name A; git config user.email a@b", check: "find .agent/rules -type f -exec cat {} +"},
		"a submodule's":    {script: "save AGENT.md mine;" + addSubmodule(".agent/lib"), check: "cat .agent/lib/AGENT.md"},
		"a set-up's link":  {script: "save .gitignore node_modules/; mkdir node_modules; echo mine >node_modules/a", setup: `ln -s "$CIURMA_REPO/node_modules" .`, check: "cat node_modules/a"},
		"a set-up's own":   {script: "save .gitignore .agent/; mkdir .agent; echo other >.agent/settings", setup: settings, check: "cat .agent/settings"},
		"linked by set-up": {script: settings, setup: `ln -s "$CIURMA_REPO/.agent" .`, check: "test -L .agent; test ! -e .agent/.gitignore; cat .agent/settings"},
		"a checkout hook":  {script: "hook post-checkout 'echo mine >made; exit 1'", check: "cat made"},
		"a schema line":    {script: `echo '{}' >servers.json`, check: `printf '{\n  "$schema": "x",}\n' >servers.json; echo mine`},
		"a set-up's extra": {script: settings, setup: "mkdir .agent; touch .agent/made", check: "cat .agent/settings"},
		"the usual hooks":  {script: "hook pre-push true; git config core.hooksPath .git/hooks;" + settings, check: "cat .agent/settings"},
		"other line ends":  {script: `git config core.safecrlf false; save .gitattributes '* text=auto'; save AGENT.md mine; printf 'mine\r\n' >AGENT.md; git add .`, check: `git status --porcelain; tr -d '\r' <AGENT.md`},
		"a filter":         {script: "git config filter.f.clean 'tr a-z A-Z'; git config filter.f.smudge 'tr A-Z a-z'; save .gitattributes '*.md filter=f'; save AGENT.md old; echo mine >AGENT.md", check: "cat AGENT.md"},
		"a skill for logs": {script: "mkdir -p .agent/skills/logs .agent/logs; echo mine | tee .agent/logs/a >.agent/skills/logs/a", check: "test ! -e .agent/logs; cat .agent/skills/logs/a"},
		"its packages":     {script: `mkdir -p .agent/node_modules/x; cd .agent/node_modules; echo mine >x/a; ln -s x/a bin; cd ../..`, check: "test -L .agent/node_modules/bin; cat .agent/node_modules/bin"},
		"global excludes":  {script: "echo mine >AGENT.md; echo '*.swp' >.git/x; git config core.excludesFile $PWD/.git/x", check: "touch a.swp; cat AGENT.md"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSeat(t, test.script, test.setup)
			s.launch(false)

			assert.Equal(t, "mine", s.sh(test.check+"; git add -A; git status --porcelain"))
			assert.Empty(t, s.changed())
			assert.Empty(t, s.remove())
		})
	}
}

func addSubmodule(path string) string {
	return "git -c protocol.file.allow=always submodule --quiet add \"$PWD\" " + path + "; git commit -qm lib\n"
}

func TestNoOtherCheckoutIsTouched(t *testing.T) {
	t.Parallel()
	s := newSeat(t, "cp .git/config .git/before; mkdir .agent; echo mine | tee .agent/settings >AGENT.md", "")
	assert.Equal(t, "?? AGENT.md", sh(t, s.Path, "git status --porcelain"), "anyone's git passes over the agent's folder")
	s.sh("echo theirs | tee .agent/settings >AGENT.md")
	assert.Equal(t, "mine\nmine\n?? .agent/\n?? AGENT.md", s.sh("cd "+s.Repo+"; cmp .git/config .git/before; test ! -e .git/info/exclude; cat .agent/settings AGENT.md; git status --porcelain"))
}

func TestAnEditOfASuppliedFileIsWork(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		script, setup string
		ignored       bool
	}{
		"untracked": {script: "echo mine >AGENT.md"},
		"tracked":   {script: "save AGENT.md old; echo mine >AGENT.md"},
		"set up":    {setup: "echo made >AGENT.md"},
		"ignored":   {script: "save .gitignore AGENT.md; echo mine >AGENT.md", ignored: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSeat(t, test.script, test.setup)
			s.sh("echo theirs >AGENT.md")
			assert.Equal(t, "it has uncommitted changes: AGENT.md", s.remove())
			if test.ignored {
				assert.Empty(t, s.changed(), "it cannot be committed, so it holds up no task")
				return
			}
			assert.Equal(t, []string{"AGENT.md"}, s.changed())
			require.NoError(t, s.Reveal(t.Context()))
			assert.Equal(t, "theirs", s.sh("git add -A; git commit -qm edit; git show HEAD:AGENT.md"))
			s.launch(false)
			assert.Equal(t, "theirs", s.sh("cat AGENT.md"))
			assert.Empty(t, s.changed())
		})
	}
}

func TestWhatTheUserKeepsFromGitIsNeverCommitted(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ script, path, kept string }{
		"included":    {"echo key | tee -a .gitignore >.worktreeinclude", "key", "key"},
		"carried":     {"echo AGENT.md >>.gitignore", "AGENT.md", "AGENT.md"},
		"in a folder": {"mkdir .agent; echo .agent/ >>.gitignore", ".agent/notes", ".agent/notes"},
		"by a link":   {"mkdir .git/dots; ln -s .git/dots .agent; echo .agent >>.gitignore", ".agent/notes", ".agent/notes"},
		"set aside":   {"save .gitignore servers.json", "servers.json", "servers.json.set-aside"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSeat(t, test.script+"; echo secret >"+test.path, "")
			s.sh("echo more >>" + test.path)
			s.launch(false)

			assert.Empty(t, s.changed(), "it holds up no task")
			assert.Empty(t, s.sh("git add -A; git status --porcelain"))
			assert.Equal(t, "it has uncommitted changes: "+test.kept, s.remove())
		})
	}
}

func TestPackagesInstalledOverTheSetUpsLinkAreNotWork(t *testing.T) {
	t.Parallel()
	s := newSeat(t, "save .gitignore node_modules/; mkdir node_modules; touch node_modules/a", `ln -s "$CIURMA_REPO/node_modules" .`)
	s.sh("rm node_modules; mkdir node_modules; touch node_modules/b") // as npm does

	assert.Empty(t, s.changed())
	assert.Empty(t, s.remove())
}

func TestADeletedFolderGetsItsCopiesAgain(t *testing.T) {
	t.Parallel()
	s := newSeat(t, "save AGENT.md old; echo mine >AGENT.md", "")
	s.sh("save c work")
	require.NoError(t, os.RemoveAll(s.Path))

	_, err := s.Restore(t.Context())
	require.NoError(t, err)
	require.NoError(t, s.Prepare(t.Context(), func() error { return nil }))
	s.launch(true)

	assert.Equal(t, "mine", s.sh("cat AGENT.md; git status --porcelain"))
}

func TestAtALaunchTheGuardsAreTheUsers(t *testing.T) {
	t.Parallel()
	const ignored = "save .gitignore .agent/; mkdir .agent; echo mine >.agent/settings"
	for name, test := range map[string]struct{ script, edit, want, kept string }{
		"edited":    {ignored, "echo theirs >.agent/settings", "mine\ntheirs", ".agent/settings.set-aside"},
		"deleted":   {ignored, "rm .agent/settings", "mine", ""},
		"added":     {"", "mkdir .agent; echo theirs >.agent/settings", "theirs", ".agent/settings.set-aside"},
		"committed": {"save .agent/settings mine", "save .agent/settings theirs", "mine", "1 unmerged commit"},
		"by you":    {ignored, `echo newer >"$REPO/.agent/settings"`, "newer", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSeat(t, test.script, "")
			s.sh("REPO=" + s.Repo + "\n" + test.edit)
			s.launch(false)
			assert.Equal(t, test.kept != "", strings.Contains(s.remarks, ".agent/settings"), s.remarks)
			s.launch(false)

			assert.Equal(t, test.want, s.sh("cat .agent/settings*"))
			assert.Equal(t, name == "added", !exists(filepath.Join(s.Path, ".agent/settings")))
			if kept := s.remove(); test.kept == "" {
				assert.Empty(t, kept)
			} else {
				assert.Contains(t, kept, test.kept)
			}
		})
	}
}

func TestSuppliedFilesGiveWayToABlockersWork(t *testing.T) {
	t.Parallel()
	s := newSeat(t, "save .agent/settings old; echo mine | tee .agent/settings >AGENT.md", "echo made >b")
	blocker := sh(t, newTree(t, s.Repo, "bob").Path, "save .agent/settings bob; save AGENT.md bob; save b bob; git rev-parse HEAD")

	require.NoError(t, s.Absorb(t.Context(), []string{blocker}))

	assert.Equal(t, blocker+"\nmine\nmine\nbob", s.sh("git rev-parse HEAD; cat .agent/settings AGENT.md b; git status --porcelain"))
	assert.Empty(t, s.changed())
}

func TestAnIgnoredFolderOutlivesABlockersWorkInIt(t *testing.T) {
	t.Parallel()
	s := newSeat(t, "save .gitignore .agent/; mkdir .agent; echo mine | tee .agent/settings >.agent/notes", "")
	blocker := sh(t, newTree(t, s.Repo, "bob").Path, "save .agent/notes bob; git rev-parse HEAD")

	require.NoError(t, s.Absorb(t.Context(), []string{blocker}))

	assert.Equal(t, "mine", s.sh("cat .agent/settings; git status --porcelain"))
}

func TestWorktreeincludeAsEditorsSaveIt(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{
		"BOM and CRLF": `\357\273\277.env\r\n`,
		"UTF-16":       `\377\376.\0e\0n\0v\0\r\0\n\0`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSeat(t, "echo mine >.env; printf '"+content+"' >.worktreeinclude", "")
			assert.Equal(t, "mine", s.sh("cat .env"))
		})
	}
}

func TestWorktreeincludeCopiesWhatMatchesAndIsIgnored(t *testing.T) {
	t.Parallel()
	s := newSeat(t, `save .gitignore "$(printf '.env*\nbuild/\nnode_modules/\n.venv/')"
		printf '.env*\n!.env.prod\n/build/*.pem\nloose\nb\n' >.worktreeinclude
		mkdir -p build node_modules/x .venv/x src/new; echo x | tee .env .env.prod src/.env build/a.pem build/a.o src/new/.env src/new/a loose b node_modules/x/.env .venv/x/.env; ln -s .env .env.link`,
		"echo PORT=1 >>.env")

	assert.Equal(t, "./.env ./.env.link ./.gitignore ./b ./build/a.pem ./src/.env ./src/a ./src/new/.env b x PORT=1",
		s.sh("echo $(find . ! -type d ! -name .git | LC_ALL=C sort) $(cat b .env.link)"))
	assert.Empty(t, s.remove())
}

func TestWhatAWorktreeLacksIsSaid(t *testing.T) {
	t.Parallel()
	for want, script := range map[string]string{
		"servers.json calls src/guard.sh":  `echo '"$PROJECT_DIR/src/guard.sh"' >servers.json; touch src/guard.sh`,
		"servers.json calls src/check,":    `echo '"${DIR}/src/check .env"' >servers.json; touch src/check .env; chmod +x src/check`,
		"nothing in new is committed":      "mkdir new; cd new",
		"for another project":              addSubmodule("lib") + "cd lib",
		"submodules are empty":             addSubmodule("lib"),
		"outside the repository: .*s.json": addSubmodule("lib") + "touch servers.json; cd lib",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			assert.Regexp(t, want, newSeat(t, script, "").remarks)
		})
	}
}

func TestVariablesThatLeadToTheUsersCheckout(t *testing.T) {
	t.Parallel()
	s, conda := newSeat(t, "", ""), t.TempDir()
	sh(t, conda, "mkdir -p lib/python3.13/site-packages; echo "+s.Repo+"/src >lib/python3.13/site-packages/app.pth")
	env := []string{
		"VIRTUAL_ENV=" + s.Repo + "/.venv", "PYTHONPATH=/opt:" + s.Repo, "CONDA_PREFIX=" + conda,
		"PWD=" + s.Repo, "GOPATH=" + s.Repo + "-other", "GIT_DIR=" + s.Repo + "/.git",
	}
	remarks := s.Differences(t.Context(), s.Repo, env)
	require.Len(t, remarks, 1)
	assert.Regexp(t, "by CONDA_PREFIX, PYTHONPATH, VIRTUAL_ENV, so", remarks[0])
	assert.Equal(t, env[:len(env)-1], s.Env(env))
	assert.Empty(t, s.remarks)
}
