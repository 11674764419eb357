package flags

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatIsNotTakenStaysInOrder(t *testing.T) {
	given := []string{"--other", "x", "-m", "a", "--dirs", "b", "c", "--model=d", "--on", "y", "--dirs=e", "f", "--", "--model", "g"}
	args := Args(given)
	before := slices.Clone(given)
	assert.Equal(t, "d", args.Value("-m", "--model"))
	assert.Equal(t, []string{"b", "c", "e"}, args.List("--dirs"))
	assert.True(t, args.Switch("--on"))
	assert.Equal(t, Args{"--other", "x", "y", "f", "--", "--model", "g"}, args)
	assert.Equal(t, before, given)
}

func TestTheLastUseOfASwitchCounts(t *testing.T) {
	assert.False(t, (&Args{}).Switch("--on"))
	assert.False(t, (&Args{"--on", "--on=false"}).Switch("--on"))
	assert.True(t, (&Args{"--on=false", "--on"}).Switch("--on"))
}

func TestAFlagWithNoValueIsToldFromNoFlag(t *testing.T) {
	args := Args{"--resume", "--settings={ }"}
	assert.Nil(t, args.Values("--session"))
	assert.Equal(t, []string{}, args.Values("--resume"))
	assert.Equal(t, Args{"--settings={ }"}, args)
}

func TestATextMayBeginWithADash(t *testing.T) {
	assert.Equal(t, "- be brief", (&Args{"--prompt", "- be brief"}).Value("--prompt"))
}
