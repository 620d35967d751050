package autoscaling

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	classic "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// awaitCapacity waits until the group has the healthy capacity that it now desires, and balanced of it
// passes the checks of all its load balancers. It never waits for instances to go, which protection may prevent.
func awaitCapacity(o *res.Object, since time.Time, balanced int32) error {
	limit, _ := time.ParseDuration(o.Str("wait_for_capacity_timeout")) // validated; "" is 0
	if limit == 0 {
		return nil
	}
	var status string
	err := o.WaitUpTo(limit, "the group's capacity", func() (bool, error) {
		lack, err := shortfall(o, balanced)
		if err != nil || lack == "" {
			status = ""
			return true, err
		}
		if lack != status {
			status = lack
			o.Say(status)
		}
		if o.Bool("ignore_failed_scaling_activities") {
			return false, nil
		}
		return false, failedActivity(o, since)
	})
	if err != nil && status != "" {
		return fmt.Errorf("%s: %w", status, err)
	}
	return err
}

// shortfall words what capacity is missing, if any is.
func shortfall(o *res.Object, balanced int32) (string, error) {
	g, err := groups.Get(o, withInstances, o.ID())
	if err != nil {
		return "", err
	}
	healthy := slices.DeleteFunc(slices.Clone(g.Instances), func(i types.Instance) bool {
		return i.LifecycleState != types.LifecycleStateInService || !strings.EqualFold(aws.ToString(i.HealthStatus), "Healthy")
	})
	if have, want := capacityOf(healthy), max(aws.ToInt32(g.DesiredCapacity), o.Int("min_size")); have < want {
		return fmt.Sprintf("the healthy capacity is %d of %d", have, want), nil
	}
	if balanced == 0 {
		return "", nil
	}
	passes, err := balancerChecks(o, g)
	healthy = slices.DeleteFunc(healthy, func(i types.Instance) bool {
		return passes[aws.ToString(i.InstanceId)] < len(g.TargetGroupARNs)+len(g.LoadBalancerNames)
	})
	if have := capacityOf(healthy); have < balanced {
		return fmt.Sprintf("the capacity that the load balancers find healthy is %d of %d", have, balanced), err
	}
	return "", err
}

func capacityOf(instances []types.Instance) (total int32) {
	for _, i := range instances {
		weight, _ := strconv.ParseInt(aws.ToString(i.WeightedCapacity), 10, 32) // most have none
		total += int32(max(weight, 1))
	}
	return total
}

// balancerChecks counts, by instance, the target groups and classic load balancers that find it healthy.
func balancerChecks(o *res.Object, g types.AutoScalingGroup) (map[string]int, error) {
	passes := map[string]int{}
	for _, arn := range g.TargetGroupARNs {
		out, err := conn.ELB(o.Region).DescribeTargetHealth(o.Ctx, &elb.DescribeTargetHealthInput{TargetGroupArn: &arn})
		if err != nil {
			return nil, err
		}
		for _, d := range out.TargetHealthDescriptions {
			if d.Target != nil && d.TargetHealth != nil && d.TargetHealth.State == "healthy" {
				passes[aws.ToString(d.Target.Id)]++
			}
		}
	}
	for _, name := range g.LoadBalancerNames {
		out, err := conn.ClassicELB(o.Region).DescribeInstanceHealth(o.Ctx, &classic.DescribeInstanceHealthInput{LoadBalancerName: &name})
		if err != nil {
			return nil, err
		}
		for _, s := range out.InstanceStates {
			if aws.ToString(s.State) == "InService" {
				passes[aws.ToString(s.InstanceId)]++
			}
		}
	}
	return passes, nil
}

