package proc

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestACensusNeverStandsForAStranger(t *testing.T) {
	const seen, soon, late = time.Hour, time.Hour + time.Second, 2 * time.Hour
	earlier := newCensus(seen)
	earlier.Started[10] = time.Minute
	for name, c := range map[string]struct {
		table []process
		want  []int
	}{
		"the member":                  {[]process{{pid: 10, started: time.Minute}}, []int{10}},
		"another with its id":         {[]process{{pid: 10, started: soon}}, nil},
		"that one's session":          {[]process{{pid: 10, session: 10, started: soon}, {pid: 11, session: 10, started: soon}}, nil},
		"the member's orphan":         {[]process{{pid: 11, session: 10, started: soon}}, []int{11}},
		"and a late one beside it":    {[]process{{pid: 11, session: 10, started: soon}, {pid: 12, session: 10, started: late}}, []int{11, 12}},
		"a later session with its id": {[]process{{pid: 11, session: 10, started: late}}, nil},
		"another session":             {[]process{{pid: 11, session: 9, started: soon}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			assert.ElementsMatch(t, c.want, newCensus(late).inherit(earlier, byPID(c.table)))
			assert.Empty(t, Census{Boot: "a later one"}.inherit(earlier, byPID(c.table)))
		})
	}
}

func TestAnEmptySessionIsKeptForOneMoreLook(t *testing.T) {
	first, second, third := newCensus(time.Second), newCensus(2*time.Second), newCensus(3*time.Second)
	first.Started[10] = 0
	second.inherit(first, nil)
	third.inherit(second, nil)

	assert.Equal(t, map[int]time.Duration{10: first.At}, second.Sessions)
	assert.Empty(t, third.Sessions)
}
