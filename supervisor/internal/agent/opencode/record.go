package opencode

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// recordQuery lists the parts of some conversations in order, less the bulk that is not shown.
// 'opencode export' would take one conversation at a time, and load the project's plugins.
const recordQuery = `SELECT json_remove(m.data, '$.summary.diffs') AS message,
	json_remove(p.data, '$.url', '$.state.output', '$.state.metadata.output', '$.state.attachments') AS part
FROM message m LEFT JOIN part p ON p.message_id = m.id
WHERE m.session_id IN (%s) ORDER BY m.time_created, m.id, p.id`

// A recordPart is a part as it is stored.
type recordPart struct {
	Type, Text string
	Synthetic  bool
	Time       struct{ Start int64 }

	Tool, CallID string
	State        struct {
		Status, Error string
		Input         json.RawMessage
		Metadata      struct{ Exit int }
		Time          struct{ Start int64 }
	}
}

// ReadRecord implements agent.RecordReader. OpenCode keeps it in a database, which only OpenCode is asked to open.
func (d Driver) ReadRecord(ctx context.Context, r *agent.Record, conversations []team.Conversation) error {
	program, err := d.Traits().Locate(r.Spec.Env)
	if err != nil {
		return err
	}
	spec := agent.Spec{Program: program, Env: r.Spec.Env, Scratch: "/"} // a folder that is no project
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	ids := make([]string, len(conversations))
	for i, c := range conversations {
		ids[i] = c.ID
	}
	var rows []struct{ Message, Part string }
	if err := agent.DecodeSubcommand(ctx, spec, &rows, "db", "--format", "json", fmt.Sprintf(recordQuery, sqlList(ids))); err != nil {
		return err
	}
	for _, row := range rows {
		var m message
		var p recordPart
		_ = json.Unmarshal([]byte(row.Message), &m) // what has another shape is not shown
		_ = json.Unmarshal([]byte(row.Part), &p)
		addPart(r, m, p)
	}
	return nil
}

func addPart(r *agent.Record, m message, p recordPart) {
	at := time.UnixMilli(cmp.Or(p.Time.Start, p.State.Time.Start, m.Time.Created))
	switch {
	case p.Synthetic, m.isSummary():
	case p.Type == "text" && m.Role == "user":
		r.Prompt(at, p.Text)
	case p.Type == "text":
		r.Answer(at, p.Text)
	case p.Type == "tool" && p.State.Status != "pending": // until then it has no input
		id := fmt.Sprint(m.Time.Created, " ", p.CallID) // some providers number the calls of each reply anew
		r.Call(at, r.Spec.Called(id, strings.TrimPrefix(p.Tool, teamPrefix), p.State.Input))
		if exit := p.State.Metadata.Exit; exit != 0 {
			p.State.Error = fmt.Sprintf("exit code %d", exit)
		}
		r.CallFailed(id, p.State.Error)
	}
	if m.Error != nil && !m.Error.aborted() {
		r.Failure(time.UnixMilli(m.Time.Created), m.Error.String()) // the same for each part, so it shows once
	}
}

// sqlList quotes texts for SQL's IN.
func sqlList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strings.Join(quoted, ", ")
}
