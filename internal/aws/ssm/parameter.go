package ssm

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const (
	kind        = types.ResourceTypeForTaggingParameter
	intelligent = string(types.ParameterTierIntelligentTiering)
)

func parameter() *res.Type {
	return &res.Type{
		Name: "aws_ssm_parameter", Summary: "A parameter of Parameter Store.", ImportID: "/my/parameter", Identity: res.IdentifiedBy("name"),
		Fields: res.Fields{
			"allowed_pattern": res.String().Length(0, 1024),
			"arn":             res.String().OrComputed(),
			"data_type":       res.String().OrComputed().Replaces().OneOf("text", "aws:ec2:image", "aws:ssm:integration"),
			"description":     res.String().Length(0, 1024),
			"has_value_wo":    res.Bool().Output().Manual(),
			"insecure_value":  res.String().OrComputed().Manual().Noted("A value that plans show. Not for the type SecureString."),
			"key_id":          res.String().OrComputed(),
			"name":            res.String().Required().Replaces().Length(1, 2048).Manual(),
			"overwrite":       res.Bool().Local().Noted("true lets a create take over a parameter of this name; false also makes AWS refuse updates."),
			"tier": res.Choice[types.ParameterTier]().OrComputed().ReplacesIf("from Advanced to Standard", func(old, next cty.Value) bool {
				return old.RawEquals(cty.StringVal("Advanced")) && next.RawEquals(cty.StringVal("Standard"))
			}),
			"type":             res.Choice[types.ParameterType]().Required(),
			"value":            res.String().OrComputed().Sensitive().Manual(),
			"value_wo":         res.String().Sensitive().WriteOnly().Noted("Sent only in a create, and when value_wo_version changes."),
			"value_wo_version": res.Int().Manual().Unread(),
			"version":          res.Float().Output(),
		},
		Tags: &res.Tagging{Add: addTags, Remove: func(o *res.Object, keys []string) error {
			return res.Err(conn.SSM(o.Region).RemoveTagsFromResource(o.Ctx, &ssm.RemoveTagsFromResourceInput{ResourceType: kind, ResourceId: o.Ptr("id"), TagKeys: keys}))
		}},
		Validate: validateParameter, Plan: planParameter, Create: createParameter, Read: readParameter, Update: updateParameter, Delete: deleteParameter,
		Unique: res.UniqueBy("name", func(o *res.Object) (string, error) {
			if o.Bool("overwrite") {
				return "", res.ErrGone
			}
			return findParameter(o)
		}, "overwrite"),
		Permissions: []string{
			"ssm:PutParameter", "ssm:GetParameter", "ssm:DescribeParameters", "ssm:DeleteParameter",
			"ssm:ListTagsForResource", "ssm:AddTagsToResource", "ssm:RemoveTagsFromResource",
		},
		Unsent: map[string]string{"PutParameter.Policies": "hashicorp/aws has no argument for a parameter's policies."},
	}
}

func addTags(o *res.Object, tags map[string]string) error {
	return res.Err(conn.SSM(o.Region).AddTagsToResource(o.Ctx, &ssm.AddTagsToResourceInput{ResourceType: kind, ResourceId: o.Ptr("id"), Tags: res.Pairs[types.Tag](tags)}))
}

func validateParameter(config res.Values) error {
	if config.Has("insecure_value") && config.Str("type") == secure {
		return res.Invalid("insecure_value", "Plans show insecure_value, so it cannot hold a SecureString. Use value or value_wo.")
	}
	return errors.Join(config.ExactlyOne("value", "insecure_value", "value_wo"), config.Versioned("value_wo"))
}

// putDue reports whether the parameter gets a new version.
func putDue(o *res.Object) bool {
	return o.New() || o.Changed("allowed_pattern", "description", "insecure_value", "key_id", "tier", "type", "value", "value_wo_version")
}

func planParameter(p *res.Planning) error {
	chosen := p.Config.Str("tier") == intelligent
	if chosen {
		p.Keep("tier")
	}
	if !putDue(p.Object) {
		return nil
	}
	if p.Unknown("version", "has_value_wo"); chosen {
		p.Unknown("tier")
	}
	if !p.Config.Written("key_id") && p.Changed("type") {
		p.Unknown("key_id")
	}
	// A value that is stored under another argument than the one written follows it, or goes.
	moves := p.Changed("value", "insecure_value", "value_wo_version", "type")
	for _, name := range []string{"value", "insecure_value"} {
		if moves && p.Old.Has(name) && !p.Config.Written(name) {
			p.Unknown(name)
		}
	}
	if p.Config.Known("value", "insecure_value") {
		p.Set("has_value_wo", !p.Config.Has("value") && !p.Config.Has("insecure_value"))
	}
	return nil
}

func findParameter(o *res.Object) (string, error) {
	_, err := get(o, o.Str("name"), false)
	return o.Str("name"), err
}

var facts = res.Batch[types.ParameterMetadata]{Size: 50, Fetch: func(o *res.Object, _ string, names []string) (map[string]types.ParameterMetadata, error) {
	in := ssm.DescribeParametersInput{
		MaxResults: new(int32(50)), ParameterFilters: []types.ParameterStringFilter{{Key: new("Name"), Option: new("Equals"), Values: names}},
	}
	all, err := res.Pages(func(token *string) ([]types.ParameterMetadata, *string, error) {
		in.NextToken = token
		out, err := conn.SSM(o.Region).DescribeParameters(o.Ctx, &in)
		if err != nil {
			return nil, nil, err
		}
		return out.Parameters, out.NextToken, nil
	})
	return res.Index(all, func(p types.ParameterMetadata) *string { return p.Name }), err
}}

