package cli

import (
	"bufio"
	"context"
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

func TestAMembersLogWeavesItsRecordIntoItsHistory(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana")
	ana, err := c.Member("ana")
	require.NoError(t, err)
	ana.JoinedAt = time.Date(2026, time.March, 1, 23, 0, 0, 0, time.Local)
	at := func(minutes int) time.Time { return ana.JoinedAt.Add(time.Duration(minutes) * time.Minute) }
	var history []string
	for _, e := range []team.Event{
		{Time: at(0), Kind: team.EventMember, From: "ana", Text: "ana is up"},
		{Time: at(3), Kind: team.EventMessage, From: "bob", To: "ana", Text: "look\n"},
		{Time: at(4), Kind: team.EventMessage, From: "bob", To: "ana", Text: "only here"},
		{Time: at(5), Kind: team.EventMessage, From: "bob", To: "ana", Text: "look"},
	} {
		line, err := encodeJSON(e, "", "")
		require.NoError(t, err)
		history = append(history, line+"\n")
	}
	c.Write("ciurma/shop/history.jsonl", strings.Join(history, ""))
	require.NoError(t, os.WriteFile(c.OutputFile("ana"), []byte("⠋ busy\r\n\x1b[A\x1b[Kout of memory"), 0o600))
	record := []team.Event{
		{Time: at(1), Kind: team.EventMessage, From: "bob", To: "ana", Text: "look"},
		{Time: at(2), Kind: team.EventCall, From: "ana", Text: "Bash: make", Reason: "exit code 2"},
		{Time: at(61), Kind: team.EventAnswer, From: "ana", Text: "It is \x1b[2Jbroken."},
	}
	printed := func(record []team.Event, err error) string {
		var text strings.Builder
		l := newMemberLog(c.Team, ana, &eventPrinter{out: bufio.NewWriter(&text)})
		l.read = func(context.Context) ([]team.Event, error) { return record, err }
		require.NoError(t, l.print(t.Context()))
		l.catchUp(t.Context()) // which finds nothing new
		require.NoError(t, l.out.flush())
		return text.String()
	}

	assert.Equal(t, `Sunday 2026-03-01
23:00:00 ana is up
23:01:00 bob → ana: look
23:02:00 ana calls Bash: make
         failed: exit code 2
23:04:00 bob → ana: only here
23:05:00 bob → ana: look
Monday 2026-03-02
00:01:00 ana says: It is ␛[2Jbroken.
`, printed(record, nil))

	endsWithOutput := regexp.MustCompile(`the latest output of ana:\n +out of memory\n$`)
	assert.Regexp(t, endsWithOutput, printed(nil, errors.New("it is gone")))
	ana.Phase = team.PhaseCrashed
	assert.Regexp(t, endsWithOutput, printed(record, nil))
}
