package main

import (
	"go/types"

	"golang.org/x/exp/apidiff"
)

// followAliases makes apidiff compare the fields and methods of an internal
// type that is exported by an alias. It does so only for a type that its own
// package declares, and knows any other by name alone.
//
// An alias that only the new API has is left as it is: the old API may mention
// the same type by its internal name, and the two must still match.
func followAliases(before, after *apidiff.Module) {
	oldNames := map[string][]string{}
	for _, pkg := range before.Packages {
		oldNames[pkg.Path()] = pkg.Scope().Names()
	}
	for _, module := range []*apidiff.Module{before, after} {
		for _, pkg := range module.Packages {
			for _, name := range oldNames[pkg.Path()] {
				moveToAlias(pkg.Scope().Lookup(name))
			}
		}
	}
}

// moveToAlias gives an internal type the package and the name of its exported
// alias. It ignores an object that is no such alias.
func moveToAlias(object types.Object) {
	alias, ok := object.(*types.TypeName)
	if !ok || !alias.Exported() || !alias.IsAlias() {
		return
	}
	target, ok := types.Unalias(alias.Type()).(*types.Named)
	if !ok {
		return
	}
	if home := target.Obj().Pkg(); home != nil && isInternal(home.Path()) {
		*target.Obj() = *types.NewTypeName(alias.Pos(), alias.Pkg(), alias.Name(), target)
	}
}
