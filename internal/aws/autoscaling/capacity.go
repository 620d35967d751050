package autoscaling

import (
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
