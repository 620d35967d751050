package autoscaling

import (
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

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

// inUse is how a delete is refused while instances are still going.
func inUse(err error) bool { return conn.Is(err, "ResourceInUse", "ScalingActivityInProgress") }
