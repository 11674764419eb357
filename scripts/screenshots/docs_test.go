//go:build agents

package screenshots

import (
	"path/filepath"
	"strings"
	"testing"

	"ciurma/internal/testkit/model"
)

const startShop = "ciurma start --team shop --permission-mode manual --crew web 'Add coupon codes to the checkout.'"

const webCrew = `---
members:
  schema: {prompt: "Design the coupons table, and tell api its columns."}
  api: {prompt: Add POST /cart/coupon to the checkout.}
  tests: {prompt: Cover expiry and stacking of coupons.}
tasks:
  table: {subject: Design the table, owner: schema}
  apply: {subject: Apply a coupon at checkout, owner: api}
  test: {subject: Test expiry and stacking, owner: tests}
  docs: {subject: Document the endpoint, after: [apply]}
  review: {subject: Review the whole change, after: [apply, test]}
---
`

const cart = `import { coupons } from './db.js'

export async function total(cart) {
  const sum = cart.items.reduce((sum, item) => sum + item.price, 0)
  return sum + shipping(cart)
}

export function shipping(cart) {
  return cart.items.length > 0 ? 5 : 0
}
`

func TestDocsInPanes(t *testing.T) {
	s := newShop(t)
	panes := s.openInTmux(160, 48, startShop)
	s.play(panes)
	s.shoot("team", panes, dark, "2 approvals waiting", "working · Bash: npm run migrate", "blocked · Edit", "blocked · Bash", "Do you want to proceed?")

	board := s.open("board", 120, 34, "ciurma board")
	s.shoot("board", board, dark, "asks to use Bash", "Messages", "y approve")
}

func TestDocsInProcess(t *testing.T) {
	s := newShop(t)
	term := s.open("work", 100, 34, startShop+" --teammate-mode in-process")
	s.play(term)
	s.shoot("panel", term, dark, "blocked: Edit: src/cart.js", "blocked: Bash: npm test", "Bash: npm run migrate")
}

// A shop is a studio with a project, and a crew that is scripted to work on it.
type shop struct {
	*studio
	spawned, edited *model.Gate
}

func newShop(t *testing.T) shop {
	s, m := shop{newStudio(t), model.NewGate(), model.NewGate()}, model.New(t)
	s.InstallClaude(m)
	s.WriteFile(filepath.Join(s.Home, ".claude", "settings.json"),
		`{"spinnerTipsEnabled": false, "permissions": {"disableAutoMode": "disable", "allow": ["Bash(npm run migrate)"]}}`)
	s.Link("npm", s.WriteFile(filepath.Join(s.Home, "npm"), "#!/bin/sh\nexec sleep 600\n"))
	s.WriteFile(filepath.Join(s.Home, ".claude", "crews", "web.md"), webCrew)
	scriptLead(m)
	s.scriptTeammates(m, s.WriteFile("src/cart.js", cart))
	return s
}

// play lets the team go on in the order that the pictures need.
func (s shop) play(lead terminal) {
	awaitOutput := func(command, text string) {
		s.Await(command+" to say "+text, func() bool { return strings.Contains(s.Run(command).Stdout, text) })
	}
	awaitOutput("status", "Waiting for the status codes")
	s.AwaitScreen(lead.id, "Three teammates")
	s.spawned.Open()
	awaitOutput("approvals", "asks to use Edit")
	s.edited.Open()
	s.AwaitScreen(lead.id, "I will check")
	s.Await("any notice from the lead's start to fade", func() bool {
		return !strings.Contains(s.Tmux("capture-pane", "-p", "-t", lead.id), "not connected")
	})
}

func scriptLead(m *model.Server) {
	m.On("team-lead", "Add coupon codes", model.Say("Three teammates are on it. The docs and a review follow."))
	m.Always("team-lead", "Waiting for the", model.Say("The checkout and its tests wait for the table."))
	m.On("team-lead", "Coupons have a code", model.Input(42_000),
		model.Say("The table is designed, and api has its columns. I will check the rest as it comes in."))
}

// scriptTeammates leaves one at work, one asking for an edit and one for a command.
func (s shop) scriptTeammates(m *model.Server, cartFile string) {
	claim := func(id string) model.Step { return model.Team("task_claim", model.Args{"id": id}) }
	send := func(to, text string) model.Step {
		return model.Team("send_message", model.Args{"to": to, "message": text})
	}
	m.On("schema", "Design the coupons table", claim("1"), s.spawned,
		send("api", "The coupons table is in: code, percent_off, expires_at."),
		model.Team("task_update", model.Args{"id": "1", "status": "completed"}),
		send("team-lead", "Coupons have a code, a percentage and an expiry."),
		model.Input(87_000), model.Shell("npm run migrate"))
	m.On("api", "POST /cart/coupon", claim("2"), model.Say("Waiting for the table's columns."))
	m.On("api", "coupons table is in",
		send("tests", "An expired coupon gets 410 Gone; a second one gets 409."),
		model.Tool("Read", model.Args{"file_path": cartFile}),
		model.Input(124_000), model.Tool("Edit", model.Args{
			"file_path": cartFile, "old_string": "  return sum + shipping(cart)",
			"new_string": "  const coupon = await coupons.find(cart.code)\n  if (coupon?.expired) throw new Gone('This coupon has expired')\n" +
				"  return sum * (1 - (coupon?.percentOff ?? 0) / 100) + shipping(cart)",
		}))
	m.On("tests", "Cover expiry", claim("3"), model.Say("Waiting for the status codes."))
	m.On("tests", "410 Gone", s.edited, model.Input(61_000),
		model.Tool("Bash", model.Args{"command": "npm test -- coupons", "description": "Run the coupon tests"}))
}
