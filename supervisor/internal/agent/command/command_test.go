package command

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/supervisor/internal/agent"
)

func TestAShellThatIsMissingIsBlamedOnItsVariable(t *testing.T) {
	_, err := Driver{}.Check(agent.Spec{Env: []string{"SHELL=/no/such/shell"}})
	assert.ErrorContains(t, err, "check $SHELL")
}
