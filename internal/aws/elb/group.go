package elb

import (
	"context"
	"maps"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func group() *res.Type {
	return &res.Type{
		Name: "aws_lb_target_group", Summary: "A group of targets to which a load balancer forwards.", ImportID: examplePrefix + "targetgroup/web/73e2d6bc24d8a067",
		Fields: groupFields(), NamePrefix: "tf-", Tags: tagging(), Identity: res.IdentifiedBy("arn"),
		Validate: validateGroup, Plan: planGroup, Import: importARN("targetgroup"), Unique: res.UniqueBy("name", groupNamed),
		Create: func(o *res.Object) error { return steps(o, createGroup, setGroupAttributes) },
		// The batched calls come first: behind one call for each group, their batches would break up.
		Read:   func(o *res.Object) error { return steps(o, readGroup, readTags, readGroupAttributes) },
		Update: func(o *res.Object) error { return steps(o, setHealthCheck, setGroupAttributes) },
		Delete: deleteGroup,
		Permissions: []string{
			"CreateTargetGroup", "DescribeTargetGroups", "DescribeTargetGroupAttributes", "DescribeTags",
			"ModifyTargetGroup", "ModifyTargetGroupAttributes", "DeleteTargetGroup", "AddTags", "RemoveTags",
		},
		Unsent: map[string]string{"CreateTargetGroup.QuicCidEncryptionEnabled": res.NoArgument},
	}
}

func groupARN(g types.TargetGroup) *string { return g.TargetGroupArn }

var (
	groups      = res.Batch[types.TargetGroup]{Size: batchSize, NotFound: []string{noGroup}, Fetch: fetchGroups}
	allGroups   = res.Batch[types.TargetGroup]{Size: pageSize, Least: batchSize + 1, Fetch: fetchAllGroups}
	namedGroups = res.Batch[types.TargetGroup]{Size: pageSize, Least: 2, Fetch: fetchNamedGroups}
)

func listGroups(o *res.Object, in elb.DescribeTargetGroupsInput) ([]types.TargetGroup, error) {
	return res.Pages(func(marker *string) ([]types.TargetGroup, *string, error) {
		in.Marker = marker
		out, err := conn.ELB(o.Region).DescribeTargetGroups(o.Ctx, &in)
		if err != nil {
			return nil, nil, err
		}
		return out.TargetGroups, out.NextMarker, nil
	})
}

func fetchGroups(o *res.Object, _ string, arns []string) (map[string]types.TargetGroup, error) {
	found, err := listGroups(o, elb.DescribeTargetGroupsInput{TargetGroupArns: arns})
	if err != nil {
		return nil, err
	}
	return complete(arns, found, groupARN)
}

func fetchAllGroups(o *res.Object, _ string, _ []string) (map[string]types.TargetGroup, error) {
	found, err := listGroups(o, elb.DescribeTargetGroupsInput{})
	return res.Index(found, groupARN), err
}

func fetchNamedGroups(o *res.Object, _ string, _ []string) (map[string]types.TargetGroup, error) {
	found, err := listGroups(o, elb.DescribeTargetGroupsInput{})
	return res.Index(found, func(g types.TargetGroup) *string { return g.TargetGroupName }), err
}

func groupNamed(o *res.Object) (string, error) {
	return named(o, &namedGroups, noGroup, groupARN, func(name string) ([]types.TargetGroup, error) {
		return listGroups(o, elb.DescribeTargetGroupsInput{Names: []string{name}})
	})
}

func readGroup(o *res.Object) error {
	g, err := listed(o, &allGroups, &groups, "")
	if err != nil {
		return err
	}
	o.Take(g)
	o.Set("arn_suffix", suffix(o.ID()))
	if g.ProtocolVersion == nil {
		o.Set("protocol_version", cty.NullVal(cty.String)) // as the plugin stores it
	}
	health := o.Block("health_check")
	if health.Set("matcher", nil); g.Matcher != nil {
		health.Set("matcher", aws.ToString(g.Matcher.HttpCode))
		if g.Matcher.GrpcCode != nil {
			health.Set("matcher", g.Matcher.GrpcCode)
		}
	}
	o.Set("health_check", health)
	return nil
}

func readGroupAttributes(o *res.Object) error {
	out, err := conn.ELB(o.Region).DescribeTargetGroupAttributes(o.Ctx, &elb.DescribeTargetGroupAttributesInput{TargetGroupArn: o.Ptr("id")})
	if err != nil {
		return res.GoneIf(err, noGroup)
	}
	reported := attributeMap(out.Attributes, func(a types.TargetGroupAttribute) (_, _ *string) { return a.Key, a.Value })
	groupAttributes().take(o.Values, reported)
	if kind, ok := reported["stickiness.type"]; ok {
		o.Set("stickiness", map[string]any{
			"type": kind, "enabled": reported["stickiness.enabled"],
			"cookie_duration": reported["stickiness."+kind+".duration_seconds"], "cookie_name": reported["stickiness."+kind+".cookie_name"],
		})
	}
	return nil
}

// matcher is the codes in the member that the group's protocol version calls for.
func matcher(o *res.Object) *types.Matcher {
	switch codes := o.Block("health_check").Ptr("matcher"); {
	case codes == nil:
		return nil
	case strings.EqualFold(o.Str("protocol_version"), "GRPC"):
		return &types.Matcher{GrpcCode: codes}
	default:
		return &types.Matcher{HttpCode: codes}
	}
}

func upper(p types.ProtocolEnum) types.ProtocolEnum {
	return types.ProtocolEnum(strings.ToUpper(string(p)))
}

func createGroup(o *res.Object) error {
	in := elb.CreateTargetGroupInput{Matcher: matcher(o)}
	o.Fill(&in)
	in.Protocol, in.HealthCheckProtocol = upper(in.Protocol), upper(in.HealthCheckProtocol)
	if in.ProtocolVersion != nil {
		in.ProtocolVersion = new(strings.ToUpper(*in.ProtocolVersion))
	}
	return o.CreateOnce(func() (string, error) { return groupNamed(o) }, func(ctx context.Context) (string, error) {
		out, err := conn.ELB(o.Region).CreateTargetGroup(ctx, &in)
		if err != nil {
			return "", err
		}
		return arnOf(out.TargetGroups, groupARN)
	})
}

func setHealthCheck(o *res.Object) error {
	in := elb.ModifyTargetGroupInput{TargetGroupArn: o.Ptr("id"), Matcher: matcher(o)}
	if !o.FillChanged(&in, "health_check") {
		return nil
	}
	in.HealthCheckProtocol = upper(in.HealthCheckProtocol)
	return res.Err(conn.ELB(o.Region).ModifyTargetGroup(o.Ctx, &in))
}

// stickiness gives the keys of the block, which depend on its type.
func stickiness(o *res.Object) map[string]string {
	if !o.Has("stickiness") || !o.Changed("stickiness") {
		return map[string]string{}
	}
	s := o.Block("stickiness")
	kind := s.Str("type")
	keys := map[string]string{"stickiness.type": kind, "stickiness.enabled": strconv.FormatBool(s.Bool("enabled"))}
	if s.Has("cookie_duration") {
		keys["stickiness."+kind+".duration_seconds"] = strconv.Itoa(int(s.Int("cookie_duration")))
	}
	if kind == appCookie {
		keys["stickiness."+kind+".cookie_name"] = s.Str("cookie_name")
	}
	return keys
}

func setGroupAttributes(o *res.Object) error {
	changes := groupAttributes().changes(stickiness(o), o.Old, o.Values)
	// The plugin sends neither what is of the other kind of target, nor a false that AWS would not know.
	maps.DeleteFunc(changes, func(key, value string) bool {
		return (key == multiValueHeaders) != isLambda(o.Values) || key == connectionTermination && value == "false" && isHTTP(o.Str("protocol"))
	})
	if len(changes) == 0 {
		return nil
	}
	return afterCreate(o, noGroup, func() error {
		return res.Err(conn.ELB(o.Region).ModifyTargetGroupAttributes(o.Ctx, &elb.ModifyTargetGroupAttributesInput{
			TargetGroupArn: o.Ptr("id"), Attributes: res.Pairs[types.TargetGroupAttribute](changes),
		}))
	})
}

func deleteGroup(o *res.Object) error {
	// A listener or rule that was just changed lets go of the group a little later.
	return o.Retry(res.Propagation, res.Codes("ResourceInUse"), func() error {
		_, err := conn.ELB(o.Region).DeleteTargetGroup(o.Ctx, &elb.DeleteTargetGroupInput{TargetGroupArn: o.Ptr("id")})
		return res.GoneIf(err, noGroup)
	})
}
