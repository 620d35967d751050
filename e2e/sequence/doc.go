// Package sequence runs random sequences of configurations over the fake
// provider under Terraform and under Plumb, and compares every step.
//
//	PLUMB_SEQUENCES       how many sequences to run (default 12)
//	PLUMB_SEQUENCE_SEED   the first seed (default 1)
//	PLUMB_SEQUENCE_CACHE  a directory that keeps Terraform's side between runs
//	PLUMB_SEQUENCE_ENGINE a program to run in Plumb's place; with terraform, a
//	                      failure shows that a sequence's outcome is left to chance
//
// The long run is
//
//	PLUMB_SEQUENCES=2000 go test -timeout 0 -run AgainstTerraform ./e2e/sequence
//
// A sequence ends early, and says so under -v, at a difference that
// docs/compatibility.md marks and known_test.go recognises. The generator avoids
// the others: removed has a lifecycle block, and a module call that gains or
// loses count says so with moved. Unknown count and for_each have a test of their
// own, in which Terraform takes -target steps.
package sequence
