//go:build linux

package main

import (
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
)

// A disk answers the kernel's requests. What it leaves out, the kernel does by
// itself: opening, locks, permissions, pipes and sockets.
type disk struct {
	fuse.RawFileSystem

	mu     sync.Mutex
	nodes  map[uint64]*node // by inode number
	serial uint64           // the last number given to a node or an entry
}

// A node is a file, a folder or any other thing that may have a name.
type node struct {
	fuse.Attr
	data    []byte           // a file's content, or a link's target
	entries map[string]entry // a folder's, by folded name
	lookups uint64           // how many references the kernel holds
}

// forever is how long the kernel may keep an answer, since every change passes through it.
const forever = 24 * time.Hour

// maxFile is as far as a file may be written, since it is kept in memory.
const maxFile = 1 << 30

func newDisk() *disk {
	d := &disk{RawFileSystem: fuse.NewDefaultRawFileSystem(), nodes: map[uint64]*node{}}
	d.newNode(syscall.S_IFDIR|0o755, fuse.Owner{Uid: uint32(os.Getuid()), Gid: uint32(os.Getgid())}).Nlink = 1
	return d
}

func (d *disk) newNode(mode uint32, owner fuse.Owner) *node {
	d.serial++
	n := &node{Attr: fuse.Attr{Ino: d.serial, Mode: mode, Owner: owner}, entries: map[string]entry{}}
	now := time.Now()
	n.SetTimes(&now, &now, &now)
	d.nodes[n.Ino] = n
	return n
}

// modified notes a change to the content.
func (n *node) modified() {
	now := time.Now()
	n.SetTimes(nil, &now, &now)
}

// changed notes a change to anything else.
func (n *node) changed() { n.SetTimes(nil, nil, new(time.Now())) }

// stored returns how much of the first size bytes is in memory. The rest is a hole.
func (n *node) stored(size uint64) uint64 { return min(size, uint64(len(n.data))) }

func (n *node) describe(out *fuse.AttrOut) fuse.Status {
	out.Attr = n.Attr
	out.SetTimeout(forever)
	return fuse.OK
}

func (d *disk) Forget(ino, lookups uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	n := d.nodes[ino]
	n.lookups -= lookups
	d.freeIfUnused(n)
}

func (d *disk) freeIfUnused(n *node) {
	if n.Nlink == 0 && n.lookups == 0 {
		delete(d.nodes, n.Ino)
	}
}

func (d *disk) GetAttr(_ <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.nodes[in.NodeId].describe(out)
}

func (d *disk) SetAttr(_ <-chan struct{}, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	d.mu.Lock()
	defer d.mu.Unlock()
	n := d.nodes[in.NodeId]
	if mode, ok := in.GetMode(); ok {
		n.Mode = n.Mode&syscall.S_IFMT | mode
	}
	if uid, ok := in.GetUID(); ok {
		n.Uid = uid
	}
	if gid, ok := in.GetGID(); ok {
		n.Gid = gid
	}
	if size, ok := in.GetSize(); ok {
		n.data, n.Size = n.data[:n.stored(size)], size
		n.modified()
	}
	if at, ok := in.GetATime(); ok {
		n.SetTimes(&at, nil, nil)
	}
	if at, ok := in.GetMTime(); ok {
		n.SetTimes(nil, &at, nil)
	}
	n.changed()
	return n.describe(out)
}

func (d *disk) Read(_ <-chan struct{}, in *fuse.ReadIn, buffer []byte) (fuse.ReadResult, fuse.Status) {
	d.mu.Lock()
	defer d.mu.Unlock()
	n := d.nodes[in.NodeId]
	buffer = buffer[:min(uint64(in.Size), n.Size-min(in.Offset, n.Size))]
	clear(buffer[copy(buffer, n.data[n.stored(in.Offset):]):])
	return fuse.ReadResultData(buffer), fuse.OK
}

func (d *disk) Write(_ <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	d.mu.Lock()
	defer d.mu.Unlock()
	n := d.nodes[in.NodeId]
	end := in.Offset + uint64(len(data))
	if end > maxFile {
		return 0, fuse.Status(syscall.EFBIG)
	}
	n.data, n.Size = append(n.data, make([]byte, end-n.stored(end))...), max(n.Size, end)
	n.modified()
	return uint32(copy(n.data[in.Offset:], data)), fuse.OK
}

func (d *disk) Readlink(_ <-chan struct{}, in *fuse.InHeader) ([]byte, fuse.Status) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.nodes[in.NodeId].data, fuse.OK
}

func (*disk) StatFs(_ <-chan struct{}, _ *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	const blocks = 1 << 20
	*out = fuse.StatfsOut{Bsize: 4096, Frsize: 4096, Blocks: blocks, Bfree: blocks, Bavail: blocks, NameLen: maxName}
	return fuse.OK
}

// Open tells the kernel that it need not ask.
func (*disk) Open(<-chan struct{}, *fuse.OpenIn, *fuse.OpenOut) fuse.Status { return fuse.ENOSYS }

// Flush tells the kernel that it need not ask.
func (*disk) Flush(<-chan struct{}, *fuse.FlushIn) fuse.Status { return fuse.ENOSYS }
