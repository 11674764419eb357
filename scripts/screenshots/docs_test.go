//go:build agents

package screenshots

import (
	"path/filepath"
	"testing"

	"ciurma/internal/testkit/model"
)

func TestDocs(t *testing.T) {
	s, m := newStudio(t), model.New(t)
	s.InstallClaude(m)
	s.WriteFile(filepath.Join(s.Home, ".claude", "settings.json"), `{"spinnerTipsEnabled": false, "permissions": {"disableAutoMode": "disable"}}`)
	scriptLead(m)
	spawned := model.NewGate()
	scriptTeammates(m, spawned)

	panes := s.openInTmux(160, 48, "ciurma start --team shop --permission-mode default 'Add coupon codes to the checkout. Use a team of three.'")
	s.AwaitScreen(panes.id, "tests  idle")
	s.AwaitScreen(panes.id, "Three teammates")
	spawned.Open()
	s.shoot("team", panes, dark, "1 approval waiting", "I will check", "schema  idle", "Do you want to proceed?")

	board := s.open("board", 110, 24, "ciurma board")
	s.shoot("board", board, dark, "asks to use Bash", "Messages")
}

func scriptLead(m *model.Server) {
	task := func(subject string, after ...string) model.Step {
		return model.Team("task_create", model.Args{"subject": subject, "blocked_by": append([]string{}, after...)})
	}
	spawn := func(name, prompt string) model.Step {
		return model.Team("spawn_teammate", model.Args{"name": name, "prompt": prompt})
	}
	m.On("team-lead", "Add coupon codes",
		task("Design the coupons table"),
		task("Apply a coupon at checkout"),
		task("Test expiry and stacking"),
		task("Document the endpoint", "2"),
		task("Review the whole change", "2", "3"),
		spawn("schema", "Design the coupons table, and tell api its columns."),
		spawn("api", "Add POST /cart/coupon to the checkout."),
		spawn("tests", "Cover expiry and stacking of coupons."),
		model.Say("Three teammates are on it:\n\n- **schema** designs the coupons table\n- **api** applies a coupon at checkout\n"+
			"- **tests** covers expiry and stacking\n\nThe docs and a review follow once those are done."))
	m.On("team-lead", "Waiting for the status codes", model.Say("api will send those to tests."))
	m.On("team-lead", "Coupons have a code", model.Say("The table is designed, and api has its columns. I will check the rest as it comes in."))
}

// scriptTeammates leaves one idle, one working and one waiting for a permission.
func scriptTeammates(m *model.Server, spawned *model.Gate) {
	claim := func(id string) model.Step { return model.Team("task_claim", model.Args{"id": id}) }
	send := func(to, text string) model.Step {
		return model.Team("send_message", model.Args{"to": to, "message": text})
	}
	m.On("schema", "Design the coupons table", claim("1"), spawned,
		send("api", "The coupons table is in: code, percent_off, expires_at."),
		model.Team("task_update", model.Args{"id": "1", "status": "completed"}),
		model.Say("Coupons have a code, a percentage and an expiry."))
	m.On("api", "POST /cart/coupon", claim("2"), model.Say("Waiting for the table's columns."))
	m.On("api", "coupons table is in",
		send("tests", "An expired coupon gets 410 Gone; a second one gets 409."),
		model.NewGate(), model.Say("The endpoint is done."))
	m.On("tests", "Cover expiry", claim("3"), model.Say("Waiting for the status codes."))
	m.On("tests", "410 Gone", model.Tool("Bash", model.Args{"command": "npm test -- coupons", "description": "Run the coupon tests"}))
}
