package inbox_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"ciurma/inbox"
)

// A message waits until its reader acknowledges it. In a team, bob's inbox is
// teams/<team>/inboxes/bob.json under ~/.claude, and another program only sends.
func Example() {
	dir, err := os.MkdirTemp("", "inboxes")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	box := inbox.New(filepath.Join(dir, "bob.json"), filepath.Join(dir, "damaged"))

	if _, err := box.Send(inbox.NewMessage("ci", "The build is red.")); err != nil {
		log.Panic(err)
	}

	waiting, _, err := box.Peek()
	if err != nil {
		log.Panic(err)
	}
	for _, m := range waiting {
		fmt.Printf("%s: %s\n", m.From, m.Text)
		report, err := box.Ack([]string{m.ID}, nil)
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(report.Waiting, "left")
	}
	// Output:
	// ci: The build is red.
	// 0 left
}
