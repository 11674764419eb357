package team

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Under kqueue each entry of a watched folder costs a descriptor, so no folder
// that grows with other teams and sessions may be among them.
func TestOnMacOSATeamWatchesOnlyItsOwnFolders(t *testing.T) {
	shop := Team{Root: "/root", Name: "shop"}
	assert.Contains(t, shop.watchedFolders(true), shop.InboxDir())
	for _, folder := range shop.watchedFolders(true) {
		assert.Contains(t, folder, "/shop")
	}
	assert.Contains(t, shop.watchedFolders(false), "/root/tasks")
}
