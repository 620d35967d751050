// Package conform holds the tests that every built-in AWS type passes. They drive the provider
// in process, against the sandbox and on a fake clock:
//
//	go test ./internal/aws/conform -run 'TestLeaves/^aws_vpc$'  # edits, removals, import, drift, coverage
//	go test ./internal/aws/conform -run 'TestFaults/^aws_vpc$'  # throttling, errors, lost replies, lag
//	go test ./internal/aws/conform -run 'TestPlans/^aws_vpc$'   # unknown values, ignore_changes, nulls, generated configuration
//	go test ./internal/aws/conform -run 'TestPlugin/^aws_vpc$'  # beside hashicorp/aws; needs the peers
//
// # Fixtures
//
// A fixture is internal/aws/SERVICE/testdata/TYPE/NAME.tf: locals, and resource and data blocks in
// dependency order. Its subject is resource "TYPE" "test". Those of a data source are in
// testdata/data.TYPE, with the subject data "TYPE" "test". The provider's region is us-east-1.
// A block that another refers to, and that the fixture lacks, comes from SERVICE/testdata/shared.tf.
//
// edit(a, b) is a in the base, and b in one case, which is named after the argument that holds it:
// health_check.path, then health_check.path#2. All edit(a, b, "label") of one label switch together, in
// a case of that name. A dynamic block with for_each = edit([], [1]) adds a block.
//
// Each optional argument and block of the subject is also removed, in a case such as -health_check.path,
// from the base or else from the first edit that sets it. Edits of region and timeouts are derived too.
// Every other leaf of a type must change in an edit of some fixture; for a leaf that can have
// only one other value, a removal will do.
//
// These locals speak to the tests. A reason that turns out not to be needed is an error.
//
//	import_id       the subject's import id, if that is not its id
//	stays           why the subject can still be read after its delete
//	cannot_remove   {leaf = why validation or AWS refuses its removal}
//	plans_nothing   {case = why it is no change}
//	not_imported    {leaf = why an import cannot find its value}
//	replaces_late   {leaf = why a plan in which it is unknown shows an update, though its value may need a new object}
//	plugin_differs  {case, "base" or "import" = why hashicorp/aws does otherwise}; a key may also be
//	                an action that only our refresh needs, or a result that we report otherwise
package conform
