package elb

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/res"
)

// actionsField declares the actions of a listener or a rule. They differ in whether the
// plugin has defaults for the session of an authentication, or leaves it to AWS.
func actionsField(defaults bool) *res.Field {
	return res.BlockList(res.Fields{
		"type":             res.Choice[types.ActionTypeEnum]().Required().Means(strings.ToLower),
		"order":            res.Int().OrComputed().Between(1, 50000),
		"target_group_arn": res.ARNString(),
		"forward": res.Block(res.Fields{
			"target_group": res.BlockSet(res.Fields{
				"arn":    res.ARNString().Required().As("TargetGroupArn"),
				"weight": res.Int().Default(1).Between(0, 999),
			}).Required().AtMost(5),
			"stickiness": res.Block(res.Fields{
				"enabled":  res.Bool().Default(false),
				"duration": res.Int().Required().Between(1, 604800).As("DurationSeconds"),
			}).EmptyIsAbsent().As("TargetGroupStickinessConfig"),
		}).As("ForwardConfig"),
		"redirect": res.Block(res.Fields{
			"status_code": res.Choice[types.RedirectActionStatusCodeEnum]().Required(),
			"protocol":    res.String().Default("#{protocol}").OneOf("#{protocol}", "HTTP", "HTTPS"),
			"host":        res.String().Default("#{host}").Length(1, 128),
			"port":        res.String().Default("#{port}"),
			"path":        res.String().Default("/#{path}").Length(1, 128),
			"query":       res.String().Default("#{query}").Length(0, 128),
		}).As("RedirectConfig"),
		"fixed_response": res.Block(res.Fields{
			"content_type": res.String().Required().OneOf("text/plain", "text/css", "text/html", "application/javascript", "application/json"),
			"message_body": res.String().Length(0, 1024),
			"status_code":  res.String().OrComputed().Matches(`[245]\d\d`, "a status code of the form 2XX, 4XX or 5XX"),
		}).As("FixedResponseConfig"),
		"authenticate_cognito": res.Block(sessionFields(defaults).With(res.Fields{
			"user_pool_arn":       res.ARNString().Required(),
			"user_pool_client_id": res.String().Required(),
			"user_pool_domain":    res.String().Required(),
		})).As("AuthenticateCognitoConfig"),
		"authenticate_oidc": res.Block(sessionFields(defaults).With(res.Fields{
			"authorization_endpoint": res.String().Required(),
			"client_id":              res.String().Required(),
			"client_secret":          res.String().Required().Sensitive().Unread(),
			"issuer":                 res.String().Required(),
			"token_endpoint":         res.String().Required(),
			"user_info_endpoint":     res.String().Required(),
		})).As("AuthenticateOidcConfig"),
		"jwt_validation": res.Block(res.Fields{
			"issuer":        res.String().Required().Length(1, 256),
			"jwks_endpoint": res.String().Required().Length(1, 256),
			"additional_claim": res.BlockSet(res.Fields{
				"format": res.Choice[types.JwtValidationActionAdditionalClaimFormatEnum]().Required(),
				"name":   res.String().Required(),
				"values": res.StringSet().Required(),
			}).AtMost(10),
		}).As("JwtValidationConfig"),
	}).Required()
}

func sessionFields(defaults bool) res.Fields {
	unwritten := func(f *res.Field, value any) *res.Field {
		if defaults {
			return f.Default(value)
		}
		return f.OrComputed()
	}
	return res.Fields{
		"authentication_request_extra_params": res.StringMap(),
		"on_unauthenticated_request":          res.Choice[types.AuthenticateOidcActionConditionalBehaviorEnum]().OrComputed(),
		"scope":                               unwritten(res.String(), "openid"),
		"session_cookie_name":                 unwritten(res.String(), "AWSELBAuthSessionCookie"),
		"session_timeout":                     unwritten(res.Int(), 604800),
	}
}

// unsentSecret explains a member of the actions of each call that sends them.
const unsentSecret = "The client secret is required, so it is always sent."

// blockFor is the block that configures a type of action.
func blockFor(actionType string) string {
	return strings.ReplaceAll(strings.ToLower(actionType), "-", "_")
}

func validateActions(config res.Values, name string) error {
	for _, a := range config.Blocks(name) {
		kind, groups := blockFor(a.Str("type")), a.Block("forward").Blocks("target_group")
		switch {
		case !a.Known("type") || !a.Known(kind, "target_group_arn"):
		case kind == "forward" && !a.Has(kind) && !a.Has("target_group_arn"):
			return res.Invalid(name, "An action of the type forward needs target_group_arn, or a forward block.")
		case kind != "forward" && !a.Has(kind):
			return res.Invalid(name, "An action of the type %s needs a %s block.", a.Str("type"), kind)
		case kind == "forward" && a.Has(kind) && a.Has("target_group_arn") && (len(groups) != 1 || groups[0].Str("arn") != a.Str("target_group_arn")):
			return res.Invalid(name, "target_group_arn and the forward block name different target groups. Remove one of them.")
		}
	}
	return nil
}

