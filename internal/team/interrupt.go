package team

// mayInterrupt reports whether a sender's message can end its recipient's turn.
func mayInterrupt(from string) bool { return from == Lead || from == User }

// interruptOutlook is outlook for a message that interrupts. It says so where no turn will end for it.
func (a Actor) interruptOutlook(meta Meta, to Presence, marks Marks) string {
	usual := outlook(meta, to, marks)
	switch {
	case to.Kind == Guest:
		return usual + ", so it is not interrupted"
	case !to.State.Busy(), meta.Paused != "":
		return usual
	case to.Kind != Model:
		return usual + "; it has no turn to interrupt ('ciurma interrupt " + to.Name + "' is its Ctrl-C)"
	case !to.Activity.Interruptible:
		return usual + "; it is not interrupted, since an older ciurma runs it: stop the team and resume it"
	case a.Team.NeedsApproval(meta, BypassDelivery{From: a.Name, To: to.Name}):
		return to.Name + " is in bypass mode, and works on until the user allows this"
	case marks.Hops >= MaxHops:
		return usual
	case to.State == Blocked:
		return usual + "; its turn ends once that is answered"
	}
	return to.Name + " is interrupted by its next tool boundary, and then gets this"
}
