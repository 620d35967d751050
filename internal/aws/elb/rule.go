package elb

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const (
	lastPriority = 50000
	// defaultPriority stands for that of a listener's default rule, as in the plugin.
	defaultPriority = 99999
)

func rule() *res.Type {
	const legacy = "An older spelling of what the typed members say."
	return &res.Type{
		Name: "aws_lb_listener_rule", Summary: "A rule by which a listener routes requests.",
		ImportID: examplePrefix + "listener-rule/app/web/50dc6c495c0c9188/f2f7dc8efc522ab2/9683b2d02a6cabee",
		Fields:   ruleFields(), Tags: tagging(), Identity: res.IdentifiedBy("arn"),
		Validate: validateRule, Import: importARN("listener-rule"),
		Plan: func(p *res.Planning) error {
			planActions(p, "action")
			return nil
		},
		Unique: res.UniqueBy("priority", func(o *res.Object) (string, error) { return ruleAt(o, o.Int("priority")) }, "listener_arn"),
		Create: createRule,
		Read:   func(o *res.Object) error { return steps(o, readRule, readTags) },
		Update: func(o *res.Object) error { return steps(o, setPriority, modifyRule) },
		Delete: func(o *res.Object) error {
			_, err := conn.ELB(o.Region).DeleteRule(o.Ctx, &elb.DeleteRuleInput{RuleArn: o.Ptr("id")})
			return res.GoneIf(err, noRule)
		},
		Permissions: []string{"CreateRule", "DescribeRules", "DescribeTags", "ModifyRule", "SetRulePriorities", "DeleteRule", "AddTags", "RemoveTags"},
		Unsent: map[string]string{
			"*.Actions.AuthenticateOidcConfig.UseExistingClientSecret": unsentSecret,
			"*.Conditions.Values":                       legacy,
			"*.Conditions.RegexValues":                  legacy,
			"*.Conditions.SourceIpConfig.IpAddressType": res.NoArgument,
		},
	}
}

func ruleFields() res.Fields {
	patterns := func() res.Fields {
		return res.Fields{"values": res.StringSet().Length(1, 128), "regex_values": res.StringSet().Length(1, 128)}
	}
	rewrite := func() *res.Field {
		return res.Block(res.Fields{"rewrite": res.Block(res.Fields{
			"regex":   res.String().Required().Length(1, 1024),
			"replace": res.String().Required().Length(0, 1024),
		})})
	}
	return res.Fields{
		"arn":          res.String().Output().As("RuleArn"),
		"listener_arn": res.ARNString().Required().Replaces(),
		"priority":     res.Int().OrComputed().Noted("By default, one more than the listener's highest."),
		"action":       actionsField(true),
		"condition": res.BlockSet(res.Fields{
			"host_header":         res.Block(patterns()).As("HostHeaderConfig"),
			"path_pattern":        res.Block(patterns()).As("PathPatternConfig"),
			"http_header":         res.Block(patterns().With(res.Fields{"http_header_name": res.String().Required().Length(1, 40)})).As("HttpHeaderConfig"),
			"http_request_method": res.Block(res.Fields{"values": res.StringSet().Required().Length(1, 40)}).As("HttpRequestMethodConfig"),
			"source_ip":           res.Block(res.Fields{"values": res.StringSet().Required()}).As("SourceIpConfig"),
			"query_string":        res.BlockSet(res.Fields{"key": res.String(), "value": res.String().Required()}).As("QueryStringConfig.Values"),
		}).Required(),
		"transform": res.BlockSet(res.Fields{
			"type":                       res.Choice[types.TransformTypeEnum]().Required(),
			"host_header_rewrite_config": rewrite(),
			"url_rewrite_config":         rewrite(),
		}).AtMost(2),
	}
}

// tested lists the blocks that a condition has.
func tested(condition res.Values) []string {
	return slices.DeleteFunc([]string{"host_header", "http_header", "http_request_method", "path_pattern", "query_string", "source_ip"},
		func(name string) bool { return !condition.Has(name) })
}

func validateRule(config res.Values) error {
	if n := config.Int("priority"); config.Known("priority") && !config.Get("priority").IsNull() && (n < 1 || n > lastPriority) && n != defaultPriority {
		return res.Invalid("priority", "priority must be between 1 and %d.", lastPriority)
	}
	for _, condition := range config.Blocks("condition") {
		if n := len(tested(condition)); n > 1 || n == 0 && condition.Value().IsWhollyKnown() {
			return res.Invalid("condition", "A condition has exactly one of host_header, http_header, http_request_method, path_pattern, "+
				"query_string and source_ip. Write one condition block for each.")
		}
	}
	return validateActions(config, "action")
}

func ruleARN(r types.Rule) *string { return r.RuleArn }

var (
	rules           = res.Batch[types.Rule]{Size: batchSize, NotFound: []string{noRule}, Fetch: fetchRules}
	allRules        = res.Batch[types.Rule]{Size: pageSize, Least: batchSize + 1, Fetch: fetchAllRules}
	rulesByPriority = res.Batch[types.Rule]{Size: pageSize, Fetch: fetchRulesByPriority}
)

func listRules(o *res.Object, in elb.DescribeRulesInput) ([]types.Rule, error) {
	return res.Pages(func(marker *string) ([]types.Rule, *string, error) {
		in.Marker = marker
		out, err := conn.ELB(o.Region).DescribeRules(o.Ctx, &in)
		if err != nil {
			return nil, nil, err
		}
		return out.Rules, out.NextMarker, nil
	})
}

func fetchRules(o *res.Object, _ string, arns []string) (map[string]types.Rule, error) {
	found, err := listRules(o, elb.DescribeRulesInput{RuleArns: arns})
	if err != nil {
		return nil, err
	}
	return complete(arns, found, ruleARN)
}

