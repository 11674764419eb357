package panes_test

import (
	"context"
	"fmt"
	"log"

	"ciurma/panes"
	"ciurma/panes/inline"
)

// Every backend opens, lists and closes panes in the same way. This one is given
// no terminal, so its programs run unseen.
func ExampleBackend() {
	console, err := inline.New(inline.Options{Team: "shop"})
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = console.Shut() }()

	ctx := context.Background()
	var backend panes.Backend = console
	for _, name := range []string{"team-lead", "alice", "bob"} {
		if _, err := backend.Open(ctx, panes.Spec{Name: name, Argv: []string{"/bin/cat", "-"}}); err != nil {
			log.Panic(err)
		}
	}

	teammates, err := backend.List(ctx)
	if err != nil {
		log.Panic(err)
	}
	for _, pane := range teammates {
		fmt.Println("closing", pane.Name)
		if err := backend.Close(ctx, pane); err != nil {
			log.Panic(err)
		}
	}
	// Output:
	// closing alice
	// closing bob
}
