// Package iam declares the types of Identity and Access Management.
//
// IAM has no call that reads several objects, short of one that needs permission to read the whole account.
package iam

import (
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// Types are the resource types and data sources.
func Types() []*res.Type {
	return []*res.Type{role(), policy(), rolePolicy(), rolePolicyAttachment(), instanceProfile(), policyDocument(), roleData()}
}

const (
	noSuchEntity = "NoSuchEntity"
	busy         = "ConcurrentModification"
	namePrefix   = "terraform-"

	nameCharacters = `[\w+=,.@-]`
	nameWords      = "letters, digits and the characters _ + = , . @ -"
)

// named are the fields name and name_prefix, for names of up to most characters.
func named(member string, most int) res.Fields {
	limit := func(n int) (pattern, words string) {
		return fmt.Sprintf("%s{1,%d}", nameCharacters, n), fmt.Sprintf("up to %d %s", n, nameWords)
	}
	return res.Fields{"name": res.Name(limit(most)).As(member), "name_prefix": res.NamePrefix(limit(most - res.SuffixLength))}
}

func pathField() *res.Field {
	return res.String().Default("/").Replaces().Length(1, 512).Matches(`/|/[!-~]+/`, `a path that begins and ends with "/"`)
}

func roleField() *res.Field {
	return res.String().As("RoleName").Matches(nameCharacters+"{1,64}", "the name of a role, not its ARN")
}

// settling is how long to doubt IAM's word that something is missing or still in use.
const settling = 20 * time.Second

// write repeats a call while IAM is busy with the same object, or has yet to see one that was just made.
func write(o *res.Object, call func() error) error {
	return o.Retry(res.Propagation, func(err error) bool {
		return conn.Is(err, busy) || res.Says(err, "MalformedPolicyDocument", "invalid principal")
	}, func() error {
		return o.Retry(settling, res.Codes(noSuchEntity), call)
	})
}

// tagging makes a type's two calls for tags, which IAM refuses too while it is busy with the object.
func tagging(add func(*res.Object, []types.Tag) error, drop func(*res.Object, []string) error) *res.Tagging {
	return &res.Tagging{
		Add: func(o *res.Object, tags map[string]string) error {
			return write(o, func() error { return add(o, res.Pairs[types.Tag](tags)) })
		},
		Remove: func(o *res.Object, keys []string) error { return write(o, func() error { return drop(o, keys) }) },
	}
}

// deleted repeats a call that takes something away while IAM has yet to see it released. It may return res.ErrGone.
func deleted(o *res.Object, call func() error) error {
	return gone(o.Retry(res.Propagation, res.Codes(busy), func() error {
		return o.Retry(settling, res.Codes("DeleteConflict"), call)
	}))
}

// remove is deleted for a part of an object, which may well be gone already.
func remove(o *res.Object, call func() error) error { return res.SkipGone(deleted(o, call)) }

// removeAll makes a call of remove for each item.
func removeAll[T any](o *res.Object, items []T, call func(T) error) error {
	for _, item := range items {
		if err := remove(o, func() error { return call(item) }); err != nil {
			return err
		}
	}
	return nil
}

// gone is res.ErrGone for IAM's answer that the object does not exist.
func gone(err error) error { return res.GoneIf(err, noSuchEntity) }
