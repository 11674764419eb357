package startup

import (
	"context"
	"fmt"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
)

// checkResumePrompt catches a team's name in the place of the prompt, which would set another team to work.
func (o Options) checkResumePrompt() error {
	if t, err := team.Named(o.Root, o.Prompt); o.Team == "" && err == nil {
		return team.Usagef("%s would be the lead's prompt; for a team, write --team %s", o.Prompt, t.Name)
	}
	return nil
}

// reopenLead brings back the lead of a team that is still running, with a prompt or none.
func reopenLead(ctx context.Context, user team.Actor, prompt string) error {
	if prompt == "" {
		_, err := control.ReopenLead.Call(ctx, user, control.None{})
		return err
	}
	_, err := control.ReopenWithPrompt.Call(ctx, user, prompt)
	if team.IsRefused(err) {
		return fmt.Errorf("%w; the prompt was not sent: type it in the lead's pane, or use 'ciurma send %s'", err, team.Lead)
	}
	return err
}
