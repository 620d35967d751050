// Package testprovider is "fake", a real provider plugin for tests, whose
// cloud is a directory and whose failures are injected.
//
// [Install] lays three providers into a filesystem mirror, for Plumb and both
// peers: hashicorp/fake (protocol 5), hashicorp/fake6 (the same over protocol
// 6; give it the local name fake) and hashicorp/framework (see that package).
// [Serve] runs fake inside the test, for TF_REATTACH_PROVIDERS.
//
// # The cloud
//
// It is $FAKE_CLOUD, or else ./cloud. Several processes may share it.
//
//	objects/ID.json  an object's attributes: edit or remove it to cause drift,
//	                 or write one to import, such as {"id": "x", "name": "web"}
//	calls.log        two lines for each call, in the order in which they happened
//	faults           faults to inject, one on each line; read at every call
//
// An id is the object's name and the number of objects ever created under that
// name: web-1, then web-2. Without a name, that of fake_disk is "disk", and so
// on. A log line is "start", "end" or "fail", the operation, the type and the
// name, and then whichever of these it has:
//
//	start update fake_thing web id=web-1 provider=LABEL meta=NOTE private=planned
//
// The operations are configure, stop, upgrade, move, import, read, plan,
// plan-delete, create, update, delete, data, open, renew, close, plan-action,
// invoke and list.
//
// # Faults
//
// A fault is "KIND OPERATION[:NAME][=ARGUMENT]", where NAME may be a glob. Put
// it in the faults file, in an object's inject attribute, or in the variable
// FAKE_KIND; commas separate several. FAKE_FAIL=create:web,delete is the same as
// inject = "fail create:web, fail delete".
//
//	fail     fails with "injected OPERATION failure", and does nothing
//	partial  creates or updates, then fails and returns the object
//	warn     adds the warning "injected OPERATION warning"
//	crash    panics before doing anything
//	delay    sleeps first: delay create=200ms
//	block    waits for a file in the cloud, even after Stop: block create=go
//	wait     like block, but Stop makes it fail
//	lie      plan, create, update: answers with another value than was asked for
//	waver    plan: plans a known output that differs at every call
//	unknown  create, update: leaves output unknown
//	vanish   create, update: returns no object and no error
//
// # Types
//
// The provider takes label and a sensitive token; provider_meta takes note.
//
// Every resource type has name and size (not negative), which force replacement;
// value and inject, which change in place; and the results id and output. That
// is "ID:VALUE", and is unknown in a plan that changes value. All can be imported
// by id, and moved to any type but fake_legacy. Private data is "planned" in a
// plan, which apply insists on, and "applied" in state. Deletes are planned.
//
//	fake_thing   zone (optional and computed), tags (map), items (list), members
//	             (set), anything (any type), old (deprecated), and the blocks
//	             rule (list: port, note, computed id), grant (set: who, optional
//	             and computed level), setting (map: value) and options (single:
//	             mode, and fixed, which forces replacement)
//	fake_secret  password (sensitive), token (computed, sensitive), the block login
//	             (list: user, sensitive pin); password_wo (write-only), whose length
//	             a create or update stores in wo_length; key_wo (write-only), which
//	             forces replacement whenever it is "rotate"
//	fake_disk    schema version 1 (size was gb in 0), and an identity {id} of
//	             version 1 (disk_id in 0), by which it can be imported too
//	fake_key     password (sensitive), and an identity {id}
//	fake_legacy  behaves like the legacy SDK: lower is planned in lower case, edits
//	             of sticky are swallowed, enabled defaults to false, id always
//	             "requires replacement", and an empty rule list is read as null;
//	             route is a list of {cidr, via} that may be written as blocks
//	fake_old     deprecated
//
//	data fake_lookup      name, value, inject, the blocks filter (list) and match
//	                      (set), each with key and computed found; result is
//	                      "data:VALUE", and ids lists the objects of that name
//	ephemeral fake_lease  name, value, inject, renew_after (a duration); token is
//	                      "lease:VALUE"
//	action fake_notify    name, inject, and value, which it reports as progress
//	list fake_disk, fake_key  inject; finds every object that has the name and the
//	                      value, where given, and displays it as "NAME VALUE"; over
//	                      protocol 5, whose adapter drops the request for them, without values
//	function join(separator, parts...)  fails on an empty separator
//	function echo(anything)
package testprovider
