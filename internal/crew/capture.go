package crew

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"ciurma/internal/spelling"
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
	c := capture{team: t, kinds: map[string]team.Kind{}, secrets: newSecrets(env)}
	if c.meta, err = t.Meta(); err != nil {
		return Crew{}, nil, err
	}
	if c.meta.External {
		return Crew{}, nil, team.Refusef("team %s is run by another program, so ciurma does not know how its members were started", t.Name)
	}
	if c.lead, err = t.Member(team.Lead); err != nil {
		return Crew{}, nil, err
	}
	c.addLead()
	if err := errors.Join(c.addMembers(), c.addTasks()); err != nil {
		return Crew{}, nil, err
	}
	for _, rule := range rules {
		c.Allow = append(c.Allow, Rule{Text: c.secrets.hide(rule)})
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
	c.Lead = &Lead{Agent: c.lead.Agent, Model: c.lead.Options.Model, PermissionMode: c.mode(c.lead, team.ModeManual), Args: c.args(c.lead)}
}

func (c *capture) firstPrompt() string {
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
	dir := resolved(m.Dir)
	if m.Tree != nil {
		within, _ := spelling.Rel(m.Tree.Path, m.Dir) // at worst, the top
		dir = filepath.Join(resolved(m.Tree.Repo), within)
	}
	switch rel, err := filepath.Rel(resolved(c.meta.Dir), dir); {
	case spelling.Same(resolved(c.meta.Dir), dir):
		return ""
	case err == nil:
		return rel
	}
	return dir
}

func resolved(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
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
	c.addParams()
	return nil
}

// owner returns a task's owner, if a new team could give it the task.
func (c *capture) owner(t team.Task) string {
	switch kind, isMember := c.kinds[t.Owner]; {
	case !isMember, t.Owner == team.Lead && c.Lead == nil:
	case kind == team.Command, t.Notes.Run == (kind == team.Worker):
		return t.Owner
	}
	return ""
}

// addParams declares the parameters that the commands use.
func (c *capture) addParams() {
	c.Params = map[string]string{}
	use := regexp.MustCompile(`\$\{?` + EnvPrefix + `([A-Z0-9]\w*)`)
	for _, t := range c.Tasks {
		for _, found := range use.FindAllStringSubmatch(t.Run, -1) {
			c.Params[strings.ToLower(found[1])] = ""
		}
	}
}
