package codex

import (
	"slices"
	"strings"

	"ciurma/internal/team"
)

const (
	effortKey = "model_reasoning_effort"

	configFlag   = "--config"
	sandboxFlag  = "--sandbox"
	approvalFlag = "--ask-for-approval"
	reviewFlag   = "--approve-for-me"
	bypassFlag   = "--dangerously-bypass-approvals-and-sandbox"
)

// Parse implements agent.Driver. Each argument that stays is one whole flag, such
// as --sandbox=read-only, so that it can be handed to the screen or the server.
func (Driver) Parse(args []string) (o team.Options, err error) {
	for len(args) > 0 {
		var f flag
		if f, args, err = nextFlag(args); err != nil {
			return o, err
		}
		if err := f.addTo(&o); err != nil {
			return o, err
		}
	}
	p, given := permissionsIn(o.Args)
	if !given {
		return o, nil
	}
	if !p.standard() {
		return o, team.UsageError("give --sandbox read-only, workspace-write or danger-full-access, and --ask-for-approval on-request or never")
	}
	o.Mode = p.mode()
	return o, nil
}

// A flag is an option of Codex's, by its long name.
type flag struct{ name, value string }

func (f flag) String() string {
	if f.value == "" {
		return f.name
	}
	return f.name + "=" + f.value
}

func nextFlag(args []string) (f flag, rest []string, err error) {
	arg, rest := args[0], args[1:]
	switch {
	case len(arg) < 2 || arg[0] != '-' || arg == "--":
		return f, nil, team.Usagef("%.40q is not a flag: give a prompt before --, use /resume in the pane, and write a flag's value as --flag=value", arg)
	case arg[1] == '-':
		f.name, f.value, _ = strings.Cut(arg, "=")
	default:
		f.name, f.value = arg[:2], strings.TrimPrefix(arg[2:], "=")
	}
	f.name = longName(f.name)
	if f.value != "" || !takesValue(f.name) {
		return f, rest, nil
	}
	if len(rest) == 0 {
		return f, nil, team.Usagef("%s needs a value", arg)
	}
	return flag{f.name, rest[0]}, rest[1:], nil
}

func longName(name string) string {
	for _, names := range [][2]string{
		{"-c", configFlag},
		{"-s", sandboxFlag},
		{"-a", approvalFlag},
		{"--yolo", bypassFlag},
		{"-m", "--model"},
		{"-p", "--profile"},
		{"-C", "--cd"},
		{"-i", "--image"},
	} {
		if name == names[0] {
			return names[1]
		}
	}
	return name
}

func takesValue(name string) bool {
	return slices.Contains([]string{configFlag, sandboxFlag, approvalFlag, "--model", "--enable", "--disable", "--add-dir", "--image"}, name)
}

func (f flag) addTo(o *team.Options) error {
	key, value, _ := strings.Cut(f.value, "=")
	key, value = strings.TrimSpace(key), strings.Trim(value, ` "'`)
	switch {
	case f.name == "--model":
		o.Model = f.value
	case f.name == configFlag && key == "model":
		o.Model = value
	case f.name == configFlag && key == effortKey:
		o.Effort = value
	case f.name == "--add-dir":
		o.AddDirs = append(o.AddDirs, f.value)
	case slices.Contains([]string{"--remote", "--remote-auth-token-env", "--no-daemon", "--cd", "--worktree"}, f.name):
		return team.Usagef("leave out %s: ciurma chooses a Codex member's folder and server", f.name)
	case slices.Contains([]string{"--profile", "--oss", "--local-provider"}, f.name):
		return team.Usagef("codex app-server has no %s: give those settings with -c key=value", f.name)
	default:
		o.Args = append(o.Args, f.String())
	}
	return nil
}

// isServerFlag reports whether a parsed flag is for the server too.
func isServerFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return slices.Contains([]string{configFlag, "--enable", "--disable", "--strict-config"}, name)
}

// isPermissionFlag reports whether a parsed flag sets permissions.
func isPermissionFlag(arg string) bool {
	_, given := permissionsIn([]string{arg})
	return given
}

// permissionsIn returns what parsed flags permit. What they leave unsaid is as in manual mode.
func permissionsIn(args []string) (p permissions, given bool) {
	p = permissionsFor(team.ModeManual)
	for _, arg := range args {
		switch name, value, _ := strings.Cut(arg, "="); name {
		case sandboxFlag:
			p.Sandbox = sandbox(value)
		case approvalFlag:
			p.Approval = approval(value)
		case reviewFlag:
			p = permissionsFor(team.ModeAuto)
		case bypassFlag:
			p = permissionsFor(team.ModeBypass)
		default:
			continue
		}
		given = true
	}
	return p, given
}
