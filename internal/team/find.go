package team

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/spelling"
)

// A Summary is one line of 'ciurma teams'.
type Summary struct {
	Team      Team      `json:"-"`
	Name      string    `json:"name"`
	State     Condition `json:"state"`
	Dir       string    `json:"dir"`
	Branch    string    `json:"branch,omitempty"`
	Prompt    string    `json:"prompt,omitempty"` // the beginning of the user's first
	Members   int       `json:"members"`
	StartedAt time.Time `json:"startedAt"`
	Error     string    `json:"error,omitempty"`

	Meta Meta `json:"-"`
}

// TeamDamaged is the state of a listed team whose files could not be read.
const TeamDamaged Condition = "damaged"

// List describes every team under root, the latest first.
func List(root string) ([]Summary, error) {
	names, err := teamNames(root, "ciurma", "teams")
	return summarize(root, names), err
}

func teamNames(root string, folders ...string) ([]string, error) {
	var names []string
	for _, folder := range folders {
		entries, err := os.ReadDir(filepath.Join(root, folder))
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if CheckName(entry.Name()) == nil && !slices.Contains(names, entry.Name()) {
				names = append(names, entry.Name())
			}
		}
	}
	return names, nil
}

func summarize(root string, names []string) []Summary {
	teams := []Summary{}
	for _, name := range names {
		t := Team{Root: root, Name: name}
		s := Summary{Team: t, Name: name}
		err := s.fill()
		if errors.Is(err, ErrNoTeam) {
			continue
		} else if err != nil {
			s.State, s.Error = TeamDamaged, err.Error()
		}
		teams = append(teams, s)
	}
	slices.SortFunc(teams, func(a, b Summary) int { return b.StartedAt.Compare(a.StartedAt) })
	return teams
}

func (s *Summary) fill() (err error) {
	if s.Meta, err = s.Team.Meta(); err != nil {
		return err
	}
	s.Dir, s.Branch, s.Prompt, s.StartedAt = s.Meta.Dir, s.Meta.Branch, s.Meta.Prompt, s.Meta.StartedAt
	if s.Prompt == "" {
		lead, _ := s.Team.Activity(Lead) // status names what is damaged
		s.Prompt = lead.FirstPrompt
	}
	members, _ := s.Team.members(s.Meta) // status names what is damaged
	s.Members = len(members)
	s.State, err = s.Team.condition(s.Meta, members)
	return err
}

// Named returns the team of that name, or else the only one that has it in another case.
func Named(root, name string) (Team, error) {
	t := Team{Root: root, Name: name}
	if err := CheckName(name); err != nil {
		return t, err
	}
	t = t.asListed()
	_, err := t.Meta()
	if errors.Is(err, ErrNoTeam) {
		names, _ := teamNames(root, "ciurma", "teams") // err stands if they cannot be listed
		if other, ok := anyCase(names, name); ok && other != name {
			return Named(root, other)
		}
	}
	return t, err
}

// ByPrefix is Named, and also takes the beginning of just one team's name.
func ByPrefix(root, prefix string) (Team, error) {
	t, err := Named(root, prefix)
	if !errors.Is(err, ErrNoTeam) {
		return t, err
	}
	names, _ := teamNames(root, "ciurma", "teams") // err stands if they cannot be listed
	found := summarize(root, slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(strings.ToLower(name), strings.ToLower(prefix))
	}))
	switch len(found) {
	case 0:
		return t, err
	case 1:
		return Named(root, found[0].Name)
	}
	return t, fmt.Errorf("several teams begin with %s: give more of the name: %s", prefix, describe(found))
}

// asListed returns the team whose files t's name leads to. That is t itself,
// unless the disk ignores case and the team was made under another spelling.
func (t Team) asListed() Team {
	dir := t.sharedDir()
	if !exists(dir) {
		dir = t.privatePath()
	}
	return Team{Root: t.Root, Name: spelling.Listed(dir)}
}

