package codex

import (
	"slices"
	"strings"

	"ciurma/internal/agentflags"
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
	line, _ := agentflags.Codex.Split(args)
	for _, arg := range line.Args() {
		addFlag(&o, arg)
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

func addFlag(o *team.Options, arg string) {
	name, value, _ := strings.Cut(arg, "=")
	key, setting, _ := strings.Cut(value, "=")
	key, setting = strings.TrimSpace(key), strings.Trim(setting, ` "'`)
	switch {
	case name == "--model":
		o.Model = value
	case name == configFlag && key == "model":
		o.Model = setting
	case name == configFlag && key == effortKey:
		o.Effort = setting
	case name == "--add-dir":
		o.AddDirs = append(o.AddDirs, value)
	default:
		o.Args = append(o.Args, arg)
	}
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
