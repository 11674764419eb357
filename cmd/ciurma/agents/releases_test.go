//go:build agents

package agents_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDoctorFindsThePinnedAgentsInTheTestedRange(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	for _, v := range vendors {
		v.install(c.World, c.model)
	}
	findings := c.Must("doctor")
	for _, v := range vendors {
		assert.Regexp(t, `(?m)^ok +`+v.name+` `, findings)
	}
}
