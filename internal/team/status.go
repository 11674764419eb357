package team

import (
	"context"
	"fmt"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/proc"
	"ciurma/internal/worktree"
	"ciurma/tasks"
)

// Status is what 'ciurma status --json' prints.
type Status struct {
	Team     string         `json:"team"`
	State    Condition      `json:"state"`
	Reason   string         `json:"reason,omitempty"`
	Dir      string         `json:"dir"`
	Members  []MemberStatus `json:"members"`
	Tasks    Progress       `json:"tasks"`
	Problems []string       `json:"problems,omitempty"`

	// EarlierWorktrees are those that outlived their members' records, as when a name is used again.
	EarlierWorktrees []TreeStatus `json:"earlierWorktrees,omitempty"`
}

// MemberStatus is one member in a Status.
type MemberStatus struct {
	Name     string      `json:"name"`
	Agent    string      `json:"agent"`
	State    State       `json:"state"`
	Reason   string      `json:"reason"`
	Activity string      `json:"activity"` // see Presence.Doing
	Mode     string      `json:"mode"`     // as --permission-mode spells it
	Pane     string      `json:"pane"`
	PID      int         `json:"pid"`
	Model    string      `json:"model"`
	Task     string      `json:"task"`
	Unread   int         `json:"unread"`
	Tokens   *Tokens     `json:"tokens"`
	Context  *ContextUse `json:"context"`
	Troubles Troubles    `json:"troubles,omitempty"`
	Kind     Kind        `json:"-"`
	Role     string      `json:"role,omitempty"`
	Worktree *TreeStatus `json:"worktree,omitempty"`
	Dir      string      `json:"dir,omitempty"` // its folder, if that is not the team's

	Conversation string `json:"conversation,omitempty"` // its id, as the agent's CLI takes it
}

// TreeStatus is the state of a member's git worktree.
type TreeStatus struct {
	Path        string `json:"path"`
	Branch      string `json:"branch"`
	Ahead       int    `json:"ahead"`
	Uncommitted int    `json:"uncommitted"`
	Missing     bool   `json:"missing,omitempty"` // its folder was deleted
	Error       string `json:"error,omitempty"`
}

func (s TreeStatus) String() string {
	if s.Error != "" {
		return "worktree unreadable"
	}
	if s.Missing {
		return fmt.Sprintf("%d ahead, folder missing", s.Ahead)
	}
	return fmt.Sprintf("%d ahead, %d uncommitted", s.Ahead, s.Uncommitted)
}

// TreeStatus asks git about a member's worktree. It is nil if there is none.
func (t Team) TreeStatus(ctx context.Context, m Member) *TreeStatus {
	if m.Tree == nil || !t.HasWorktree(m.Name) {
		return nil
	}
	return new(treeStatus(ctx, *m.Tree))
}

func treeStatus(ctx context.Context, tree worktree.Tree) TreeStatus {
	stat, err := tree.Stat(ctx)
	s := TreeStatus{Path: tree.Path, Branch: tree.Branch, Ahead: stat.Ahead, Uncommitted: len(stat.Changed), Missing: tree.Missing()}
	if err != nil {
		s.Error = err.Error()
	}
	return s
}

// earlierWorktrees describes the team's worktrees that none of its members has.
func (v *View) earlierWorktrees(ctx context.Context) (trees []TreeStatus) {
	owners, err := v.Team.WorktreeOwners()
	v.problem(err)
	for _, owner := range owners {
		if v.Member(owner).Tree != nil {
			continue
		}
		r, err := v.Team.readWorktree(owner)
		v.problem(ignoreMissing(err)) // it may just have been removed
		if err == nil {
			trees = append(trees, treeStatus(ctx, r.Tree))
		}
	}
	return trees
}

// Status describes the team and every member, those who stopped included.
func (t Team) Status(ctx context.Context) (Status, error) {
	v, err := t.View()
	if err != nil {
		return Status{}, err
	}
	list, err := t.Tasks()
	v.problem(err)
	v.problem(t.checkRoom())
	if v.Condition.supervised() && proc.Suspended(v.Meta.Supervisor) {
		v.problem(fmt.Errorf("the lead process (%d) is suspended, so nobody is watched, spawned or stopped: resume it, or run 'ciurma stop --force'", v.Meta.Supervisor))
	}
	for _, damage := range list.Damaged {
		v.problem(damage)
	}
	earlier := v.earlierWorktrees(ctx)
	s := Status{Team: t.Name, State: v.Condition, Reason: v.Advice(), Dir: v.Meta.Dir, Members: []MemberStatus{}, Tasks: list.Progress(), Problems: v.Problems, EarlierWorktrees: earlier}
	for _, p := range v.Members {
		m := MemberStatus{
			Name: p.Name, Agent: p.Agent, Kind: p.Kind, State: p.State, Reason: p.Reason, PID: p.Activity.PID, Model: p.Model(),
			Task: list.Current(p.Name), Unread: len(p.Mail), Tokens: p.Activity.Tokens(), Role: p.Role, Worktree: t.TreeStatus(ctx, p.Member),
			Conversation: p.Activity.Conversation.ID, Activity: p.Doing(), Mode: p.ModeName(), Context: p.Context(), Troubles: p.Troubles, Dir: p.Folder,
		}
		if !p.gone() {
			m.Pane = p.PaneID
		}
		s.Members = append(s.Members, m)
	}
	return s, nil
}

// Advice says what the team's condition means, and what to do about it.
func (v View) Advice() string {
	resume := "'ciurma resume --team " + v.Team.Name + "'"
	switch {
	case v.Condition == TeamPaused:
		return v.Meta.Paused + "; 'ciurma continue' goes on"
	case v.Condition == TeamOrphaned:
		return "the lead process is gone, and the teammates will end soon; " + resume + " takes them back"
	case v.Condition == TeamExternal:
		return "another program runs it"
	case v.Meta.External:
		return "the program that ran it is gone"
	case !v.Condition.Live():
		return resume + " brings it back"
	}
	return ""
}

// unfinished says what became of each task that is neither completed nor waits for another.
func unfinished(list TaskList) string {
	var reasons []string
	for _, task := range list.Tasks {
		switch {
		case task.Status == tasks.Completed || task.Blocked():
		case task.Notes.Failure != "":
			reasons = append(reasons, "task "+task.ID+" "+task.WhyNotReady())
		case task.Owner != "":
			reasons = append(reasons, "task "+task.ID+" belongs to "+task.Owner+", who is not at work on it")
		default:
			reasons = append(reasons, "no other running member can take task "+task.ID)
		}
	}
	for _, damage := range list.Damaged {
		reasons = append(reasons, damage.Error())
	}
	if len(reasons) == 0 {
		return "the tasks that are left wait for each other"
	}
	return strings.ReplaceAll(plain.List(reasons), "\n", " ")
}
