package terminals_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/supervisor/internal/terminals"
)

// programs returns a PATH entry with only the named programs, each of which just answers.
func programs(t *testing.T, names ...string) string {
	t.Helper()
	answers := map[string]string{"tmux": `case $1 in -V) echo tmux 3.4;; *) echo 1;; esac`, "old tmux": "echo tmux 3.1", "it2": "echo '[]'"}
	dir := t.TempDir()
	for _, name := range names {
		require.NoError(t, os.WriteFile(filepath.Join(dir, strings.TrimPrefix(name, "old ")), []byte("#!/bin/sh\n"+answers[name]+"\n"), 0o700))
	}
	return "PATH=" + dir
}

var (
	inITerm2  = []string{"TERM_PROGRAM=iTerm.app", "ITERM_SESSION_ID=w0t0p0:0F8B2C1D-3E4A-4B5C-8D6E-7F8091A2B3C4"}
	inTmux    = append([]string{"TMUX=/nowhere,1,0", "TMUX_PANE=%0"}, inITerm2...)
	inPopup   = []string{"TMUX=/nowhere,1,0"}
	staleTmux = []string{"TMUX=/nowhere,2,0", "TMUX_PANE=%0"}
)

func TestWhereATeamRuns(t *testing.T) {
	for name, test := range map[string]struct {
		mode             string
		env, installed   []string
		headless, detach bool

		want, wantErr string
	}{
		"inside tmux":                        {mode: "auto", env: inTmux, installed: []string{"tmux", "it2"}, want: "tmux"},
		"inside iTerm2":                      {mode: "auto", env: inITerm2, installed: []string{"tmux", "it2"}, want: "iterm2"},
		"mode tmux takes iTerm2's panes":     {mode: "tmux", env: inITerm2, installed: []string{"tmux", "it2"}, want: "iterm2"},
		"a plain terminal":                   {mode: "auto", installed: []string{"tmux"}, want: "in-process"},
		"a plain terminal that asks":         {mode: "tmux", installed: []string{"tmux"}, want: "tmux session"},
		"no terminal":                        {mode: "auto", env: inTmux, installed: []string{"tmux"}, headless: true, want: "tmux session"},
		"no terminal and no tmux":            {mode: "auto", headless: true, want: "in-process"},
		"detached":                           {mode: "auto", env: inITerm2, installed: []string{"tmux", "it2"}, detach: true, want: "tmux session"},
		"iTerm2 with nothing installed":      {mode: "auto", env: inITerm2, want: "in-process"},
		"in-process anywhere":                {mode: "in-process", env: inTmux, want: "in-process"},
		"detached with no tmux":              {mode: "auto", detach: true, wantErr: "tmux"},
		"panes are not swapped for none":     {mode: "tmux", env: inITerm2, wantErr: "it2"},
		"iterm2 is not swapped for tmux":     {mode: "iterm2", env: inITerm2, installed: []string{"tmux"}, wantErr: "it2"},
		"iterm2 from inside tmux":            {mode: "iterm2", env: inTmux, installed: []string{"tmux", "it2"}, wantErr: "start there, outside tmux"},
		"in-process cannot be detached":      {mode: "in-process", detach: true, wantErr: "--detach needs tmux"},
		"a mode that there is not":           {mode: "split", wantErr: "use auto, tmux, iterm2 or in-process"},
		"inside a tmux that is not on PATH":  {mode: "auto", env: inTmux, want: "in-process"},
		"inside a tmux that is too old":      {mode: "auto", env: inTmux, installed: []string{"old tmux"}, want: "in-process"},
		"panes of a tmux that is too old":    {mode: "tmux", env: inTmux, installed: []string{"old tmux"}, wantErr: "too old"},
		"a popup":                            {mode: "auto", env: inPopup, installed: []string{"tmux"}, want: "in-process"},
		"a popup that asks":                  {mode: "tmux", env: inPopup, installed: []string{"tmux"}, want: "tmux session"},
		"the variables of an earlier server": {mode: "auto", env: staleTmux, installed: []string{"tmux"}, want: "in-process"},
	} {
		t.Run(name, func(t *testing.T) {
			env := append([]string{programs(t, test.installed...)}, test.env...)
			choice, err := terminals.Choose(t.Context(), test.mode, terminals.Situation{Env: env, Terminal: !test.headless, Detach: test.detach})
			if test.wantErr != "" {
				assert.ErrorContains(t, err, test.wantErr)
				return
			}
			require.NoError(t, err)
			if choice.Session {
				choice.Mode += " session"
			}
			assert.Equal(t, test.want, choice.Mode)
		})
	}
}

func TestTmuxStandsInForITerm2OnlyAfterAYes(t *testing.T) {
	answers := []bool{false, true}
	s := terminals.Situation{Env: append([]string{programs(t, "tmux")}, inITerm2...), Terminal: true, Root: t.TempDir()}
	s.Confirm = func(_, _ string) (yes bool) {
		require.NotEmpty(t, answers, "a yes is remembered")
		yes, answers = answers[0], answers[1:]
		return yes
	}
	_, err := terminals.Choose(t.Context(), terminals.Auto, s)
	require.ErrorContains(t, err, "set up it2")
	for range 2 {
		choice, err := terminals.Choose(t.Context(), terminals.Auto, s)
		require.NoError(t, err)
		assert.True(t, choice.Session)
	}
	assert.FileExists(t, filepath.Join(s.Root, "ciurma", "tmux-in-iterm2.choice"), "the name that releases have stored")
}
