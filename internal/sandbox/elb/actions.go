package elb

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/sandbox/api"
)

const (
	maxForwardGroups = 5
	week             = 604800 // seconds
)

func badAction(format string, args ...any) error {
	return api.Fail[types.InvalidLoadBalancerActionException](format, args...)
}

// routes reports whether an action answers the request, and so is the last.
func routes(a types.Action) bool {
	return a.Type == types.ActionTypeEnumForward || a.Type == types.ActionTypeEnumRedirect || a.Type == types.ActionTypeEnumFixedResponse
}

// forwardedTo returns the target groups of settled actions.
func forwardedTo(actions []types.Action) []string {
	var ids []string
	for _, a := range actions {
		if a.ForwardConfig != nil {
			ids = append(ids, api.Map(a.ForwardConfig.TargetGroups, func(t types.TargetGroupTuple) string { return aws.ToString(t.TargetGroupArn) })...)
		}
	}
	return ids
}

// settleActions checks actions that take the place of before, and puts them in the form in which AWS returns them.
func settleActions(c *api.Call, l *listener, actions, before []types.Action) error {
	if len(actions) == 0 {
		return c.Invalid("At least one action must be specified")
	}
	for i := range actions {
		if err := cmp.Or(api.Within(c, "Order", actions[i].Order, 1, 50000), settleAction(c, &actions[i], before)); err != nil {
			return err
		}
	}
	ordered := slices.SortedFunc(slices.Values(actions), func(a, b types.Action) int { return cmp.Compare(aws.ToInt32(a.Order), aws.ToInt32(b.Order)) })
	for i, a := range ordered {
		if i > 0 && (ordered[i-1].Order == nil || *ordered[i-1].Order == *a.Order) {
			return badAction("Each of several actions needs an order of its own")
		}
		if routes(a) != (i == len(ordered)-1) {
			return badAction("The last action, and no other, must be a forward, redirect or fixed-response action")
		}
	}
	return suitListener(c, l, actions)
}

func settleAction(c *api.Call, a *types.Action, before []types.Action) error {
	forwards := a.ForwardConfig != nil || a.TargetGroupArn != nil
	switch configs := api.Count(forwards, a.RedirectConfig != nil, a.FixedResponseConfig != nil,
		a.AuthenticateOidcConfig != nil, a.AuthenticateCognitoConfig != nil, a.JwtValidationConfig != nil); {
	case configs != 1:
	case a.Type == types.ActionTypeEnumForward && forwards:
		return settleForward(c, a)
	case a.Type == types.ActionTypeEnumRedirect && a.RedirectConfig != nil:
		return settleRedirect(c, a.RedirectConfig)
	case a.Type == types.ActionTypeEnumFixedResponse && a.FixedResponseConfig != nil:
		return checkFixedResponse(c, a.FixedResponseConfig)
	case a.Type == types.ActionTypeEnumAuthenticateOidc && a.AuthenticateOidcConfig != nil:
		return settleOIDC(c, a.AuthenticateOidcConfig, before)
	case a.Type == types.ActionTypeEnumAuthenticateCognito && a.AuthenticateCognitoConfig != nil:
		return settleCognito(c, a.AuthenticateCognitoConfig)
	case a.Type == types.ActionTypeEnumJwtValidation && a.JwtValidationConfig != nil:
		return checkJWT(c, a.JwtValidationConfig)
	}
	return c.Invalid("An action of type '%s' needs the configuration of that type, and no other", a.Type)
}

// settleForward spells an action both ways, as AWS does: it always has a ForwardConfig, and with one group a TargetGroupArn.
func settleForward(c *api.Call, a *types.Action) error {
	f := cmp.Or(a.ForwardConfig, &types.ForwardActionConfig{TargetGroups: []types.TargetGroupTuple{{TargetGroupArn: a.TargetGroupArn}}})
	a.ForwardConfig = f
	ids := forwardedTo([]types.Action{*a})
	switch {
	case len(ids) == 0 || len(ids) > maxForwardGroups || len(api.Unique(ids)) < len(ids):
		return c.Invalid("A forward action needs between 1 and %d different target groups", maxForwardGroups)
	case a.TargetGroupArn != nil && !slices.Equal(ids, []string{*a.TargetGroupArn}):
		return c.Invalid("With a target group ARN, the forward configuration can only have that one target group")
	case len(ids) == 1:
		a.TargetGroupArn = &ids[0]
	}
	for i := range f.TargetGroups {
		t := &f.TargetGroups[i]
		t.Weight = cmp.Or(t.Weight, new(int32(1)))
		if err := api.Within(c, "Weight", t.Weight, 0, 999); err != nil {
			return err
		}
	}
	s := cmp.Or(f.TargetGroupStickinessConfig, &types.TargetGroupStickinessConfig{})
	f.TargetGroupStickinessConfig, s.Enabled = s, cmp.Or(s.Enabled, new(false))
	if !*s.Enabled {
		return nil
	}
	return api.Within(c, "The duration of target group stickiness", s.DurationSeconds, 1, week)
}