func rulesOf(o *res.Object, listener string) ([]types.Rule, error) {
	found, err := listRules(o, elb.DescribeRulesInput{ListenerArn: &listener, PageSize: aws.Int32(pageSize)})
	if conn.Is(err, noListener) {
		return nil, nil
	}
	return found, err
}

func fetchAllRules(o *res.Object, listener string, _ []string) (map[string]types.Rule, error) {
	found, err := rulesOf(o, listener)
	return res.Index(found, ruleARN), err
}

func fetchRulesByPriority(o *res.Object, listener string, _ []string) (map[string]types.Rule, error) {
	found, err := rulesOf(o, listener)
	return res.Index(found, func(r types.Rule) *string { return r.Priority }), err
}

func ruleAt(o *res.Object, priority int32) (string, error) {
	r, err := rulesByPriority.Get(o, o.Str("listener_arn"), strconv.Itoa(int(priority)))
	return aws.ToString(r.RuleArn), err
}

func readRule(o *res.Object) error {
	if !o.Has("listener_arn") { // in an import
		o.Set("listener_arn", strings.Replace(path.Dir(o.ID()), ":listener-rule/", ":listener/", 1))
	}
	r, err := listed(o, &allRules, &rules, o.Str("listener_arn"))
	if err != nil {
		return err
	}
	known := o.Get("action")
	o.Take(r)
	takeActions(o, "action", known, r.Actions)
	if aws.ToBool(r.IsDefault) {
		o.Set("priority", defaultPriority)
	}
	return nil
}

func ruleInput(o *res.Object) *elb.CreateRuleInput {
	var in elb.CreateRuleInput
	o.Fill(&in)
	finishActions(o, "action", in.Actions)
	for i, condition := range o.Blocks("condition") {
		in.Conditions[i].Field = new(strings.ReplaceAll(strings.Join(tested(condition), ""), "_", "-"))
	}
	return &in
}

func createRule(o *res.Object) error {
	in := ruleInput(o)
	create := func(ctx context.Context) (string, error) {
		out, err := conn.ELB(o.Region).CreateRule(ctx, in)
		if err != nil {
			return "", err
		}
		return arnOf(out.Rules, ruleARN)
	}
	if in.Priority != nil {
		return createRuleAt(o, *in.Priority, create)
	}
	id, err := o.CreateAmong(o.Str("listener_arn"), func() ([]string, error) { return rulesAlike(o) }, func(ctx context.Context) (arn string, err error) {
		// The listing may lag behind a new rule, and others may be adding some.
		err = o.Retry(res.Propagation, res.Codes("PriorityInUse"), func() (err error) {
			if in.Priority, err = nextPriority(o); err == nil {
				arn, err = create(ctx)
			}
			return err
		})
		return arn, err
	})
	if err == nil {
		o.SetID(id)
	}
	return err
}

// createRuleAt does not look first, which would list all rules for each: ELB refuses a priority that is taken.
func createRuleAt(o *res.Object, priority int32, create func(context.Context) (string, error)) error {
	id, err := o.CreateOrFind(func() (string, error) {
		arn, err := ruleAt(o, priority)
		if err != nil {
			return "", err
		}
		alike, err := rulesAlike(o)
		if err == nil && !slices.Contains(alike, arn) {
			err = fmt.Errorf("the priority %d is taken by %s", priority, arn)
		}
		return arn, err
	}, func(ctx context.Context) (arn string, err error) {
		err = o.Retry(res.Lag, res.Codes("PriorityInUse"), func() (err error) { // a rule that was just deleted may linger
			arn, err = create(ctx)
			return err
		})
		return arn, err
	})
	if err == nil {
		o.SetID(id)
	}
	return err
}

// rulesAlike lists the listener's rules that have the planned conditions.
func rulesAlike(o *res.Object) ([]string, error) {
	existing, err := rulesOf(o, o.Str("listener_arn"))
	condition, other := ruleFields()["condition"], o.Copy()
	var arns []string
	for _, r := range existing {
		if other.Set("condition", r.Conditions); condition.Same(o.Get("condition"), other.Get("condition")) {
			arns = append(arns, aws.ToString(r.RuleArn))
		}
	}
	return arns, err
}

func nextPriority(o *res.Object) (*int32, error) {
	existing, err := rulesOf(o, o.Str("listener_arn"))
	highest := 0
	for _, r := range existing {
		n, _ := strconv.Atoi(aws.ToString(r.Priority)) // the default rule's is a word
		highest = max(highest, n)
	}
	if err == nil && highest >= lastPriority {
		err = fmt.Errorf("the listener has a rule at the last priority, %d, so none follows it. Give this rule a priority", lastPriority)
	}
	return new(int32(highest + 1)), err
}

func setPriority(o *res.Object) error {
	if !o.Changed("priority") {
		return nil
	}
	return res.Err(conn.ELB(o.Region).SetRulePriorities(o.Ctx, &elb.SetRulePrioritiesInput{
		RulePriorities: []types.RulePriorityPair{{RuleArn: o.Ptr("id"), Priority: new(o.Int("priority"))}},
	}))
}

func modifyRule(o *res.Object) error {
	if !o.Changed("action", "condition", "transform") {
		return nil
	}
	all := ruleInput(o)
	in := elb.ModifyRuleInput{RuleArn: o.Ptr("id"), Actions: all.Actions, Conditions: all.Conditions, Transforms: all.Transforms}
	if o.Old.Has("transform") && !o.Has("transform") {
		in.ResetTransforms = new(true)
	}
	return res.Err(conn.ELB(o.Region).ModifyRule(o.Ctx, &in))
}