// A NoneRunningError is what Find returns when no team is running anywhere.
type NoneRunningError struct {
	Latest Team // of the folder; zero if none has run there
}

func (e NoneRunningError) Error() string {
	if e.Latest.Name == "" {
		return "no team is running: start one with 'ciurma start', or name an earlier one with --team ('ciurma teams' lists them)"
	}
	return fmt.Sprintf("no team is running, and this folder's latest is %s: name it with --team %[1]s, or bring it back with 'ciurma resume'", e.Latest.Name)
}

// Find picks the team that a command means when it names none: the one live
// team of dir or of its git repository, or else, if anywhere will do, the one
// live team there is.
func Find(root, dir string, anywhere bool) (Team, error) {
	names, err := teamNames(root, "teams") // an ended team is not there
	if err != nil {
		return Team{}, err
	}
	if len(names) == 1 {
		if t := (Team{Root: root, Name: names[0]}); t.runsIn(dir) {
			return t, nil
		}
	}
	live := slices.DeleteFunc(summarize(root, names), func(s Summary) bool { return !s.State.Live() })
	found := near(live, dir)
	if len(found) == 0 && anywhere {
		found = live
	}
	if len(found) == 1 {
		return found[0].Team, nil
	}
	latest, _ := Latest(root, dir) // it is only a suggestion
	switch {
	case len(live) == 0:
		return Team{}, NoneRunningError{Latest: latest}
	case len(found) == 0:
		return Team{}, fmt.Errorf("no team is running in this directory: choose one with --team: %s%s",
			describe(live), plain.Labelled("; the latest here was ", latest.Name))
	}
	return Team{}, fmt.Errorf("several teams are running: choose one with --team: %s", describe(found))
}

// Elsewhere returns the team's folder if that belongs to another project than dir does, and otherwise "".
func (t Team) Elsewhere(dir string) string {
	meta, _ := t.Meta() // whoever reads the team reports what is damaged
	if len(near([]Summary{{Team: t, Dir: meta.Dir}}, dir)) > 0 {
		return ""
	}
	return meta.Dir
}

// runsIn is the usual case of Find, answered without reading the members.
func (t Team) runsIn(dir string) bool {
	meta, err := t.Meta()
	supervised, _ := t.Supervised()
	return err == nil && supervised && spelling.Same(resolved(meta.Dir), resolved(dir))
}

// Latest returns the team that ciurma last ran in dir or its git repository.
func Latest(root, dir string) (Team, error) {
	teams, err := List(root)
	if err != nil {
		return Team{}, err
	}
	found := near(slices.DeleteFunc(teams, func(s Summary) bool { return s.Meta.External }), dir)
	if len(found) == 0 {
		return Team{}, errors.New("no team has run in this directory: name one with --team ('ciurma teams' lists them)")
	}
	return found[0].Team, nil
}

// near returns the teams of dir, or failing that those of its git repository,
// or the one in whose worktree it lies.
func near(teams []Summary, dir string) []Summary {
	for _, place := range []func(string) string{resolved, repository} {
		here := place(dir)
		found := slices.DeleteFunc(slices.Clone(teams), func(s Summary) bool { return s.Dir == "" || !spelling.Same(place(s.Dir), here) })
		if len(found) > 0 {
			return found
		}
	}
	beside := filepath.Dir(repository(dir))
	return slices.DeleteFunc(slices.Clone(teams), func(s Summary) bool {
		return !spelling.Same(resolved(s.Team.privatePath("worktrees")), beside)
	})
}

func resolved(dir string) string {
	target, _ := filepath.EvalSymlinks(dir)
	return cmp.Or(target, dir)
}

// repository returns the top of the git checkout that holds dir, or else dir.
func repository(dir string) string {
	dir = resolved(dir)
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if exists(filepath.Join(top, ".git")) {
			return top
		}
	}
	return dir
}

func describe(teams []Summary) string {
	names := make([]string, len(teams))
	for i, s := range teams {
		names[i] = s.Name + " (" + s.Dir + ")"
	}
	return plain.List(names)
}
