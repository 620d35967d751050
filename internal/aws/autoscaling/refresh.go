package autoscaling

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// startRefresh cancels a refresh that is under way, since that one leads to the old settings.
func startRefresh(o *res.Object) error {
	if !o.Has("instance_refresh") {
		return nil
	}
	in := autoscaling.StartInstanceRefreshInput{AutoScalingGroupName: new(o.ID())}
	o.Block("instance_refresh").Fill(&in)
	if in.Preferences != nil && aws.ToBool(in.Preferences.AutoRollback) {
		in.DesiredConfiguration = &types.DesiredConfiguration{}
		o.Fill(in.DesiredConfiguration)
		tidyLaunch(in.DesiredConfiguration.LaunchTemplate, in.DesiredConfiguration.MixedInstancesPolicy)
	}
	busy := res.Codes("InstanceRefreshInProgress")
	err := o.Retry(0, busy, func() error {
		_, err := o.CreateAmong("instance refresh "+o.ID(), func() ([]string, error) { return latestRefreshes(o) }, func(ctx context.Context) (string, error) {
			out, err := conn.AutoScaling(o.Region).StartInstanceRefresh(ctx, &in)
			if err != nil {
				return "", err
			}
			return aws.ToString(out.InstanceRefreshId), nil
		})
		if busy(err) {
			failed := res.Err(conn.AutoScaling(o.Region).CancelInstanceRefresh(o.Ctx, &autoscaling.CancelInstanceRefreshInput{AutoScalingGroupName: in.AutoScalingGroupName}))
			if failed != nil && !conn.Is(failed, "ActiveInstanceRefreshNotFound") {
				return failed
			}
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("the group has its new settings, but no instance refresh has started, and the next plan will not ask for one. Start it yourself: %w", err)
	}
	return nil
}

// latestRefreshes is the first page, which has the newest.
func latestRefreshes(o *res.Object) (ids []string, _ error) {
	out, err := conn.AutoScaling(o.Region).DescribeInstanceRefreshes(o.Ctx, &autoscaling.DescribeInstanceRefreshesInput{AutoScalingGroupName: new(o.ID())})
	if err != nil {
		return nil, err
	}
	for _, r := range out.InstanceRefreshes {
		ids = append(ids, aws.ToString(r.InstanceRefreshId))
	}
	return ids, nil
}
