package lead

import (
	"fmt"
	"slices"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/approvals"
)

func present(name string, state team.State, command string) team.Presence {
	p := team.Presence{Member: team.Member{Name: name, Color: "blue"}, State: state}
	if command != "" {
		p.Activity.Recent.Begin(team.Call{Tool: "Bash", Detail: command})
	}
	return p
}

func panelOf(queue []approvals.Entry, teammates ...team.Presence) panel {
	s := &supervisor{}
	s.settings.BoardKey = "ctrl+]"
	return s.newPanel(teamState{View: team.View{Members: append([]team.Presence{present(team.Lead, team.Idle, "")}, teammates...)}}, queue)
}

func unstyled(lines []string) (text []string) {
	for _, line := range lines {
		text = append(text, ansi.Strip(line))
	}
	return text
}

func TestPanelSaysWhoDoesWhatAndWhatWaits(t *testing.T) {
	ada, bob := present("ada", team.Working, "npm test"), present("bob", team.Blocked, "rm x")
	asked := []approvals.Entry{{Member: "bob", Request: agent.Request{Kind: agent.Permission, Tool: "Bash"}}}
	crowd := []team.Presence{present("w1", team.Idle, ""), present("w2", team.Idle, ""), present("w3", team.Idle, ""), present("w4", team.Idle, ""), ada}
	troubled := append(slices.Clone(crowd), present("cy", team.Failed, ""), present("di", team.Crashed, ""))
	for name, tc := range map[string]struct {
		panel  panel
		viewed string
		rows   int
		want   []string
	}{
		"no teammates":      {panelOf(nil), team.Lead, 3, nil},
		"all have stopped":  {panelOf(nil, present("ada", team.Stopped, "")), team.Lead, 3, nil},
		"one":               {panelOf(nil, ada), team.Lead, 3, []string{"───────────────────────────────────── Ctrl+] board", "ada Bash: npm test"}},
		"from a teammate":   {panelOf(nil, ada), "ada", 3, []string{"viewing ada ───────────────────────── Ctrl+] board", "team-lead idle"}},
		"a request":         {panelOf(asked, ada, bob), team.Lead, 3, []string{"bob waits for approval: Bash ──────── Ctrl+] board", "ada Bash: npm test", "bob blocked: Bash: rm x"}},
		"in one line":       {panelOf(asked, ada, bob), team.Lead, 1, []string{"bob waits for approval: Bash ──────── Ctrl+] board"}},
		"blocked elsewhere": {panelOf(nil, ada, bob), team.Lead, 1, []string{"bob waits for you ─────────────────── Ctrl+] board"}},
		"nothing waits":     {panelOf(nil, ada), team.Lead, 1, []string{"ada Bash: npm test ────────────────── Ctrl+] board"}},
		"too many":          {panelOf(nil, crowd...), team.Lead, 2, []string{"───────────────────────────────────── Ctrl+] board", "ada Bash: npm test      w1 idle                 +3"}},
		"trouble is seen":   {panelOf(nil, troubled...), team.Lead, 2, []string{"───────────────────────────────────── Ctrl+] board", "cy failed               di crashed              +5"}},
		"also in one line":  {panelOf(nil, troubled...), team.Lead, 1, []string{"cy failed, di crashed, ada working, … Ctrl+] board"}},
	} {
		assert.Equal(t, tc.want, unstyled(tc.panel.render(tc.viewed, 50, tc.rows)), name)
	}
}

func TestPanelFitsAnyTerminalAndShowsTextAsText(t *testing.T) {
	const hostile = "\x1b[2J\x1b]0;x\a\r\n日本語のとても長いコマンド"
	var teammates []team.Presence
	for i := range 7 {
		teammates = append(teammates, present(fmt.Sprint("mate-", i), team.Working, hostile))
	}
	teammates[0].State, teammates[0].Reason = team.Failed, hostile
	p := panelOf([]approvals.Entry{{Member: "mate-1", Request: agent.Request{Tool: hostile}}}, teammates...)
	for cols := 7; cols < 130; cols++ {
		for rows := 1; rows <= 3; rows++ {
			lines := p.render(team.Lead, cols, rows)
			assert.Len(t, lines, rows)
			assert.Contains(t, lines[0], "Ctrl+]")
			for _, line := range lines {
				assert.LessOrEqual(t, ansi.StringWidth(line), cols, line)
				assert.Regexp(t, `^(\P{Cc}|\x1b\[[\d;]*m)*$`, line)
			}
		}
	}
}
