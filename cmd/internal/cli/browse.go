package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// browseHelp ends the help of each command that uses teamToBrowse.
const browseHelp = `With no team running it takes this folder's latest, and --team takes the beginning of a name.`

// teamToBrowse is findTeam for a person who looks around. It also takes a team
// that has ended, or the beginning of a name. The note says which team it took,
// unless that goes without saying.
func (a *app) teamToBrowse(caller team.Caller) (t team.Team, note string, err error) {
	t, err = a.findTeam(caller, readOnly)
	none, _ := errors.AsType[team.NoneRunningError](err)
	switch {
	case none.Latest.Name != "":
		return none.Latest, "no team is running, so this is the folder's latest: " + nameAndDate(none.Latest), nil
	case a.teamName != "" && errors.Is(err, team.ErrNoTeam):
		if t, err = team.ByPrefix(t.Root, a.teamName); err == nil {
			note = "this is team " + nameAndDate(t)
		}
	case a.teamName == "" && err == nil && caller.Team != t:
		note = noteIfElsewhere(t)
	}
	return t, note, err
}

// noteIfElsewhere says that a team is another project's, and how to get this folder's own.
func noteIfElsewhere(t team.Team) string {
	folder := elsewhere(t)
	if folder == "" {
		return ""
	}
	dir, _ := workingDir()
	latest, _ := team.Latest(t.Root, dir) // there may be none
	return "this is team " + t.Name + ", in " + folder + plain.Labelled("; for this folder's latest, add --team ", latest.Name)
}

// withTeamToBrowse is withTeam with teamToBrowse. A script, which is known by
// --json or --follow, gets no team that it did not ask for.
func (a *app) withTeamToBrowse(run teamFunc) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		asJSON, _ := cmd.Flags().GetBool("json")
		follow, _ := cmd.Flags().GetBool("follow") // false if there is no such flag
		if asJSON || follow {
			return a.withTeam(run)(cmd, args)
		}
		t, note, err := a.teamToBrowse(team.Identify())
		if err != nil {
			return err
		}
		if note != "" {
			remark("%s", note)
		}
		ctx, cancel := withTimeout(cmd)
		defer cancel()
		return run(ctx, t, args)
	}
}

// actorToBrowse is actor with teamToBrowse.
func (a *app) actorToBrowse() (actor team.Actor, note string, err error) {
	caller := team.Identify()
	t, note, err := a.teamToBrowse(caller)
	if err == nil {
		actor, err = caller.Actor(t, t.ResolveName(a.as))
	}
	return actor, note, err
}

func nameAndDate(t team.Team) string {
	const layout = "2006-01-02 15:04"
	meta, _ := t.Meta() // it was read a moment ago
	if meta.Ended() {
		return t.Name + ", which ended on " + meta.EndedAt.Local().Format(layout)
	}
	return t.Name + ", which started on " + meta.StartedAt.Local().Format(layout)
}

// elsewhere returns the team's folder if the command is run in another project, and otherwise "".
func elsewhere(t team.Team) string {
	dir, _ := workingDir() // one that is gone is in no project
	return plain.Line(t.Elsewhere(dir))
}
