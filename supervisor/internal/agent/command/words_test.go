package command

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestTheLastLineOfOutputIsTheLastWords(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := agenttest.NewHost(t)
		s := newTalker(t.Context(), session{host: host})
		s.Output([]byte("one\r\n\x1b[32mtwo\x1b[0m\r\n\r\n"))
		synctest.Wait()
		for i := range 1000 {
			s.Output(fmt.Appendf(nil, "\r%d done", i+1))
		}
		time.Sleep(2 * wordsInterval)
		s.Output([]byte("\r\nbye\r\n"))
		s.Close()
		assert.Equal(t, []agent.Said{{Text: "two"}, {Text: "1000 done"}, {Text: "bye"}}, agenttest.Reported[agent.Said](host))
	})
}