func settleRedirect(c *api.Call, r *types.RedirectActionConfig) error {
	r.Protocol, r.Host, r.Port = cmp.Or(r.Protocol, new("#{protocol}")), cmp.Or(r.Host, new("#{host}")), cmp.Or(r.Port, new("#{port}"))
	r.Path, r.Query = cmp.Or(r.Path, new("/#{path}")), cmp.Or(r.Query, new("#{query}"))
	switch {
	case r.StatusCode == "":
		return c.Missing("RedirectConfig.StatusCode")
	case !slices.Contains([]string{"HTTP", "HTTPS", "#{protocol}"}, *r.Protocol):
		return c.Invalid("The protocol of a redirect must be HTTP, HTTPS or #{protocol}")
	case *r.Port != "#{port}" && !between(*r.Port, "1", "65535"):
		return badAction("The port of a redirect must be #{port} or a number from 1 to 65535")
	case !strings.HasPrefix(*r.Path, "/"):
		return badAction("The path of a redirect must begin with a '/' character")
	}
	return cmp.Or(c.Text("Host", r.Host, 1, 128, "*"), c.Text("Path", r.Path, 1, 128, "*"), c.Text("Query", r.Query, 0, 128, "*"))
}

func checkFixedResponse(c *api.Call, r *types.FixedResponseActionConfig) error {
	contentTypes := []string{"text/plain", "text/css", "text/html", "application/javascript", "application/json"}
	if status := aws.ToString(r.StatusCode); !between(status, "200", "299") && !between(status, "400", "599") {
		return c.Invalid("The status code of a fixed response must be 2XX, 4XX or 5XX")
	}
	if r.ContentType != nil && !slices.Contains(contentTypes, *r.ContentType) {
		return badAction("The content type of a fixed response must be one of %s", strings.Join(contentTypes, ", "))
	}
	return c.Text("MessageBody", r.MessageBody, 0, 1024, "*")
}

func checkEndpoints(c *api.Call, urls ...*string) error {
	if slices.ContainsFunc(urls, func(url *string) bool { return !strings.HasPrefix(aws.ToString(url), "https://") }) {
		return c.Invalid("The endpoints of an identity provider must be HTTPS URLs")
	}
	return nil
}

func checkJWT(c *api.Call, j *types.JwtValidationActionConfig) error {
	if len(j.AdditionalClaims) > 10 {
		return c.Invalid("At most 10 additional claims can be validated")
	}
	for _, claim := range j.AdditionalClaims {
		unfit := func(v string) bool {
			return len(v) > 256 || claim.Format == types.JwtValidationActionAdditionalClaimFormatEnumSpaceSeparatedValues && strings.Contains(v, " ")
		}
		switch name := aws.ToString(claim.Name); {
		case slices.Contains([]string{"exp", "iss", "nbf", "iat"}, name):
			return c.Invalid("The claim '%s' is always validated, and cannot be an additional one", name)
		case len(claim.Values) > 10 || slices.ContainsFunc(claim.Values, unfit):
			return c.Invalid("The claim '%s' can have 10 values of up to 256 characters, with no spaces if spaces separate them", name)
		}
	}
	return cmp.Or(checkEndpoints(c, j.JwksEndpoint), c.Text("JwksEndpoint", j.JwksEndpoint, 1, 256, "*"), c.Text("Issuer", j.Issuer, 1, 256, "*"))
}

func checkSession(c *api.Call, timeout *int64, extra map[string]string) error {
	if len(extra) > 10 {
		return c.Invalid("An authentication request can have at most 10 extra parameters")
	}
	return api.Within(c, "SessionTimeout", timeout, 1, week)
}

const (
	defaultScope  = "openid"
	defaultCookie = "AWSELBAuthSessionCookie"
)

// settleOIDC drops the client secret, which AWS never returns.
func settleOIDC(c *api.Call, o *types.AuthenticateOidcActionConfig, before []types.Action) error {
	reuse := aws.ToBool(o.UseExistingClientSecret)
	if reuse == (aws.ToString(o.ClientSecret) != "") {
		return badAction("Specify either a client secret or UseExistingClientSecret")
	}
	if reuse && !slices.ContainsFunc(before, func(a types.Action) bool { return a.AuthenticateOidcConfig != nil }) {
		return badAction("There is no existing client secret to use")
	}
	o.ClientSecret, o.UseExistingClientSecret = nil, nil
	o.Scope, o.SessionCookieName = cmp.Or(o.Scope, new(defaultScope)), cmp.Or(o.SessionCookieName, new(defaultCookie))
	o.SessionTimeout = cmp.Or(o.SessionTimeout, new(int64(week)))
	o.OnUnauthenticatedRequest = cmp.Or(o.OnUnauthenticatedRequest, types.AuthenticateOidcActionConditionalBehaviorEnumAuthenticate)
	return cmp.Or(checkEndpoints(c, o.Issuer, o.AuthorizationEndpoint, o.TokenEndpoint, o.UserInfoEndpoint), checkSession(c, o.SessionTimeout, o.AuthenticationRequestExtraParams))
}

