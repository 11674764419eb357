package tasks_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"ciurma/tasks"
)

// A task cannot be claimed until those that it waits for are completed. A
// team's list is the folder tasks/<team> under ~/.claude.
func Example() {
	dir, err := os.MkdirTemp("", "team")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	list := tasks.New(filepath.Join(dir, "tasks"), filepath.Join(dir, "journal"))

	schema, err := list.Create(tasks.Task{Subject: "Design the schema"})
	if err != nil {
		log.Panic(err)
	}
	api, err := list.Create(tasks.Task{Subject: "Write the API", BlockedBy: []string{schema.ID}})
	if err != nil {
		log.Panic(err)
	}

	if _, err := list.Claim(api.ID, "bob", nil); errors.Is(err, tasks.ErrRefused) {
		fmt.Println(err)
	}

	_, err = list.Update(schema.ID, func(t *tasks.Task) error {
		t.Status = tasks.Completed
		return nil
	})
	if err != nil {
		log.Panic(err)
	}
	api, err = list.Claim(api.ID, "bob", nil)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(api.Subject, "is", api.Status, "with", api.Owner)
	// Output:
	// task 2 is blocked by 1
	// Write the API is in_progress with bob
}
