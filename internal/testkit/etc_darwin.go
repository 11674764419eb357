package testkit

import "testing"

// PrivateEtc fails the test.
func PrivateEtc(t testing.TB) {
	t.Helper()
	t.Fatal(CanMount())
}
