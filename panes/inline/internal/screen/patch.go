package screen

import (
	"bytes"
	"io"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// maxCount bounds the counts that the emulator loops over.
const maxCount = 4096

// patchEmulator corrects where vt v0.1.1 departs from common terminals.
// A handler that returns false leaves the rest to the emulator's own.
func patchEmulator(emu *vt.Emulator) {
	emu.RegisterCsiHandler('J', func(params ansi.Params) bool {
		if param(params, 0, 0) != 3 {
			return false
		}
		emu.ClearScrollback() // and not the screen too
		return true
	})
	emu.RegisterCsiHandler('n', func(params ansi.Params) bool {
		if param(params, 0, 0) != 5 {
			return false
		}
		_, _ = io.WriteString(emu.InputPipe(), "\x1b[0n") // not in its private form
		return true
	})
	for _, final := range "bIZ@PX" {
		emu.RegisterCsiHandler(int(final), func(params ansi.Params) bool {
			if param(params, 0, 0) > maxCount {
				params[0] = maxCount
			}
			return false
		})
	}
}

// translate rewrites the one common sequence that vt lacks to its synonym.
func translate(p []byte) []byte {
	if !bytes.Contains(p, []byte(ansi.RestoreCurrentCursorPosition)) {
		return p
	}
	return bytes.ReplaceAll(p, []byte(ansi.RestoreCurrentCursorPosition), []byte(ansi.RestoreCursor))
}

func param(params ansi.Params, i, missing int) int {
	n, _, _ := params.Param(i, missing)
	return n
}
