package elb

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const badTarget = "InvalidTarget"

func attachment() *res.Type {
	return &res.Type{
		Name: "aws_lb_target_group_attachment", Summary: "A target that is registered with a target group.",
		ImportID: examplePrefix + "targetgroup/web/73e2d6bc24d8a067,i-0123456789abcdef0,8080",
		Fields: res.Fields{
			"target_group_arn":  res.String().Required().Replaces(),
			"target_id":         res.String().Required().Replaces(),
			"port":              res.Int().Replaces(),
			"availability_zone": res.String().Replaces(),
			"quic_server_id":    res.String().Replaces(),
		},
		Identity: &res.Identity{Fields: []string{"target_group_arn", "target_id"}, Optional: []string{"port", "availability_zone", "quic_server_id"}, Join: ","},
		// There is no Unique: one target has several ids, so a plan could not tell whether it frees the one it finds.
		Import: importAttachment, Create: registerTarget, Read: readAttachment,
		Delete: func(o *res.Object) error {
			_, err := conn.ELB(o.Region).DeregisterTargets(o.Ctx, &elb.DeregisterTargetsInput{
				TargetGroupArn: o.Ptr("target_group_arn"), Targets: []types.TargetDescription{parseTarget(targetKey(o))},
			})
			return res.GoneIf(err, noGroup, badTarget)
		},
		Permissions: []string{"RegisterTargets", "DescribeTargetHealth", "DeregisterTargets"},
	}
}

// targetKey is the target's id, and then whichever of its port, zone and QUIC server id are written.
func targetKey(o *res.Object) string {
	parts := []string{o.Str("target_id"), portKey(o.Int("port")), o.Str("availability_zone"), o.Str("quic_server_id")}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "0" }), ",")
}

func parseTarget(key string) types.TargetDescription {
	parts := strings.Split(key, ",")
	target := types.TargetDescription{Id: &parts[0]}
	for _, part := range parts[1:] {
		switch port, err := strconv.ParseInt(part, 10, 32); {
		case part == "":
		case err == nil:
			target.Port = new(int32(port))
		case strings.HasPrefix(part, "0x"):
			target.QuicServerId = &part
		default:
			target.AvailabilityZone = &part
		}
	}
	return target
}

// attachmentID leaves out the QUIC server id, as the plugin's does.
func attachmentID(o *res.Object) string {
	return o.Str("target_group_arn") + "," + strings.TrimSuffix(targetKey(o), ","+o.Str("quic_server_id"))
}

func importAttachment(o *res.Object, id string) error {
	group, key, _ := strings.Cut(id, ",")
	target := parseTarget(key)
	if *target.Id == "" {
		return res.ErrImportID
	}
	o.Take(target)
	o.Set("target_group_arn", group)
	o.Set("target_id", target.Id)
	o.SetID(attachmentID(o))
	return importARN("targetgroup")(o, group)
}

var targets = res.Batch[types.TargetHealthDescription]{Size: batchSize, NotFound: []string{noGroup, badTarget}, Fetch: fetchTargets}

// A reply gives every target a port, so those with none, which use the group's, are asked about apart.
const withoutPort = " without port"

func fetchTargets(o *res.Object, group string, keys []string) (map[string]types.TargetHealthDescription, error) {
	in := elb.DescribeTargetHealthInput{TargetGroupArn: new(strings.TrimSuffix(group, withoutPort))}
	for _, key := range keys {
		in.Targets = append(in.Targets, parseTarget(key))
	}
	out, err := conn.ELB(o.Region).DescribeTargetHealth(o.Ctx, &in)
	if err != nil {
		return nil, err
	}
	found := map[string]types.TargetHealthDescription{}
	for i, asked := range in.Targets {
		at := slices.IndexFunc(out.TargetHealthDescriptions, func(d types.TargetHealthDescription) bool {
			return d.Target != nil && d.TargetHealth != nil && aws.ToString(d.Target.Id) == *asked.Id && (asked.Port == nil || aws.ToInt32(d.Target.Port) == *asked.Port)
		})
		if at < 0 {
			return nil, errPartial(keys[i])
		}
		found[keys[i]] = out.TargetHealthDescriptions[at]
	}
	return found, nil
}

func findTarget(o *res.Object) (*types.TargetDescription, error) {
	group := o.Str("target_group_arn")
	if !o.Has("port") {
		group += withoutPort
	}
	d, err := targets.Get(o, group, targetKey(o))
	if err != nil {
		return nil, err
	}
	if reason := d.TargetHealth.Reason; reason == types.TargetHealthReasonEnumNotRegistered || reason == types.TargetHealthReasonEnumDeregistrationInProgress {
		return nil, res.ErrGone
	}
	return d.Target, nil
}

func readAttachment(o *res.Object) error {
	target, err := findTarget(o)
	if err != nil {
		return err
	}
	// AWS reports a zone for most targets, of its own accord.
	if o.Has("availability_zone") && target.AvailabilityZone != nil {
		o.Set("availability_zone", target.AvailabilityZone)
	}
	if target.QuicServerId != nil {
		o.Set("quic_server_id", target.QuicServerId)
	}
	return nil
}

func registerTarget(o *res.Object) error {
	in := elb.RegisterTargetsInput{TargetGroupArn: o.Ptr("target_group_arn"), Targets: []types.TargetDescription{parseTarget(targetKey(o))}}
	return o.CreateOnce(func() (string, error) {
		_, err := findTarget(o)
		return attachmentID(o), err
	}, func(ctx context.Context) (string, error) {
		// An instance is no valid target until it runs.
		return attachmentID(o), o.Retry(res.Propagation, res.Codes(badTarget), func() error {
			return res.Err(conn.ELB(o.Region).RegisterTargets(ctx, &in))
		})
	})
}
