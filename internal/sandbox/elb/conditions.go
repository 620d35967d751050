package elb

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/sandbox/api"
)

const (
	hostHeader  = "host-header"
	pathPattern = "path-pattern"
	httpHeader  = "http-header"
	queryString = "query-string"
	sourceIP    = "source-ip"

	// In a rule.
	maxConditionValues = 5
	maxWildcards       = 6
)

// settleConditions checks a rule's conditions and puts them in the form in which AWS returns them.
func settleConditions(c *api.Call, lbType types.LoadBalancerTypeEnum, conditions []types.RuleCondition) error {
	seen, total, wildcards := map[string]bool{}, 0, 0
	for i := range conditions {
		condition := &conditions[i]
		field := aws.ToString(condition.Field)
		if seen[field] && field != httpHeader && field != queryString {
			return c.Invalid("A rule can only have one '%s' condition", field)
		}
		seen[field] = true
		if byFamily := field == sourceIP && condition.SourceIpConfig != nil && condition.SourceIpConfig.IpAddressType != ""; byFamily != (lbType == network) {
			return c.Invalid("A source-ip condition with an IP address type is for network load balancers, which have no other")
		}
		values, err := settleCondition(c, condition)
		if err != nil {
			return err
		}
		if len(values) == 0 || slices.ContainsFunc(values, func(v string) bool { return v == "" || len(v) > 128 }) {
			return c.Invalid("A '%s' condition needs values of 1 to 128 characters", field)
		}
		total, wildcards = total+len(values), wildcards+wildcardsIn(condition)
	}
	if wildcards > maxWildcards {
		return c.Invalid("A rule can have at most %d wildcard characters", maxWildcards)
	}
	if total == 0 || total > maxConditionValues {
		return c.Invalid("A rule must have between 1 and %d condition values", maxConditionValues)
	}
	return nil
}

// wildcardsIn counts those of a settled condition. Regular expressions have none.
func wildcardsIn(r *types.RuleCondition) int {
	text := strings.Join(r.Values, "")
	if r.HttpHeaderConfig != nil {
		text = strings.Join(r.HttpHeaderConfig.Values, "")
	}
	if r.QueryStringConfig != nil {
		for _, pair := range r.QueryStringConfig.Values {
			text += strings.NewReplacer(`\*`, "", `\?`, "").Replace(aws.ToString(pair.Key) + aws.ToString(pair.Value))
		}
	}
	return strings.Count(text, "*") + strings.Count(text, "?")
}

func badHost(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	return dot < 0 || strings.ContainsFunc(name[dot+1:], func(r rune) bool { return !unicode.IsLetter(r) && r != '*' && r != '?' })
}

func badMethod(name string) bool {
	return len(name) > 40 || strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-_") != ""
}

// settleCondition returns the values of a condition.
func settleCondition(c *api.Call, r *types.RuleCondition) ([]string, error) {
	field, bare := aws.ToString(r.Field), len(r.Values)+len(r.RegexValues) > 0
	forms := api.Count(bare, r.HostHeaderConfig != nil, r.PathPatternConfig != nil, r.HttpHeaderConfig != nil,
		r.HttpRequestMethodConfig != nil, r.QueryStringConfig != nil, r.SourceIpConfig != nil)
	switch {
	case forms != 1:
	case field == hostHeader && (bare || r.HostHeaderConfig != nil): // these two come back in both forms
		r.HostHeaderConfig = cmp.Or(r.HostHeaderConfig, &types.HostHeaderConditionConfig{Values: r.Values, RegexValues: r.RegexValues})
		r.Values, r.RegexValues = r.HostHeaderConfig.Values, r.HostHeaderConfig.RegexValues
		if slices.ContainsFunc(r.Values, badHost) {
			return nil, c.Invalid("A host name must have a dot, and only letters after the last one")
		}
		return plainOrRegex(c, r.Values, r.RegexValues)
	case field == pathPattern && (bare || r.PathPatternConfig != nil):
		r.PathPatternConfig = cmp.Or(r.PathPatternConfig, &types.PathPatternConditionConfig{Values: r.Values, RegexValues: r.RegexValues})
		r.Values, r.RegexValues = r.PathPatternConfig.Values, r.PathPatternConfig.RegexValues
		return plainOrRegex(c, r.Values, r.RegexValues)
	case field == httpHeader && r.HttpHeaderConfig != nil:
		if strings.EqualFold(aws.ToString(r.HttpHeaderConfig.HttpHeaderName), "host") {
			return nil, c.Invalid("The Host header is tested by a %s condition", hostHeader)
		}
		values, err := plainOrRegex(c, r.HttpHeaderConfig.Values, r.HttpHeaderConfig.RegexValues)
		return values, cmp.Or(err, c.Text("HttpHeaderName", cmp.Or(r.HttpHeaderConfig.HttpHeaderName, new("")), 1, 40, "!#$%&'*+-.^_`|~"))
	case field == "http-request-method" && r.HttpRequestMethodConfig != nil:
		if slices.ContainsFunc(r.HttpRequestMethodConfig.Values, badMethod) {
			return nil, c.Invalid("A request method has up to 40 capital letters, hyphens and underscores")
		}
		return r.HttpRequestMethodConfig.Values, nil
	case field == queryString && r.QueryStringConfig != nil:
		return api.Map(r.QueryStringConfig.Values, func(pair types.QueryStringKeyValuePair) string { return aws.ToString(pair.Value) }), nil
	case field == sourceIP && r.SourceIpConfig != nil:
		return sourceValues(c, r.SourceIpConfig)
	}
	return nil, c.Invalid("A condition needs a known field and that field's configuration, and no other; the field is '%s'", field)
}

func plainOrRegex(c *api.Call, plain, regex []string) ([]string, error) {
	if len(plain) > 0 && len(regex) > 0 {
		return nil, c.Invalid("A condition cannot have both values and regex values")
	}
	return given(plain, regex), nil
}

func sourceValues(c *api.Call, source *types.SourceIpConditionConfig) ([]string, error) {
	for _, block := range source.Values {
		if _, err := netip.ParsePrefix(block); err != nil {
			return nil, c.Invalid("The source IP '%s' must be in CIDR format", block)
		}
	}
	if source.IpAddressType != "" {
		return []string{string(source.IpAddressType)}, nil
	}
	return source.Values, nil
}

func checkTransforms(c *api.Call, lbType types.LoadBalancerTypeEnum, transforms []types.RuleTransform) error {
	seen := map[types.TransformTypeEnum]bool{}
	for _, t := range transforms {
		var rewrites []types.RewriteConfig
		switch {
		case lbType != application || seen[t.Type]:
			return c.Invalid("A rule of an application load balancer can have one transform of each type")
		case t.Type == types.TransformTypeEnumHostHeaderRewrite && t.HostHeaderRewriteConfig != nil && t.UrlRewriteConfig == nil:
			rewrites = t.HostHeaderRewriteConfig.Rewrites
		case t.Type == types.TransformTypeEnumUrlRewrite && t.UrlRewriteConfig != nil && t.HostHeaderRewriteConfig == nil:
			rewrites = t.UrlRewriteConfig.Rewrites
		}
		if seen[t.Type] = true; len(rewrites) != 1 || aws.ToString(rewrites[0].Regex) == "" || rewrites[0].Replace == nil {
			return c.Invalid("A '%s' transform needs its own configuration, with one rewrite", t.Type)
		}
		if err := cmp.Or(c.Text("Regex", rewrites[0].Regex, 1, 1024, "*"), c.Text("Replace", rewrites[0].Replace, 0, 1024, "*")); err != nil {
			return err
		}
	}
	return nil
}
