package supervisor_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"ciurma/supervisor"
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
	if err != nil {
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
	fmt.Println(err)
	// Output:
	// review true <nil>
	// no such team: build ('ciurma teams' lists them)
}
