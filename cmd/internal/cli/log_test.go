package cli

import (
	"bufio"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
)

func TestAStreamedLogIsLaidOutAsOneDocument(t *testing.T) {
	t.Parallel()
	events := []team.Event{{Kind: team.EventMessage, Text: "<a>\n\u202e"}, {Kind: team.EventTask, ID: "1"}}
	for n := range len(events) + 1 {
		var printed strings.Builder
		p := &eventPrinter{out: bufio.NewWriter(&printed), asJSON: true, asArray: true}
		for _, e := range events[:n] {
			p.print(e)
		}
		require.NoError(t, p.finish())
		whole, err := encodeJSON(events[:n], "", "  ")
		require.NoError(t, err)
		assert.Equal(t, whole+"\n", printed.String())
	}
}
