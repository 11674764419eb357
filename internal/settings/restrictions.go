package settings

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/lenient"
)

// restrictingKeys are those of a settings.json that ciurma reads only to know what Claude Code will not do.
type restrictingKeys struct {
	Agent          *string      `json:"agent"`
	AllowedServers []serverRule `json:"allowedMcpServers"`
	DeniedServers  []serverRule `json:"deniedMcpServers"`
	DisableAuto    *lock        `json:"disableAutoMode"`

	// These count in managed settings alone.
	ManagedHooksOnly   *lock           `json:"allowManagedHooksOnly"`
	ManagedServersOnly *lock           `json:"allowManagedMcpServersOnly"`
	ManagedRulesOnly   *lock           `json:"allowManagedPermissionRulesOnly"`
	NoSideloading      *lock           `json:"disableSideloadFlags"`
	PluginsOnly        json.RawMessage `json:"strictPluginOnlyCustomization"` // a lock, or a list of what it locks
}

// A lock is on unless it is plainly off, as in Claude Code.
type lock bool

func (l *lock) UnmarshalJSON(data []byte) error {
	*l = text(data) != "false"
	return nil
}

// inboundChoices are the values of crossSessionInbound, most open first.
var inboundChoices = []string{"accept", "hold", "refuse"}

// Restrictions are what settings keep one Claude Code from doing. Its methods
// return a cause, such as "disableAllHooks in /a/settings.json", or "" if there is none.
type Restrictions struct {
	layers   []layer
	settings Settings
}

// Restrictions reads the files afresh, as a Claude Code with these --setting-sources
// will, and with each of flags as --settings, the last on top. An untrusted
// folder's count too, since Claude Code asks for trust itself.
func (s Settings) Restrictions(only []string, flags ...string) Restrictions {
	src := s.Sources
	src.Root, src.Only = "", only
	layers := src.layers(flags...)
	for i := range layers {
		data, err := layers[i].read(src.Dir)
		diag.Ignore("read a settings file", err) // Claude Code leaves it out too, and says so
		lenient.Unmarshal(data, &layers[i].layerFile)
	}
	return Restrictions{layers: layers, settings: s}
}

func (l layer) cause(key string) string { return key + " in " + l.path }

func (r Restrictions) managed() Restrictions {
	r.layers = slices.DeleteFunc(slices.Clone(r.layers), func(l layer) bool { return l.scope != managedScope })
	return r
}

// on returns the cause if the highest layer that has the key switches it on.
func on[B ~bool](r Restrictions, key string, get func(layer) *B) string {
	for _, l := range slices.Backward(r.layers) {
		switch value := get(l); {
		case value == nil:
		case bool(*value):
			return l.cause(key)
		default:
			return ""
		}
	}
	return ""
}

// FlagHooksOff says why the hooks in --settings do not run.
func (r Restrictions) FlagHooksOff() string { return r.hooksOff(flagScope) }

// hooksOff says why a scope's hooks do not run. Only managed settings can switch off managed hooks.
func (r Restrictions) hooksOff(s scope) string {
	if s == managedScope {
		return r.managed().allHooksOff()
	}
	return cmp.Or(r.managedHooksOnly(), r.pluginsOnly("hooks"), r.allHooksOff())
}

// runsHooksOf reports whether a plugin's hooks run. Those of one that an administrator enables are managed hooks.
func (r Restrictions) runsHooksOf(p Plugin) bool {
	for _, l := range r.managed().layers {
		for id, enabled := range l.EnabledPlugins {
			if strings.HasPrefix(id, p.Name+"@") && text(enabled) == "true" {
				return r.hooksOff(managedScope) == ""
			}
		}
	}
	return r.managedHooksOnly() == "" && r.allHooksOff() == ""
}

func (r Restrictions) allHooksOff() string {
	return on(r, "disableAllHooks", func(l layer) *bool { return l.DisableAllHooks })
}

func (r Restrictions) managedHooksOnly() string {
	return on(r.managed(), "allowManagedHooksOnly", func(l layer) *lock { return l.ManagedHooksOnly })
}

