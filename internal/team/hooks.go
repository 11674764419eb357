package team

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"ciurma/internal/environ"
	"ciurma/internal/hooks"
	"ciurma/internal/hooks/job"
)

// RunHook runs the user's hooks for an event that concerns the actor, in the
// actor's folder. It reports to the lead any hook that failed or hung.
func (a Actor) RunHook(ctx context.Context, in hooks.Input) (hooks.Outcome, error) {
	s, err := a.load()
	if err != nil {
		return hooks.Outcome{}, err
	}
	return a.runHook(ctx, s, s.self, in), nil
}

// RunSpawnHook lets the hooks refuse a spawn in a folder, which is empty for the team's own.
func (a Actor) RunSpawnHook(ctx context.Context, folder string, in hooks.Input) (hooks.Outcome, error) {
	s, err := a.load()
	if err != nil {
		return hooks.Outcome{}, err
	}
	about := s.self
	about.Folder, about.Dir = folder, cmp.Or(folder, about.Dir)
	return a.runBlockingHook(ctx, s, about, in)
}

// RunSendHook shows the MessageSend hook words that reach a member by another way than its inbox.
func (a Actor) RunSendHook(ctx context.Context, to string, letter Letter) error {
	s, err := a.load()
	if err == nil {
		_, err = a.runBlockingHook(ctx, s, s.self, a.sendInput(to, letter))
	}
	return err
}

func (a Actor) sendInput(to string, letter Letter) hooks.Input {
	return hooks.Input{Event: hooks.MessageSend, From: a.Name, To: to, Message: letter.Text, Summary: letter.Summary}
}

// A hook may run ciurma, and so set off hooks in turn. These keep that finite.
const (
	envHookDepth = "CIURMA_HOOK_DEPTH"
	maxHookDepth = 3
)

func (a Actor) runHook(ctx context.Context, s snapshot, about Member, in hooks.Input) hooks.Outcome {
	if !s.hooksFor(about).Has(in.Event) {
		return hooks.Outcome{}
	}
	in.SessionID, in.TeamName, in.ProjectDir, in.Cwd = s.SessionID, a.Team.Name, cmp.Or(about.Folder, s.Dir), cmp.Or(about.Dir, s.Dir)
	in.Env = environ.With(a.env(), envHookDepth+"="+strconv.Itoa(a.HookDepth+1))
	if about.Name != "" {
		activity, _ := a.Team.Activity(about.Name) // the event matters more than these details
		in.SessionID = cmp.Or(activity.Conversation.ID, s.SessionID)
		in.TranscriptPath, in.PermissionMode = activity.Conversation.Transcript, string(activity.Mode)
	}
	if about.Name != Lead && in.TeammateName == "" {
		in.TeammateName = about.Name
	}
	outcome := s.hooksFor(about).Run(job.WithMark(ctx, s.JobMark()), in)
	teamEnded := a.Team.endLateJobs()
	for _, note := range outcome.Notes {
		a.Team.Log(EventTeam, about.Name, "the %s hook says: %s", in.Event, note)
	}
	if ctx.Err() == nil && !teamEnded {
		if outcome.Blocked || outcome.Stop && in.Event != hooks.TeammateIdle { // which ends the member, as its own event says
			a.logRefusal(in, outcome)
		}
		for _, problem := range outcome.Problems {
			a.Team.reportProblemOnce(s.Meta, problem)
		}
	}
	return outcome
}

// logRefusal leaves out the words that were refused, which may be why they were.
func (a Actor) logRefusal(in hooks.Input, outcome hooks.Outcome) {
	const maxFeedback = 4 << 10
	var what string
	switch in.Event {
	case hooks.TeammateIdle:
		what = "go idle"
	case hooks.TaskCreated:
		what = "create a task"
	case hooks.TaskCompleted:
		what = "complete task " + in.TaskID
	case hooks.TeammateSpawn:
		what = "spawn " + in.TeammateName
	case hooks.MessageSend:
		what = "write to " + in.To
	}
	a.Team.Log(EventHook, a.Name, "the %s hook refused to let %s %s: %s", in.Event, a.Name, what, clip(strings.TrimSpace(outcome.Feedback), maxFeedback))
}

// runBlockingHook runs a hook that can refuse the change about to be made.
func (a Actor) runBlockingHook(ctx context.Context, s snapshot, about Member, in hooks.Input) (hooks.Outcome, error) {
	if !s.hooksFor(about).Has(in.Event) {
		return hooks.Outcome{}, nil
	}
	if a.HookDepth >= maxHookDepth {
		return hooks.Outcome{}, Refusef("hooks have set each other off %d deep: keep the %s hook from causing its own event", maxHookDepth, in.Event)
	}
	outcome := a.runHook(ctx, s, about, in)
	return outcome, hookRefusal(ctx, in.Event, outcome)
}

func hookRefusal(ctx context.Context, event hooks.Event, outcome hooks.Outcome) error {
	if ctx.Err() != nil {
		return context.Cause(ctx) // a hook that was cut short has not let anything through
	}
	if outcome.Blocked || outcome.Stop {
		return Refusef("the %s hook refused: %s", event, cmp.Or(strings.TrimSpace(outcome.Feedback), "it gave no reason"))
	}
	return nil
}
