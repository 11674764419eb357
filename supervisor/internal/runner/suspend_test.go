package runner

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCtrlZIsKnownWhicheverLocksAreOn(t *testing.T) {
	const shift, ctrl, capsLock, numLock = 1, 4, 64, 128
	kitty := func(modifiers int) []byte { return fmt.Appendf(nil, "\x1b[%d;%du", 'z', 1+modifiers) }
	for _, locks := range []int{0, capsLock, numLock, capsLock | numLock} {
		assert.True(t, hasCtrlZ(kitty(ctrl|locks)), locks)
		assert.False(t, hasCtrlZ(kitty(shift|locks)), locks)
	}
}
