package command

import (
	"testing"

	"ciurma/supervisor/internal/agent/agenttest"
)

func TestContract(t *testing.T) { agenttest.Contract(t, Driver{}, nil) }
