// Package autoscaling declares the types of Amazon EC2 Auto Scaling.
package autoscaling

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// Types are the resource types.
func Types() []*res.Type {
	return []*res.Type{group(), attachment(), trafficSourceAttachment(), groupTag(), policy(), schedule(), hook(), launchConfiguration()}
}

// validationError is the code of nearly all that Auto Scaling refuses; only the message says more.
const validationError = "ValidationError"

// goneWithGroup puts a refusal down to a missing group only if a listing lacks it. The message
// would not do: "not found" is also said of a group's launch configuration and load balancers.
func goneWithGroup(o *res.Object, group string, err error) error {
	if !conn.Is(err, validationError) {
		return err
	}
	return unlessGone(err, func() error { return res.Err(findGroup(o, group)) })
}

// spreading retries a call that names a role or an instance profile, which IAM may not yet have told others about.
func spreading(o *res.Object, call func() error) error {
	return o.Retry(res.Propagation, func(err error) bool {
		return res.Says(err, validationError, "Invalid IAM Instance Profile", "Invalid IamInstanceProfile", "Unable to publish test message")
	}, call)
}

// createNamed makes an object whose id is its name, by a call that has no token or would overwrite.
func createNamed(o *res.Object, name string, find func() error, create func(context.Context) error) error {
	return o.CreateOnce(func() (string, error) { return name, find() }, func(ctx context.Context) (string, error) {
		return name, spreading(o, func() error { return create(ctx) })
	})
}

// unlessGone forgives a failed delete if the object is not there: a repeat after a lost reply is refused.
func unlessGone(err error, find func() error) error {
	if err != nil && res.IsGone(find()) {
		return res.ErrGone
	}
	return err
}

func groupName() *res.Field { return res.String().Required().Replaces().Length(1, 255) }

// number sends a 0 that is written.
func number() *res.Field { return res.Int().Implies(0) }

// planRemovals is for a set of blocks, told apart by key, with leaves that the schema calls computed though AWS
// never fills them in. One that is no longer written is thus a change.
func planRemovals(p *res.Planning, set, key string, leaves ...string) {
	if p.Changed(set) || !p.Config.Has(set) {
		return
	}
	blocks := p.Blocks(set)
	for _, config := range p.Config.Blocks(set) {
		for _, block := range blocks {
			for _, leaf := range leaves {
				if block.Str(key) == config.Str(key) && block.Has(leaf) && config.Get(leaf).IsNull() {
					block.Unknown(leaf)
				}
			}
		}
	}
	p.Set(set, blocks)
}

// actions are the IAM actions of operations, which spaces separate.
func actions(operations string) []string {
	var all []string
	for name := range strings.FieldsSeq(operations) {
		all = append(all, "autoscaling:"+name)
	}
	return all
}

// groupField is the argument by which other types name their group.
const groupField = "autoscaling_group_name"

// splitID takes apart an id of the named parts. The last may have the separator in it.
func splitID(id, separator string, names ...string) ([]string, error) {
	parts := strings.SplitN(id, separator, len(names))
	if len(parts) != len(names) || slices.Contains(parts, "") {
		return nil, fmt.Errorf("the id must have the form %s", strings.Join(names, separator))
	}
	return parts, nil
}