func readParameter(o *res.Object) error {
	// A write-only value is not even decrypted.
	writeOnly := o.Bool("has_value_wo") || o.Has("value_wo_version")
	p, err := get(o, o.ID(), !writeOnly)
	if err != nil {
		return err
	}
	var described types.ParameterMetadata
	err = o.Retry(res.Propagation, res.IsGone, func() (err error) {
		described, err = facts.Get(o, "", aws.ToString(p.Name))
		return err
	})
	if res.IsGone(err) {
		return errors.New("GetParameter finds the parameter, but DescribeParameters does not list it")
	} else if err != nil {
		return err
	}
	o.Take(described)
	o.Take(p)
	if strings.TrimPrefix(o.Str("name"), "/") != strings.TrimPrefix(aws.ToString(p.Name), "/") {
		o.Set("name", p.Name)
	}
	takeValue(o, p, writeOnly)
	tags, err := conn.SSM(o.Region).ListTagsForResource(o.Ctx, &ssm.ListTagsForResourceInput{ResourceType: kind, ResourceId: p.Name})
	if err == nil {
		o.Set("tags_all", tags.TagList)
	}
	return err
}

// takeValue stores the value under the argument that holds it, and a SecureString never in plain sight.
func takeValue(o *res.Object, p *types.Parameter, writeOnly bool) {
	plain := p.Type != types.ParameterTypeSecureString
	insecure := plain && (o.Has("insecure_value") || o.Imported())
	both := o.Has("value") || o.Imported()
	if writeOnly || !insecure {
		o.Set("insecure_value", nil)
	} else {
		o.Set("insecure_value", p.Value)
	}
	if writeOnly || insecure && !both {
		o.Set("value", nil)
	} else {
		o.Set("value", p.Value)
	}
	o.Set("has_value_wo", writeOnly)
}

func request(o *res.Object, value string) *ssm.PutParameterInput {
	in := &ssm.PutParameterInput{Name: o.Ptr("name"), Value: &value}
	o.Fill(in, "allowed_pattern", "data_type", "description", "tier", "type")
	o.FillChanged(in, "allowed_pattern", "description")
	if o.Config.Fill(in, "tier"); o.Str("type") == secure {
		o.Fill(in, "key_id")
	}
	return in
}

func configured(o *res.Object) string {
	return o.Config.Str("value") + o.Config.Str("insecure_value") + o.Config.Str("value_wo") // only one is written
}

func put(ctx context.Context, o *res.Object, in *ssm.PutParameterInput) error {
	o.Set("has_value_wo", o.Config.Has("value_wo"))
	return res.Conceal(o.Retry(time.Minute, res.Codes("TooManyUpdates"), func() error { return res.Err(conn.SSM(o.Region).PutParameter(ctx, in)) }), *in.Value)
}

// rest is how long AWS asks that the name of a deleted parameter stay unused.
const rest = 30 * time.Second

// freeAt is when the parameter's name may be used again, if this run deleted one that had it.
func freeAt(o *res.Object) *atomic.Pointer[time.Time] {
	return res.Shared[atomic.Pointer[time.Time]](o, "parameter "+strings.TrimPrefix(o.Str("name"), "/"))
}

func deleteParameter(o *res.Object) error {
	_, err := conn.SSM(o.Region).DeleteParameter(o.Ctx, &ssm.DeleteParameterInput{Name: o.Ptr("name")})
	freeAt(o).Store(new(time.Now().Add(rest))) // whatever the reply: that to a repeat is "not found"
	return res.GoneIf(err, notFound)
}

func createParameter(o *res.Object) error {
	if at := freeAt(o).Load(); at != nil && time.Until(*at) > 0 {
		o.Say("waiting, since AWS asks for 30 seconds before a deleted parameter's name is used again")
		if err := o.Sleep(time.Until(*at), "the name to be free"); err != nil {
			return err
		}
	}
	in := request(o, configured(o))
	if !o.Bool("overwrite") {
		o.Fill(in, "tags_all")
		return o.CreateOnce(func() (string, error) { return findParameter(o) }, func(ctx context.Context) (string, error) {
			return o.Str("name"), put(ctx, o, in)
		})
	}
	in.Overwrite = new(true) // which AWS does not take together with tags
	if err := put(o.Ctx, o, in); err != nil {
		return err
	}
	if o.SetID(o.Str("name")); len(o.Tags()) == 0 {
		return nil
	}
	return o.Retry(res.Propagation, res.Codes("InvalidResourceId"), func() error { return addTags(o, o.Tags()) })
}

func updateParameter(o *res.Object) error {
	if !putDue(o) {
		return nil
	}
	value := configured(o)
	if o.Config.Has("value_wo") && !o.Changed("value_wo_version") {
		// The call needs a value, and the one that is written may be new at each run.
		current, err := get(o, o.ID(), true)
		if err != nil {
			return err
		}
		value = aws.ToString(current.Value)
	}
	in := request(o, value)
	in.Overwrite = new(!o.Config.Get("overwrite").RawEquals(cty.False))
	return put(o.Ctx, o, in)
}
