package proc

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReadingAProcessAllocatesOnlyItsPathAndName(t *testing.T) {
	assert.LessOrEqual(t, testing.AllocsPerRun(10, func() { readStat(os.Getpid()) }), 4.0)
}
