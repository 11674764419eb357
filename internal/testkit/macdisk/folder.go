//go:build linux

package main

import (
	"cmp"
	"maps"
	"slices"
	"syscall"
	"unicode/utf8"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// An entry is one name in a folder.
type entry struct {
	*node
	name  string // as it was spelled when it was made
	place uint64 // orders the listing, which entries may leave while it is read
}

const maxName = 255

func fold(name string) string { return norm.NFD.String(cases.Fold().String(name)) }

// found hands the kernel a reference to n. It may remember only a folder's name:
// it would hold a file under several spellings, and forget only one at a removal.
func (n *node) found(out *fuse.EntryOut) fuse.Status {
	n.lookups++
	out.NodeId, out.Attr = n.Ino, n.Attr
	out.SetAttrTimeout(forever)
	if n.IsDir() {
		out.SetEntryTimeout(forever)
	}
	return fuse.OK
}

func (d *disk) addEntry(folder *node, name string, n *node) {
	d.serial++
	folder.entries[fold(name)] = entry{node: n, name: name, place: d.serial}
	folder.modified()
	n.Nlink++
	n.changed()
}

func (d *disk) removeEntry(folder *node, e entry) {
	delete(folder.entries, fold(e.name))
	folder.modified()
	e.Nlink--
	e.changed()
	d.freeIfUnused(e.node)
}

// create gives a name that is free to the node that get returns.
func (d *disk) create(parent uint64, name string, out *fuse.EntryOut, get func() *node) fuse.Status {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !utf8.ValidString(name) {
		return fuse.Status(syscall.EILSEQ)
	}
	folder := d.nodes[parent]
	if _, taken := folder.entries[fold(name)]; taken {
		return fuse.Status(syscall.EEXIST)
	}
	n := get()
	d.addEntry(folder, name, n)
	return n.found(out)
}

func (d *disk) Mknod(_ <-chan struct{}, in *fuse.MknodIn, name string, out *fuse.EntryOut) fuse.Status {
	return d.create(in.NodeId, name, out, func() *node { return d.newNode(in.Mode, in.Owner) })
}

func (d *disk) Mkdir(_ <-chan struct{}, in *fuse.MkdirIn, name string, out *fuse.EntryOut) fuse.Status {
	return d.create(in.NodeId, name, out, func() *node { return d.newNode(syscall.S_IFDIR|in.Mode, in.Owner) })
}

func (d *disk) Link(_ <-chan struct{}, in *fuse.LinkIn, name string, out *fuse.EntryOut) fuse.Status {
	return d.create(in.NodeId, name, out, func() *node { return d.nodes[in.Oldnodeid] })
}

func (d *disk) Symlink(_ <-chan struct{}, in *fuse.InHeader, target, name string, out *fuse.EntryOut) fuse.Status {
	return d.create(in.NodeId, name, out, func() *node {
		n := d.newNode(syscall.S_IFLNK|0o777, in.Owner)
		n.data, n.Size = []byte(target), uint64(len(target))
		return n
	})
}

func (d *disk) Lookup(_ <-chan struct{}, in *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(name) > maxName {
		return fuse.Status(syscall.ENAMETOOLONG)
	}
	e, ok := d.nodes[in.NodeId].entries[fold(name)]
	if !ok {
		return fuse.ENOENT
	}
	return e.found(out)
}

func (d *disk) Unlink(_ <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	d.mu.Lock()
	defer d.mu.Unlock()
	folder := d.nodes[in.NodeId]
	e, ok := folder.entries[fold(name)]
	switch {
	case !ok:
		return fuse.ENOENT
	case len(e.entries) > 0:
		return fuse.Status(syscall.ENOTEMPTY)
	}
	d.removeEntry(folder, e)
	return fuse.OK
}

// Rmdir is Unlink, since the kernel has checked which kind of thing it is.
func (d *disk) Rmdir(cancel <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	return d.Unlink(cancel, in, name)
}

func (d *disk) Rename(_ <-chan struct{}, in *fuse.RenameIn, oldName, newName string) fuse.Status {
	d.mu.Lock()
	defer d.mu.Unlock()
	from, to := d.nodes[in.NodeId], d.nodes[in.Newdir]
	moved, ok := from.entries[fold(oldName)]
	replaced, taken := to.entries[fold(newName)]
	switch {
	case in.Flags != 0:
		return fuse.EINVAL
	case !utf8.ValidString(newName):
		return fuse.Status(syscall.EILSEQ)
	case !ok:
		return fuse.ENOENT
	case taken && len(replaced.entries) > 0:
		return fuse.Status(syscall.ENOTEMPTY)
	case taken:
		d.removeEntry(to, replaced)
	}
	d.addEntry(to, newName, moved.node)
	d.removeEntry(from, moved)
	return fuse.OK
}

func (d *disk) ReadDir(_ <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	d.mu.Lock()
	defer d.mu.Unlock()
	byPlace := func(a, b entry) int { return cmp.Compare(a.place, b.place) }
	for _, e := range slices.SortedFunc(maps.Values(d.nodes[in.NodeId].entries), byPlace) {
		if e.place > in.Offset && !out.AddDirEntry(fuse.DirEntry{Name: e.name, Ino: e.Ino, Mode: e.Mode, Off: e.place}) {
			break
		}
	}
	return fuse.OK
}

// OpenDir does nothing, but the kernel would otherwise keep listings of its own.
func (*disk) OpenDir(<-chan struct{}, *fuse.OpenIn, *fuse.OpenOut) fuse.Status { return fuse.OK }
