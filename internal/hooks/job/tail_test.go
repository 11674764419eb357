package job

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTailKeepsTheEndAndSaysSo(t *testing.T) {
	tail := Tail{Limit: 6}
	fmt.Fprint(&tail, " éab\n")
	assert.Equal(t, "éab", tail.String())

	fmt.Fprint(&tail, "cd")
	assert.Equal(t, "…ab\ncd", tail.String(), "half a character is dropped")
}
