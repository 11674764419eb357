package supervisor_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"ciurma/inbox"
	"ciurma/supervisor"
	"ciurma/tasks"
)

// This steers the team that 'ciurma start --detach --team build' started.
func Example() {
	ctx := context.Background()
	build, err := supervisor.OpenTeam("", "build")
	if err != nil {
		log.Fatal(err)
	}
	me, err := supervisor.Caller(build)
	if err != nil {
		log.Fatal(err)
	}

	spawned, err := supervisor.Spawn(ctx, me, supervisor.SpawnRequest{Name: "checks", Agent: "worker"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(spawned)

	report, err := supervisor.Shutdown(ctx, me, supervisor.ShutdownRequest{Name: spawned.Name})
	if supervisor.IsRefused(err) {
		fmt.Println("it stays:", err)
	} else if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report)
}

// Another program's team can be opened too, but it has no supervisor to ask.
func ExampleOpenTeam() {
	root, err := os.MkdirTemp("", "teams")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(root)
	dir := filepath.Join(root, "teams", "review")
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "config.json"), []byte("{}"), 0o600)); err != nil {
		fmt.Println(err)
	}

	review, err := supervisor.OpenTeam(root, "review")
	fmt.Println(review.Name, review.Root == root, err)
	_, err = supervisor.OpenTeam(root, "build")
	fmt.Println(errors.Is(err, supervisor.ErrNoTeam))
	// Output:
	// review true <nil>
	// true
}

// A team's mail and tasks are files under its root, in Claude Code's layout.
func ExampleTeam() {
	build, err := supervisor.OpenTeam("", "build")
	if err != nil {
		log.Fatal(err)
	}
	state := filepath.Join(os.TempDir(), "my-program") // for files of this program's own

	box := inbox.New(filepath.Join(build.Root, "teams", build.Name, "inboxes", "team-lead.json"), state)
	if _, err := box.Send(inbox.NewMessage("ci", "The nightly build failed.")); err != nil {
		log.Fatal(err)
	}
	list := tasks.New(filepath.Join(build.Root, "tasks", build.Name), filepath.Join(state, "journal"))
	if _, err := list.Create(tasks.Task{Subject: "Mend the nightly build", Status: tasks.Pending}); err != nil {
		log.Fatal(err)
	}
}
