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
	case !a.hookPassesWords(ctx, s.Meta, m, m.Name, a.Name, words):
		return RefusedError("the MessageSend hook did not pass them") // its feedback may quote them
	}
	return nil
}

// hookPassesWords runs the MessageSend hook on the words of another, who may have left, or be the user and so no member.
func (a Actor) hookPassesWords(ctx context.Context, meta Meta, speaker Member, from, to, words string) bool {
	a.Name = from
	if !exists(speaker.Dir) {
		speaker.Dir = "" // a hook that could not start there would let anything through
	}
	_, err := a.runBlockingHook(ctx, snapshot{Meta: meta}, speaker, a.sendInput(to, Letter{Text: words}))
	return err == nil
}
