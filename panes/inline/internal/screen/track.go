package screen

import (
	"bytes"
	"slices"
	"strconv"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
	"github.com/charmbracelet/x/vt"
)

// The first of the OSC commands for the foreground, background and cursor.
const (
	setColor   = 10
	resetColor = 110
)

// track keeps m up to date with the sequences that the emulator is given.
func (m *modes) track(emu *vt.Emulator) {
	csi := func(prefix, intermediate, final byte, note func(ansi.Params)) {
		emu.RegisterCsiHandler(ansi.Command(prefix, intermediate, final), func(params ansi.Params) bool {
			note(params)
			return false
		})
	}
	csi(0, 0, 'h', func(p ansi.Params) { m.noteModes("", p, true) })
	csi(0, 0, 'l', func(p ansi.Params) { m.noteModes("", p, false) })
	csi('?', 0, 'h', func(p ansi.Params) { m.noteModes("?", p, true) })
	csi('?', 0, 'l', func(p ansi.Params) { m.noteModes("?", p, false) })
	csi(0, 0, 'm', func(p ansi.Params) { uv.ReadStyle(p, &m.pen) })
	csi(0, 0, 'r', func(p ansi.Params) { m.region = region{param(p, 0, 0), param(p, 1, 0)} })
	csi(0, ' ', 'q', func(p ansi.Params) { m.shape = param(p, 0, 0) })
	csi('>', 0, 'm', m.noteOtherKeys)
	csi('>', 0, 'u', func(p ansi.Params) { m.keys().push(param(p, 0, 0)) })
	csi('<', 0, 'u', func(p ansi.Params) { m.keys().pop(param(p, 0, 1)) })
	csi('=', 0, 'u', func(p ansi.Params) { m.keys().change(param(p, 0, 0), param(p, 1, 1)) })

	esc := func(final int, note func()) {
		emu.RegisterEscHandler(final, func() bool {
			note()
			return false
		})
	}
	esc('=', func() { m.keypad = true })
	esc('>', func() { m.keypad = false })
	esc('7', func() { m.saved = m.pen })
	esc('8', func() { m.pen = m.saved })
	esc('c', func() { *m = modes{} })

	m.trackColors(emu)
}

func (m *modes) noteModes(prefix string, params ansi.Params, on bool) {
	for i := range params {
		switch changed := mode(prefix + strconv.Itoa(params[i].Param(0))); {
		case slices.Contains(screenModes, changed):
			m.alt = on
			params[i] = parser.MissingParam // see switchPage
		case changed == "?6":
			m.origin = on
		default:
			m.change(changed, on)
		}
	}
}

func (m *modes) noteOtherKeys(params ansi.Params) {
	if param(params, 0, 4) == 4 {
		m.otherKeys = param(params, 1, 0)
	}
}

func (m *modes) trackColors(emu *vt.Emulator) {
	for i := range m.colors {
		emu.RegisterOscHandler(setColor+i, func(data []byte) bool {
			if !bytes.ContainsRune(data, '?') {
				m.colors[i] = string(data)
			}
			return false
		})
		emu.RegisterOscHandler(resetColor+i, func([]byte) bool {
			m.colors[i] = ""
			return false
		})
	}
}

// maxKeyStack is as deep as terminals keep theirs.
const maxKeyStack = 16

// A keyStack is one screen's flags of the kitty keyboard protocol.
type keyStack struct {
	base   int
	pushed []int
}

func (k *keyStack) push(flags int) {
	if len(k.pushed) == maxKeyStack {
		k.pushed = slices.Delete(k.pushed, 0, 1)
	}
	k.pushed = append(k.pushed, flags)
}

func (k *keyStack) pop(n int) {
	k.pushed = k.pushed[:max(0, len(k.pushed)-max(n, 1))]
}

func (k *keyStack) change(flags, how int) {
	const add, remove = 2, 3
	top := &k.base
	if len(k.pushed) > 0 {
		top = &k.pushed[len(k.pushed)-1]
	}
	switch how {
	case add:
		*top |= flags
	case remove:
		*top &^= flags
	default:
		*top = flags
	}
}

func (k *keyStack) set() string {
	var out script
	out.when(k.base != 0, "\x1b[=%d;1u", k.base)
	for _, flags := range k.pushed {
		out.WriteString("\x1b[>" + strconv.Itoa(flags) + "u")
	}
	return out.String()
}

func (k *keyStack) reset() string {
	var out script
	out.when(len(k.pushed) > 0, "\x1b[<%du", len(k.pushed))
	out.when(k.base != 0, "\x1b[=0;1u")
	return out.String()
}
