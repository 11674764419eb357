package team

import "context"

// MayOverhear refuses to let the actor read words of another member's, such as its calls,
// unless they could reach it as a message: with no approval, and past the MessageSend hook.
// The words must be all that is then shown.
func (a Actor) MayOverhear(ctx context.Context, m Member, words string) error {
	s, err := a.load()
	switch {
	case err != nil || words == "" || m.Name == a.Name:
		return err
	case a.Team.NeedsApproval(s.Meta, BypassDelivery{From: m.Name, To: a.Name}):
		return RefusedError("you are in bypass mode, and it is not")
	}
	speaker := a
	speaker.Name = m.Name
	if _, err := speaker.runBlockingHook(ctx, s, m, speaker.sendInput(a.Name, Letter{Text: words})); err != nil {
		return RefusedError("the MessageSend hook did not pass them") // its feedback may quote them
	}
	return nil
}
