package tmux

import (
	"context"
	"fmt"

	"ciurma/internal/color"
	"ciurma/panes"
	"ciurma/panes/internal/text"
)

// labelOption holds a pane's label, where no title escape can reach it.
const labelOption = "@ciurma-label"

// The styles before and after the text of a label, which follows the pane's name.
const (
	labelTextStyle = "#[fg=terminal,nobold,noreverse]"
	labelEnd       = "#[default]"
)

// Label rewrites the labels, all in one call to tmux.
func (b *Backend) Label(ctx context.Context, labels []panes.Label) error {
	var s script
	for _, l := range labels {
		if id := l.Pane.ID; isPaneID(id) {
			s = append(s, b.ifAnswersTo(l.Pane, setPane(id, labelOption, borderLabel(l.Pane.Name, l.Color, l.Text))))
		}
	}
	if err := b.apply(ctx, s); err != nil {
		return fmt.Errorf("label tmux panes: %w", err)
	}
	return nil
}

func borderLabel(name, colorName, rest string) string {
	fg := "terminal"
	if c, ok := color.Named(colorName); ok {
		fg = fmt.Sprint("colour", c.Border)
	}
	label := fmt.Sprintf("#[fg=%s,bold] %s %s", fg, literal(text.Line(name)), labelTextStyle)
	if rest != "" {
		label += " " + literal(text.Line(rest)) + " "
	}
	return label + labelEnd
}

// ifOurs runs commands if the pane exists and has this team's mark.
func (b *Backend) ifOurs(id string, then ...command) command {
	return when(id, equal("pane_id", id).and(has(b.mark)), then...)
}

// ifAnswersTo is ifOurs with the check of pane.answersTo, for a script that follows no snapshot.
func (b *Backend) ifAnswersTo(target panes.Pane, then ...command) command {
	if target.Name == "" {
		return b.ifOurs(target.ID, then...)
	}
	named := equal(b.mark, leadRole).or(equal(b.mark, teammateRole(target.Name)))
	return when(target.ID, equal("pane_id", target.ID).and(named), then...)
}

func (b *Backend) markLead(target string) script {
	return script{setPane(target, b.mark, leadRole), setPane(target, labelOption, borderLabel(b.place.Team, "", ""))}
}

func (b *Backend) unmark(id string) command {
	return b.ifOurs(id, unsetPane(id, labelOption), unsetPane(id, b.mark))
}