// onlyGroup is the target group of a forward block that says no more than target_group_arn would, or "".
func onlyGroup(action res.Values) string {
	forward := action.Block("forward")
	if groups := forward.Blocks("target_group"); len(groups) == 1 && !forward.Block("stickiness").Bool("enabled") {
		return groups[0].Str("arn")
	}
	return ""
}

func planActions(p *res.Planning, name string) {
	actions := p.Blocks(name)
	for i, a := range actions {
		old, config := p.Old.BlockAt(name, i), p.Config.BlockAt(name, i)
		if len(actions) != len(p.Old.Blocks(name)) {
			leftToAWS(a, config, "order")
		}
		typed, kind := a.Known("type"), blockFor(a.Str("type"))
		a.If(typed, kind == "forward", func(a res.Values) { planForward(a, old) })
		ignoreIf(typed, kind != "forward", a, old, "target_group_arn")
		for _, other := range res.Enum[types.ActionTypeEnum]() {
			ignoreIf(typed, blockFor(other) != kind, a, old, blockFor(other))
		}
	}
	if len(actions) > 0 {
		p.Set(name, actions)
	}
}

// planForward keeps what an import, or the plugin, stored beyond what is written, if it means the same.
func planForward(a, old res.Values) {
	const group = "target_group_arn"
	keep := func(name string) func(res.Values) { return func(v res.Values) { v.Set(name, old.Get(name)) } }
	forward, was := a.Block("forward"), old.Block("forward")
	if a.Known("forward") && !a.Has("forward") {
		a.If(a.Known(group), onlyGroup(old) == a.Str(group) && old.Has(group), keep("forward"))
		return
	}
	if forward.Known("stickiness") && !forward.Has("stickiness") && a.Has("forward") && was.Has("stickiness") && !was.Block("stickiness").Bool("enabled") {
		forward.Set("stickiness", was.Get("stickiness"))
		a.Set("forward", forward)
	}
	if groups := forward.Blocks("target_group"); !a.Has(group) && a.Known(group) && old.Has("forward") {
		a.If(a.Known("forward"), len(groups) == 1 && groups[0].Str("arn") == old.Str(group), keep(group))
	}
}

// finishActions adds to what Fill made of the field.
func finishActions(o *res.Object, name string, actions []types.Action) {
	for i, written := range o.Blocks(name) {
		a := &actions[i]
		a.Type = types.ActionTypeEnum(strings.ToLower(string(a.Type)))
		if !written.Known("order") {
			a.Order = new(int32(i + 1))
		}
		if a.RedirectConfig != nil {
			a.RedirectConfig.Query = new(written.Block("redirect").Str("query")) // "" drops the query; leaving it out would keep it
		}
		if f := a.ForwardConfig; f != nil && f.TargetGroupStickinessConfig != nil && aws.ToInt32(f.TargetGroupStickinessConfig.DurationSeconds) == 0 {
			f.TargetGroupStickinessConfig = nil
		}
	}
}

// takeActions reads actions as they were written. AWS gives them in no order, and spells a forward to one group both ways.
func takeActions(o *res.Object, name string, before cty.Value, reported []types.Action) {
	o.Set(name, before)
	earlier, known := o.Copy(), o.Blocks(name)
	place := func(a types.Action) int {
		return slices.IndexFunc(known, func(k res.Values) bool { return k.Has("order") && k.Int("order") == aws.ToInt32(a.Order) })
	}
	allKnown := !slices.ContainsFunc(reported, func(a types.Action) bool { return place(a) < 0 })
	o.Set(name, slices.SortedStableFunc(slices.Values(reported), func(a, b types.Action) int {
		if allKnown {
			return cmp.Compare(place(a), place(b))
		}
		return cmp.Compare(aws.ToInt32(a.Order), aws.ToInt32(b.Order))
	}))
	actions := o.Blocks(name)
	for i, a := range actions {
		was := earlier.BlockAt(name, i)
		switch forward := a.Block("forward"); {
		case !a.Has("forward"):
		case !was.Has("forward") && was.Has("target_group_arn") && onlyGroup(a) != "":
			a.Set("target_group_arn", onlyGroup(a))
			a.Set("forward", nil)
		case was.Has("forward"):
			if !was.Has("target_group_arn") {
				a.Set("target_group_arn", nil)
			}
			// AWS remembers the duration of stickiness that was turned off.
			if !was.Block("forward").Has("stickiness") && !forward.Block("stickiness").Bool("enabled") {
				forward.Set("stickiness", nil)
				a.Set("forward", forward)
			}
		case !forward.Block("stickiness").Has("duration"): // which nobody could write
			forward.Set("stickiness", nil)
			a.Set("forward", forward)
		}
	}
	o.Set(name, actions)
}