// failedActivity looks at the latest page of activities, which come newest first.
func failedActivity(o *res.Object, since time.Time) error {
	out, err := conn.AutoScaling(o.Region).DescribeScalingActivities(o.Ctx, &autoscaling.DescribeScalingActivitiesInput{AutoScalingGroupName: new(o.ID())})
	if err != nil {
		return err
	}
	for _, a := range out.Activities {
		why := aws.ToString(a.StatusMessage)
		// A launch with a new instance profile fails until IAM has spread it, and is tried again.
		if a.StatusCode == types.ScalingActivityStatusCodeFailed && !aws.ToTime(a.StartTime).Before(since.Truncate(time.Second)) &&
			!strings.Contains(why, "Invalid IAM Instance Profile") {
			return fmt.Errorf("a scaling activity failed: %s To wait for another attempt, set ignore_failed_scaling_activities", why)
		}
	}
	return nil
}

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
			if failed != nil && !res.Codes("ActiveInstanceRefreshNotFound")(failed) {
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

func setWarmPool(o *res.Object) error {
	if !o.Has("warm_pool") {
		return deleteWarmPool(o)
	}
	in := autoscaling.PutWarmPoolInput{AutoScalingGroupName: new(o.ID()), MinSize: new(int32(0))}
	o.Block("warm_pool").Fill(&in)
	return res.Err(conn.AutoScaling(o.Region).PutWarmPool(o.Ctx, &in))
}

// inUse is how a delete is refused while instances are still going.
func inUse(err error) bool { return res.Codes("ResourceInUse", "ScalingActivityInProgress")(err) }

// deleteWarmPool takes one step at each look at the pool: empty it unless forced, delete it, see it gone.
func deleteWarmPool(o *res.Object) error {
	force, emptied := o.Bool("force_delete") || o.Bool("force_delete_warm_pool"), false
	return o.Wait("the warm pool to go", func() (bool, error) {
		g, err := groups.Get(o, "", o.ID())
		switch pool := g.WarmPoolConfiguration; {
		case err != nil || pool == nil:
			return true, err
		case pool.Status == types.WarmPoolStatusPendingDelete:
		case !force && !emptied:
			emptied = true
			_, err = conn.AutoScaling(o.Region).PutWarmPool(o.Ctx, &autoscaling.PutWarmPoolInput{
				AutoScalingGroupName: g.AutoScalingGroupName, MinSize: new(int32(0)), MaxGroupPreparedCapacity: new(int32(0)), PoolState: pool.PoolState,
			})
		case force || aws.ToInt32(g.WarmPoolSize) == 0:
			_, err = conn.AutoScaling(o.Region).DeleteWarmPool(o.Ctx, &autoscaling.DeleteWarmPoolInput{AutoScalingGroupName: g.AutoScalingGroupName, ForceDelete: &force})
			if inUse(err) || res.Says(err, validationError, "No warm pool found") {
				err = nil
			}
		}
		return false, err
	})
}

// drain scales the group to nothing, so that its instances end by way of their hooks and load balancers.
func drain(o *res.Object) error {
	none := new(int32(0))
	err := update(o, &autoscaling.UpdateAutoScalingGroupInput{AutoScalingGroupName: new(o.ID()), MinSize: none, MaxSize: none, DesiredCapacity: none})
	if err != nil {
		return goneWithGroup(o, o.ID(), err)
	}
	return o.Wait("the group's instances to end", func() (bool, error) {
		g, err := groups.Get(o, withInstances, o.ID())
		var protected []string
		for _, i := range g.Instances {
			if aws.ToBool(i.ProtectedFromScaleIn) && i.LifecycleState == types.LifecycleStateInService {
				protected = append(protected, aws.ToString(i.InstanceId))
			}
		}
		for ids := range slices.Chunk(protected, 50) {
			_, err := conn.AutoScaling(o.Region).SetInstanceProtection(o.Ctx, &autoscaling.SetInstanceProtectionInput{
				AutoScalingGroupName: g.AutoScalingGroupName, InstanceIds: ids, ProtectedFromScaleIn: new(false),
			})
			if err != nil && !res.Says(err, validationError, "not part of", "not in InService") { // it has just gone
				return false, err
			}
		}
		return len(g.Instances) == 0, err
	})
}

func deleteGroup(o *res.Object) error {
	g, err := groups.Get(o, withInstances, o.ID())
	if err != nil {
		return err
	}
	if aws.ToString(g.Status) == "" {
		if err := dismantle(o, g); err != nil {
			return err
		}
	}
	return o.WaitGone(func() error { return res.Err(groups.Get(o, "", o.ID())) })
}

func dismantle(o *res.Object, g types.AutoScalingGroup) error {
	force := o.Bool("force_delete")
	// AWS would refuse only the last step, with the instances already gone.
	if p := g.DeletionProtection; p == types.DeletionProtectionPreventAllDeletion || force && p == types.DeletionProtectionPreventForceDeletion {
		return fmt.Errorf("the group's deletion protection is %s, so Plumb has left it and its instances alone. Lift the protection first", p)
	}
	if g.WarmPoolConfiguration != nil {
		if err := deleteWarmPool(o); err != nil {
			return err
		}
	}
	if !force && (len(g.Instances) > 0 || aws.ToInt32(g.DesiredCapacity) > 0) {
		if err := drain(o); err != nil {
			return err
		}
	}
	return goneWithGroup(o, o.ID(), o.Retry(0, inUse, func() error {
		return res.Err(conn.AutoScaling(o.Region).DeleteAutoScalingGroup(o.Ctx, &autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: new(o.ID()), ForceDelete: &force}))
	}))
}