// pluginsOnly says why "agents", "hooks" or "mcp" may come only from plugins and managed settings.
func (r Restrictions) pluginsOnly(kind string) string {
	return on(r.managed(), "strictPluginOnlyCustomization", func(l layer) *bool {
		var locked []string
		switch {
		case l.PluginsOnly == nil:
			return nil
		case json.Unmarshal(l.PluginsOnly, &locked) != nil:
			return new(text(l.PluginsOnly) != "false")
		case slices.Contains(locked, kind):
			return new(true)
		}
		return nil // lists add up
	})
}

// BypassOff says why there is no bypassPermissions mode.
func (r Restrictions) BypassOff() string {
	return on(r, "permissions.disableBypassPermissionsMode", func(l layer) *lock { return l.Permissions.DisableBypass })
}

// AutoOff says why there is no auto mode.
func (r Restrictions) AutoOff() string {
	return on(r, "disableAutoMode", func(l layer) *lock { return cmp.Or(l.DisableAuto, l.Permissions.DisableAuto) })
}

// Variable returns the cause if a variable is switched on.
func (r Restrictions) Variable(name string) string {
	value, cause := environ.Get(r.settings.Sources.Env, name), name+" in the environment"
	for _, l := range r.layers {
		if set, ok := l.Env[name]; ok && (r.settings.Trusted || !l.scope.inProject()) {
			value, cause = text(set), l.cause("env."+name)
		}
	}
	if !slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(value)) {
		return ""
	}
	return cause
}

// Agent returns the role that the session runs as, if the settings name one.
func (r Restrictions) Agent() (name, cause string) {
	for _, l := range slices.Backward(r.layers) {
		if l.Agent != nil {
			return *l.Agent, l.cause("agent")
		}
	}
	return "", ""
}

// Inbound returns crossSessionInbound. A project can only make it stricter,
// and a value that is not known holds messages, or in managed settings refuses them.
func (r Restrictions) Inbound() (choice, cause string) {
	for _, l := range r.layers {
		if l.CrossSessionInbound == nil {
			continue
		}
		value := *l.CrossSessionInbound
		switch {
		case slices.Contains(inboundChoices, value):
		case l.scope == managedScope:
			value = "refuse"
		default:
			value = "hold"
		}
		if !l.scope.inProject() || slices.Index(inboundChoices, value) > slices.Index(inboundChoices, choice) {
			choice, cause = value, l.cause("crossSessionInbound")
		}
	}
	return choice, cause
}

// Denied returns the cause if a deny rule matches.
func (r Restrictions) Denied(matches func(rule string) bool) string {
	return r.rule("permissions.deny", func(p permissions) []string { return p.Deny }, matches)
}

// Asked returns the cause if an ask rule matches.
func (r Restrictions) Asked(matches func(rule string) bool) string {
	return r.rule("permissions.ask", func(p permissions) []string { return p.Ask }, matches)
}

// Unapproved returns the cause if only an administrator's allow rules count, and none of them matches.
func (r Restrictions) Unapproved(matches func(rule string) bool) string {
	if r.rule("permissions.allow", func(p permissions) []string { return p.Allow }, matches) != "" {
		return ""
	}
	return r.OwnRulesOff()
}

func (r Restrictions) rule(key string, list func(permissions) []string, matches func(rule string) bool) string {
	if r.OwnRulesOff() != "" {
		r = r.managed()
	}
	for _, l := range slices.Backward(r.layers) {
		if slices.ContainsFunc(list(l.Permissions), matches) {
			return l.cause(key)
		}
	}
	return ""
}

// Guards returns the deny and ask rules of every layer.
func (r Restrictions) Guards() (rules []string) {
	for _, l := range r.layers {
		rules = appendNew(rules, slices.Concat(l.Permissions.Deny, l.Permissions.Ask)...)
	}
	return rules
}

// OwnRulesOff says why no rules count but an administrator's.
func (r Restrictions) OwnRulesOff() string {
	return on(r.managed(), "allowManagedPermissionRulesOnly", func(l layer) *lock { return l.ManagedRulesOnly })
}
