//go:build darwin || likemac

package platform

// Mac is true on macOS, and on Linux under the likemac tag.
const Mac = true
