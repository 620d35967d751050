package autoscaling

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func setWarmPool(o *res.Object) error {
	if !o.Has("warm_pool") {
		return deleteWarmPool(o)
	}
	in := autoscaling.PutWarmPoolInput{AutoScalingGroupName: new(o.ID()), MinSize: new(int32(0))}
	o.Block("warm_pool").Fill(&in)
	return res.Err(conn.AutoScaling(o.Region).PutWarmPool(o.Ctx, &in))
}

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
