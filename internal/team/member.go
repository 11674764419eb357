package team

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"ciurma/internal/agentflags"
	"ciurma/internal/settings"
	"ciurma/internal/spelling"
	"ciurma/internal/statefile"
	"ciurma/internal/worktree"
	"ciurma/panes"
)

// A Kind says how a member gets its messages and tasks.
type Kind string

// The kinds of member.
const (
	Model   Kind = "model"   // an agent CLI: its runner pushes them
	Worker  Kind = "worker"  // runs the tasks that have a command
	Command Kind = "command" // any program: it pulls them
	Guest   Kind = "guest"   // run by another program
)

// A Phase is where the supervisor holds a member to be.
type Phase string

// The phases that are stored.
const (
	PhaseStarting   Phase = "starting"
	PhaseRunning    Phase = "running"
	PhaseStopping   Phase = "stopping"
	PhaseRecovering Phase = "recovering" // crashed, and about to be restarted
	PhaseStopped    Phase = "stopped"
	PhaseCrashed    Phase = "crashed"
)

// Down reports whether the member stays away until someone brings it back.
func (p Phase) Down() bool { return p == PhaseStopped || p == PhaseCrashed }

// A Member is the supervisor's record of one spawn. Restart and resume keep it.
type Member struct {
	Name     string    `json:"name"`
	Spawn    string    `json:"spawn"` // tells this member from others who had its name
	Agent    string    `json:"agent"`
	Kind     Kind      `json:"kind"`
	Role     string    `json:"role,omitempty"`
	Color    string    `json:"color,omitempty"`
	Prompt   string    `json:"-"` // for config.json only
	Options  Options   `json:"options"`
	JoinedAt time.Time `json:"joinedAt"`

	// The role's limits on tools, as they were at the spawn. Nil RoleTools is all of them.
	RoleTools      []string `json:"roleTools"`
	RoleDisallowed []string `json:"roleDisallowedTools,omitempty"`
	// RoleMode is the widest mode that the role has it work in, if it names one.
	RoleMode Mode `json:"roleMode,omitempty"`

	// InheritsMode says that its mode is the lead's, and was neither chosen for it nor narrowed since.
	InheritsMode bool `json:"inheritsMode,omitempty"`

	// TrustPlan approves the member's first plan as it arrives.
	TrustPlan bool `json:"trustPlan,omitempty"`

	// AsksToLand names the teammates in the lead's requests to land, until it has been sent the outcome.
	AsksToLand []string `json:"asksToLand,omitempty"`

	// Handover tells its latest hand-over from the others, if it has had one. Before
	// is what it goes back to if that fails, and is nil once the new model has answered.
	Handover string  `json:"handover,omitempty"`
	Before   *Setup  `json:"beforeHandover,omitempty"`
	Origin   *Origin `json:"origin,omitempty"`

	// Folder is the real path of the folder that it was spawned in, unless that is
	// the team's. Dir is where it runs: there, or in its worktree of that.
	Folder string         `json:"folder,omitempty"`
	Dir    string         `json:"dir"`
	Tree   *worktree.Tree `json:"worktree,omitempty"`

	Place  panes.Place `json:"place"`
	PaneID string      `json:"pane,omitempty"`

	Phase  Phase     `json:"phase"`
	Reason string    `json:"reason,omitempty"`
	Since  time.Time `json:"since"`

	// Closed refuses mail while it is stopping: see Team.CloseIfIdle.
	Closed bool `json:"closed,omitempty"`

	// Unreported is true from when it goes down until the lead has been told.
	Unreported bool `json:"unreported,omitempty"`

	// Told has the date of the latest trouble of each kind that has been told of.
	Told map[TroubleKind]time.Time `json:"told,omitempty"`
}

// Options are what a member's agent is launched with.
type Options struct {
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
	Mode   Mode   `json:"mode,omitempty"`

	Settings   string   `json:"settings,omitempty"` // a file, or JSON
	Sources    []string `json:"settingSources"`     // nil is all of them
	AddDirs    []string `json:"addDirs,omitempty"`
	Tools      []string `json:"tools"` // nil is all of them
	Allowed    []string `json:"allowedTools,omitempty"`
	Disallowed []string `json:"disallowedTools,omitempty"`

	// Args go on the agent's own command line.
	Args []string `json:"words,omitempty"`

	// LeadSettings is the lead's Settings, for a teammate that has others of its
	// own. Only a launch has it, and there both are JSON.
	LeadSettings string `json:"leadSettings,omitempty"`
}

// With returns o with whatever top sets. Lists of rules add up.
func (o Options) With(top Options) Options {
	o.Model, o.Effort = cmp.Or(top.Model, o.Model), cmp.Or(top.Effort, o.Effort)
	o.Mode, o.Settings = cmp.Or(top.Mode, o.Mode), cmp.Or(top.Settings, o.Settings)
	if top.Sources != nil {
		o.Sources = top.Sources
	}
	if top.Tools != nil {
		o.Tools = top.Tools
	}
	o.AddDirs = slices.Concat(o.AddDirs, top.AddDirs)
	o.Allowed = slices.Concat(o.Allowed, top.Allowed)
	o.Disallowed = slices.Concat(o.Disallowed, top.Disallowed)
	o.Args = slices.Concat(o.Args, top.Args)
	return o
}

