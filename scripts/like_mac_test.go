//go:build likemac

package scripts

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/testkit"
)

func TestTheMachineIsShapedLikeAMac(t *testing.T) {
	w := testkit.NewWorld(t)
	w.Setenv("OUTER", os.Getenv("TMPDIR"))
	for shape, check := range map[string]string{
		"sh is bash":                `[ -n "$BASH_VERSION" ]`,
		"Linux's programs are gone": `[ ! -e /bin/false ] && ! command -v timeout`,
		"/tmp is a link":            `[ -L /tmp ]`,
		"the disk ignores case":     `touch a "$OUTER/b" && rm A "$OUTER/B"`,
		"TMPDIR is a Mac's": `for dir in "$TMPDIR" "$OUTER"; do
			[ ${#dir} -gt 45 ] && [ "${dir%/}" != "$dir" ] && [ "$(cd "$dir" && pwd -P)/" != "$dir" ] || exit
		done`,
	} {
		output, err := w.Command("/bin/sh", "-c", check).CombinedOutput()
		assert.NoError(t, err, "%s (run this with 'make test-mac'): %s", shape, output)
	}
}
