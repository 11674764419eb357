// Package board is the live view of a team in a terminal.
//
// It draws what the team's files and its supervisor say, when they change, and
// says so when it could not ask. It holds no rule of its own: every action goes
// through the team or the supervisor, and their refusals are shown. No text
// from an agent can act on the terminal, and no key that was typed for
// something else answers a request.
package board

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	tea "charm.land/bubbletea/v2"

	"ciurma/internal/team"
	"ciurma/supervisor"
)

// Run shows the board on the process's terminal, until the user quits or
// ctx is done.
//
// An overlayKey, such as "ctrl+]", says that this key opened the board over a
// member's screen. It then closes the board too, and so does going to a member.
// A note is shown until the first key.
func Run(ctx context.Context, actor team.Actor, overlayKey, note string) error {
	ctx, cancel := context.WithCancel(ctx)
	m := newModel(ctx, actor, paletteFromEnv())
	defer m.lands.Wait()
	defer cancel()

	m.overlayKey, m.viewed = strings.ToLower(overlayKey), os.Getenv(supervisor.EnvViewed)
	m.notice = notice{text: note}
	var options []tea.ProgramOption
	if overlayKey != "" {
		terminal := overlay{os.Stdout}
		defer terminal.uncover()
		options = append(options, tea.WithOutput(terminal))
	}
	program := tea.NewProgram(m, options...)
	context.AfterFunc(ctx, program.Quit)
	go newFeed(actor, program.Send).run(ctx)

	if _, err := program.Run(); err != nil && !errors.Is(err, tea.ErrInterrupted) {
		return fmt.Errorf("show the board: %w", err)
	}
	return nil
}