// IsScript reports whether the member is a command that the user gave, and not their shell.
func (m Member) IsScript() bool { return m.Kind == Command && len(m.Options.Args) > 0 }

// Flags returns the agent flags among the member's Args.
func (m Member) Flags() agentflags.Line { return agentflags.Of(m.Agent, m.Options.Args) }

// SettingSources says where the settings of a team come from, with m as its lead.
func (m Member) SettingSources(root string, env []string) settings.Sources {
	return settings.Sources{Root: root, Dir: m.Dir, Flag: m.Options.Settings, Only: m.Options.Sources, AgentFlags: m.AsSpawned().Flags(), Env: env}
}

// Pane returns the member's pane, as its backend knows it.
func (m Member) Pane() panes.Pane { return panes.Pane{ID: m.PaneID, Name: m.Name} }

func (t Team) readMember(name string) (Member, error) {
	var m Member
	err := statefile.ReadJSON(t.memberFile(name, "member.json"), maxFile, &m)
	if err == nil && m.Name != name && strings.EqualFold(m.Name, name) {
		return Member{}, fs.ErrNotExist // found only because the disk ignores case
	}
	return m, err
}

// OwnMembers returns the records of ciurma's own members, the lead first and the
// rest as they joined. A damaged one is left out, and named in the error.
func (t Team) OwnMembers() ([]Member, error) {
	entries, err := os.ReadDir(t.privatePath("members"))
	err = ignoreMissing(err)
	var members []Member
	for _, entry := range entries {
		m, damage := t.readMember(entry.Name())
		if damage == nil {
			members = append(members, m)
		} else if !errors.Is(damage, fs.ErrNotExist) {
			err = errors.Join(err, damage)
		}
	}
	slices.SortStableFunc(members, func(a, b Member) int { return a.JoinedAt.Compare(b.JoinedAt) })
	return members, err
}

// members returns OwnMembers and the guests, with whatever could be read.
func (t Team) members(meta Meta) (members []Member, err error) {
	if !meta.External {
		members, err = t.OwnMembers()
	}
	if meta.Ended() {
		return members, err
	}
	c, damage := t.readConfig()
	for _, s := range c.Members {
		if CheckName(s.Name) == nil && !slices.ContainsFunc(members, func(m Member) bool { return m.Name == s.Name }) {
			members = append(members, s.guest())
		}
	}
	return members, errors.Join(err, damage)
}

// Member finds one member, whether or not it is running.
func (t Team) Member(name string) (Member, error) {
	meta, err := t.Meta()
	if err != nil {
		return Member{}, err
	}
	return t.member(meta, name)
}

func (t Team) member(meta Meta, name string) (Member, error) {
	if CheckName(name) == nil && !meta.External {
		if m, err := t.readMember(name); !errors.Is(err, fs.ErrNotExist) {
			return m, err
		}
	}
	members, err := t.members(meta)
	if i := slices.IndexFunc(members, func(m Member) bool { return m.Name == name }); i >= 0 {
		return members[i], nil
	}
	if err != nil {
		return Member{}, err
	}
	return Member{}, Refusef("no member is named %.70q; the team has %s", name, memberNames(members))
}

// GuestWithInbox returns the name of the guest whose inbox a new member of this
// name would have. Where the disk ignores case, the two names may differ.
func (t Team) GuestWithInbox(name string) (guest string, found bool) {
	meta, _ := t.Meta() // Join reports what cannot be read
	members, _ := t.members(meta)
	for _, m := range members {
		if m.Kind == Guest && spelling.Same(t.inboxFile(m.Name), t.inboxFile(name)) {
			return m.Name, true
		}
	}
	return "", false
}

// memberNames names the members for one who got a name wrong, and marks those who are down.
func memberNames(members []Member) string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.Name
		if m.Phase.Down() {
			names[i] += " (" + string(m.Phase) + ")"
		}
	}
	return strings.Join(names, ", ")
}

// Save stores a member's record and brings config.json in line with it.
func (t Team) Save(m Member) error {
	defer t.Changed()
	if m.Phase.Down() {
		defer t.Wake(m.Name) // whoever waits for its mail would wait in vain
	}
	return t.locked(func() error {
		meta, err := t.OwnMeta()
		if err != nil {
			return err
		}
		return t.save(meta, m)
	})
}

func (t Team) save(meta Meta, m Member) error {
	if err := t.writeMember(m); err != nil {
		return err
	}
	_, err := t.updateRoster(meta, []Member{m})
	return err
}

func (t Team) writeMember(m Member) error {
	if err := os.MkdirAll(t.memberDir(m.Name), 0o700); err != nil {
		return err
	}
	m.Options.Settings = withoutEnv(m.Options.Settings)
	return statefile.WriteJSON(t.memberFile(m.Name, "member.json"), m)
}

// withoutEnv drops the env key from settings given as JSON: it may hold secrets.
func withoutEnv(settings string) string {
	var known struct {
		Env json.RawMessage `json:"env,omitempty"`
	}
	rest, err := statefile.Decode([]byte(settings), &known)
	if err != nil {
		return settings // a file's name
	}
	data, _ := statefile.Encode(&struct{}{}, rest)
	return string(data)
}
