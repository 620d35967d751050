// Package scope tells where an AWS object lives, so that equal names in
// different accounts or regions are not taken for one object.
package scope

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/review"
)

// Scope is an account and a region. Equal scopes are the same place for
// certain. Unequal ones may be too, since two sets of credentials can lead to
// one account. Its parts are keys, and may hold secrets: never print them.
type Scope struct {
	Account, Region string
}

// Of is the scope of o, by its own region and its provider's configuration.
func Of(w review.World, o *review.Object) Scope {
	config, v := w.ProviderConfig(o.Provider), o.After
	if v.IsNull() {
		v = o.Before
	}
	s := Scope{Account: account(config), Region: cmp.Or(review.String(v, "region"), review.String(config, "region"))}
	// A provider block that a target leaves out is not evaluated.
	if s.Account == "" || config.IsNull() && o.Provider != (addr.ProviderConfig{Provider: o.Provider.Provider}) {
		s.Account = o.Provider.String()
	}
	if s.Region == "" && (!review.Known(config, "region") || !review.Known(v, "region")) {
		s.Region = o.Addr.String()
	}
	return s
}

// Global is the scope for a service that has no regions, such as IAM.
func (s Scope) Global() Scope { return Scope{Account: s.Account} }

// Key joins the scope and further parts into a key for a review.Index.
func (s Scope) Key(parts ...string) string {
	return s.Account + "\x00" + s.Region + "\x00" + strings.Join(parts, "\x00")
}

// credentials are the provider's arguments that decide which account it reaches.
var credentials = []string{
	"access_key", "assume_role", "assume_role_with_web_identity", "endpoints", "profile",
	"shared_config_files", "shared_credentials_files",
}

// account is "" where the configuration is not known well enough to tell.
func account(config cty.Value) string {
	if id := namedAccount(config); id != "" {
		return id
	}
	key := "credentials"
	for _, name := range credentials {
		v := review.Get(config, name)
		if !review.Known(v) {
			return ""
		}
		if s := review.String(v); s != "" {
			key += " " + name + strconv.Quote(s)
		} else if len(review.Elements(v)) > 0 {
			key += " " + name + v.GoString()
		}
	}
	return key
}

// namedAccount is the account's number, if the configuration spells it out.
func namedAccount(config cty.Value) string {
	if allowed := review.Elements(config, "allowed_account_ids"); len(allowed) == 1 {
		return review.String(allowed[0])
	}
	if roles := review.Elements(config, "assume_role"); len(roles) > 0 {
		if arn := strings.Split(review.String(roles[len(roles)-1], "role_arn"), ":"); len(arn) > 5 {
			return arn[4]
		}
	}
	return ""
}