func settleCognito(c *api.Call, o *types.AuthenticateCognitoActionConfig) error {
	if !isARN(aws.ToString(o.UserPoolArn), "cognito-idp", "userpool/") || o.UserPoolClientId == nil || o.UserPoolDomain == nil {
		return c.Invalid("An authenticate-cognito action needs the ARN, a client ID and the domain of a user pool")
	}
	o.Scope, o.SessionCookieName = cmp.Or(o.Scope, new(defaultScope)), cmp.Or(o.SessionCookieName, new(defaultCookie))
	o.SessionTimeout = cmp.Or(o.SessionTimeout, new(int64(week)))
	o.OnUnauthenticatedRequest = cmp.Or(o.OnUnauthenticatedRequest, types.AuthenticateCognitoActionConditionalBehaviorEnumAuthenticate)
	return checkSession(c, o.SessionTimeout, o.AuthenticationRequestExtraParams)
}

// suitListener fails if a listener cannot carry out settled actions.
func suitListener(c *api.Call, l *listener, actions []types.Action) error {
	protocol := l.protocol()
	for _, a := range actions {
		switch r, f := a.RedirectConfig, a.ForwardConfig; {
		case (!routes(a) && protocol != types.ProtocolEnumHttps) || (f == nil && !isHTTP(protocol)):
			return badAction("Actions of type '%s' are not supported on %s listeners", a.Type, protocol)
		case f != nil && isHTTP(protocol) && *f.TargetGroupStickinessConfig.Enabled && f.TargetGroupStickinessConfig.DurationSeconds == nil:
			return c.Invalid("Target group stickiness needs a duration")
		case r == nil:
		case protocol == types.ProtocolEnumHttps && *r.Protocol == "HTTP":
			return badAction("HTTPS cannot be redirected to HTTP")
		case *r.Host == "#{host}" && *r.Path == "/#{path}" && (*r.Protocol == "#{protocol}" || *r.Protocol == string(protocol)) &&
			(*r.Port == "#{port}" || *r.Port == fmt.Sprint(aws.ToInt32(l.Shown.Port))):
			return badAction("The redirect configuration is not valid because it creates a loop")
		}
	}
	return cmp.Or(api.Map(forwardedTo(actions), func(id string) error { return suitGroup(c, l, id) })...)
}

func suitGroup(c *api.Call, l *listener, id string) error {
	tg, ok := TargetGroup(c, id)
	switch lb := l.balancer(c); {
	case !ok:
		return groups.check(c, id)
	case !carries(l.protocol(), tg.Protocol):
		return api.Fail[types.IncompatibleProtocolsException]("The listener and the target group '%s' have incompatible protocols", id)
	case l.protocol() == types.ProtocolEnumHttp && cmp.Or(aws.ToString(tg.ProtocolVersion), http1) != http1:
		return badAction("Listener protocol 'HTTP' is not supported with a target group with the protocol-version '%s'", *tg.ProtocolVersion)
	case tg.VpcId != nil && *tg.VpcId != *lb.VpcId:
		return misconfigured("The target group '%s' is in a different VPC than the load balancer", id)
	case tg.IpAddressType == types.TargetGroupIpAddressTypeEnumIpv6 && lb.IpAddressType == types.IpAddressTypeIpv4:
		return misconfigured("The IPv6 target group '%s' needs a dualstack load balancer", id)
	case len(tg.LoadBalancerArns) > 0 && tg.LoadBalancerArns[0] != *lb.LoadBalancerArn:
		return api.Fail[types.TargetGroupAssociationLimitException]("The target group '%s' cannot be associated with more than one load balancer", id)
	}
	return nil
}

// carries reports whether a listener can forward to a target group.
func carries(listener, group types.ProtocolEnum) bool {
	switch listener {
	case types.ProtocolEnumHttp, types.ProtocolEnumHttps:
		return servedBy(group) == application
	case types.ProtocolEnumTls:
		return group == listener || group == types.ProtocolEnumTcp
	}
	return slices.Contains(append(strings.Split(string(group), "_"), string(group)), string(listener))
}
