// Apidiff fails if a module's exported API has changed incompatibly.
//
//	apidiff OLD_DIR NEW_DIR
//
// It runs the comparison of golang.org/x/exp/cmd/apidiff. That command exits 0
// whatever it finds, and takes a type that moved to an internal package for a
// different type, even if an alias keeps its name.
//
// This is a module of its own, so that ciurma does not depend on what it needs.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: apidiff OLD_DIR NEW_DIR")
	}
	changes, err := incompatibleChanges(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	if len(changes) > 0 {
		log.Fatalf("Incompatible changes to the exported API:\n  %s", strings.Join(changes, "\n  "))
	}
}

func incompatibleChanges(oldDir, newDir string) ([]string, error) {
	before, err := loadAPI(oldDir)
	if err != nil {
		return nil, err
	}
	after, err := loadAPI(newDir)
	if err != nil {
		return nil, err
	}
	followAliases(before, after)

	var messages []string
	for _, change := range apidiff.ModuleChanges(before, after).Changes {
		if !change.Compatible {
			messages = append(messages, change.Message)
		}
	}
	return messages, nil
}

// loadAPI returns the packages of the module in dir that another module can import.
func loadAPI(dir string) (*apidiff.Module, error) {
	const mode = packages.NeedName | packages.NeedFiles | packages.NeedTypes | packages.NeedModule
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: mode}, "./...")
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", dir, err)
	}
	var module apidiff.Module
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, fmt.Errorf("load %s: %w", dir, p.Errors[0])
		}
		if p.Name != "main" && len(p.GoFiles) > 0 && !isInternal(p.PkgPath) {
			module.Path = p.Module.Path
			module.Packages = append(module.Packages, p.Types)
		}
	}
	if len(module.Packages) == 0 {
		return nil, fmt.Errorf("load %s: no package there can be imported", dir)
	}
	return &module, nil
}

func isInternal(importPath string) bool {
	return slices.Contains(strings.Split(importPath, "/"), "internal")
}
