//go:build stress

package inbox

import "testing"

func TestStress(t *testing.T) {
	runStorm(t, 100_000, 1_000)
}
