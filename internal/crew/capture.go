package crew

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/team"
)

// A capture describes a team as a crew.
type capture struct {
	Crew
	team    team.Team
	meta    team.Meta
	lead    team.Member
	kinds   map[string]team.Kind // of each member, by name
	secrets secrets
	remarks []string
}

// Capture describes a team as a crew that would begin it anew: with every teammate that it
// has had, and every task still to do. It leaves out bypass mode, and the secrets that it
// can tell, among them those of env. The remarks say what it left out or changed.
func Capture(t team.Team, rules, env []string) (_ Crew, remarks []string, err error) {
	c := capture{team: t, kinds: map[string]team.Kind{}}
	if c.meta, err = t.Meta(); err != nil {
		return Crew{}, nil, err
	}
	if c.meta.External {
		return Crew{}, nil, team.Refusef("team %s is run by another program, so ciurma does not know how its members were started", t.Name)
	}
	if c.lead, err = t.Member(team.Lead); err != nil {
		return Crew{}, nil, err
	}
	began := cmp.Or(c.meta.Crew, &team.Crew{})
	c.secrets = newSecrets(slices.Concat(env, began.Env))
	c.addParams(began.Env)
	c.addLead()
	if err := errors.Join(c.addMembers(), c.addTasks()); err != nil {
		return Crew{}, nil, err
	}
	for _, rule := range rules {
		c.Allow = append(c.Allow, Rule{Text: c.secrets.hide(rule), TeammatesOnly: began.TeammatesOnly})
	}
	if c.meta.MaxTokens > 0 {
		c.MaxTokens = &c.meta.MaxTokens
	}
	if len(c.secrets.hidden) > 0 {
		c.remark("what looked like a secret is written as %s: check those places", strings.Join(c.secrets.hidden, ", "))
	}
	return c.Crew, c.remarks, nil
}

func (c *capture) remark(format string, args ...any) {
	c.remarks = append(c.remarks, fmt.Sprintf(format, args...))
}

func (c *capture) addLead() {
	c.Prompt, c.kinds[team.Lead] = c.secrets.hide(c.firstPrompt()), c.lead.Kind
	if isShell := c.lead.Kind == team.Command && len(c.lead.Options.Args) == 0; isShell && c.Prompt == "" {
		return
	}
	c.Lead = &Lead{Agent: c.lead.Agent, Model: c.lead.Options.Model, PermissionMode: c.mode(c.lead, ""), Args: c.args(c.lead)}
}

func (c *capture) firstPrompt() string {
	if prompts := c.team.Prompts(); len(prompts) > 0 {
		return prompts[0]
	}
	activity, _ := c.team.Activity(team.Lead) // a lead that never ran has none
	excerpt := cmp.Or(c.meta.Prompt, activity.FirstPrompt)
	if strings.HasSuffix(excerpt, "…") {
		c.remark("only the beginning of the first prompt was kept: complete it in the file")
	}
	return excerpt
}

func (c *capture) addMembers() error {
	members, err := c.team.OwnMembers()
	for _, m := range members {
		if m.Name == team.Lead {
			continue
		}
		prompt, unread := c.team.SpawnPrompt(m.Name)
		err = errors.Join(err, unread)
		saved := Member{
			Name: m.Name, Agent: m.Agent, Role: m.Role, Model: c.model(m), Prompt: c.secrets.hide(prompt),
			Plan: m.Options.Mode == team.ModePlan && !m.TrustPlan && m.RoleMode != team.ModePlan, Worktree: m.Tree != nil, Dir: c.dir(m), Args: c.args(m),
		}
		if !m.InheritsMode && !saved.Plan {
			saved.PermissionMode = c.mode(m, cmp.Or(c.lead.Options.Mode, team.ModeManual))
		}
		c.Members, c.kinds[m.Name] = append(c.Members, saved), m.Kind
	}
	return err
}

// mode returns a member's mode, unless it would have that one anyway.
func (c *capture) mode(m team.Member, otherwise team.Mode) string {
	switch m.Options.Mode {
	case team.ModeBypass:
		c.remark("%s's bypass mode is left out, since only a flag can ask for that", m.Name)
	case otherwise:
	default:
		return m.Options.Mode.Name()
	}
	return ""
}

// model returns a teammate's model, unless it only followed the lead's.
func (c *capture) model(m team.Member) string {
	activity, _ := c.team.Activity(team.Lead) // a lead that never ran has none
	if m.Role == "" && m.Agent == c.lead.Agent && m.Options.Model == cmp.Or(activity.Model, c.lead.Options.Model) {
		return ""
	}
	return m.Options.Model
}

// dir returns the folder that a teammate was spawned in, from the team's. It is empty for that itself.
func (c *capture) dir(m team.Member) string {
	if m.Folder == "" {
		return ""
	}
	home, _ := filepath.EvalSymlinks(c.meta.Dir) // it may have gone
	if rel, err := filepath.Rel(cmp.Or(home, c.meta.Dir), m.Folder); err == nil {
		return rel
	}
	return m.Folder
}

func (c *capture) addTasks() error {
	list, err := c.team.Tasks()
	if err := errors.Join(append(list.Damaged, err)...); err != nil {
		return err
	}
	keys := map[string]string{}
	for _, t := range list.Tasks {
		keys[t.ID] = "task-" + t.ID
	}
	for _, t := range list.Tasks {
		command, err := c.team.Command(t)
		if err != nil {
			return err
		}
		saved := Task{
			Key: keys[t.ID], Subject: c.secrets.hide(t.Subject), Description: c.secrets.hide(t.Description),
			Owner: c.owner(t), Run: c.secrets.hide(command), Files: t.Notes.Files,
		}
		for _, id := range t.BlockedBy {
			if key, exists := keys[id]; exists {
				saved.After = append(saved.After, key)
			}
		}
		c.Tasks = append(c.Tasks, saved)
	}
	return nil
}

// owner returns a task's owner, or the one that it lost, if a new team could give it the task.
func (c *capture) owner(t team.Task) string {
	owner := cmp.Or(t.Owner, t.Notes.LastOwner)
	switch kind, isMember := c.kinds[owner]; {
	case !isMember, owner == team.Lead && c.Lead == nil:
	case kind == team.Command, t.Notes.Run == (kind == team.Worker):
		return owner
	}
	return ""
}

// addParams declares the parameters of the crew that the team began as, which its commands may use.
func (c *capture) addParams(variables []string) {
	if len(variables) > 0 {
		c.remark("its text has the parameters' values, so --set changes only what commands get: write {{name}} where it should change more")
	}
	c.Params = map[string]string{}
	for _, entry := range variables {
		name, value, _ := strings.Cut(strings.TrimPrefix(entry, envPrefix), "=")
		if name = strings.ToLower(name); c.secrets.hide(entry) == entry {
			c.Params[name] = value
		} else {
			c.withheld = append(c.withheld, name)
		}
	}
}
