//go:build bench && linux

package bench_test

import (
	"fmt"
	"testing"
)

func startCrew(t *testing.T) []row {
	r := newRig(t)
	took := map[int]*series{1: {}, 5: {}}
	for round := range 10 {
		for _, workers := range []int{1, 5} {
			name := fmt.Sprintf("crew%d-%d", workers, round)
			file := r.WriteFile("crew.md", fmt.Sprintf("---\nmembers:\n  w: {agent: worker, count: %d}\n---\n", workers))
			took[workers].add(r.clock("ciurma", "start", "--detach", "--team", name, "--crew", file))
			r.Must("stop", "--team", name)
			r.Await("its session to end", func() bool { return len(r.Panes()) == 0 })
		}
	}
	return []row{{"`ciurma start --crew` → five workers are up", "ms", *took[5], "one worker", *took[1], atMostTimes(2)}}
}
