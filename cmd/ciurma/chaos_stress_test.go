//go:build stress

package main_test

import (
	"fmt"
	"testing"
)

// One seed runs by itself with -run 'TestStressChaos/seed=7$'.
func TestStressChaos(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			runChaos(t, seed, 10)
		})
	}
}
