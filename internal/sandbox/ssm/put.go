package ssm

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/sts"
)

const (
	standardSize, advancedSize = 4096, 8192
	keptVersions               = 100
)

func checkName(c *api.Call, name string) error {
	name = strings.TrimSpace(name)
	plain := strings.ToLower(strings.TrimPrefix(name, "/"))
	switch {
	case strings.HasPrefix(plain, "aws") || strings.HasPrefix(plain, "ssm"):
		return c.Invalid(`A parameter's name cannot start with "aws" or "ssm".`)
	case strings.Contains(name, "/") && name[0] != '/' || strings.Contains(name+"/", "//"):
		return c.Invalid("A parameter in a hierarchy must have a fully qualified name, such as /a/b.")
	case strings.Count(name, "/") > 15:
		return api.Fail[types.HierarchyLevelLimitExceededException]("A hierarchy can have at most 15 levels.")
	}
	return c.Text("Name", &name, 1, 1011-len(c.ARN("ssm", "parameter/")), "_.-/")
}

func putParameter(c *api.Call, in *ssm.PutParameterInput) (*ssm.PutParameterOutput, error) {
	if err := cmp.Or(checkName(c, *in.Name), c.Text("Description", in.Description, 0, 1024, "*"),
		c.Text("KeyId", in.KeyId, 1, 256, ":/_-"), c.Text("AllowedPattern", in.AllowedPattern, 0, 1024, "*")); err != nil {
		return nil, err
	}
	p := parameters.Get(c, key(c, *in.Name))
	switch {
	case aws.ToBool(in.Overwrite) && len(in.Tags) > 0:
		return nil, c.Invalid("Tags and Overwrite cannot be used together. Use AddTagsToResource.")
	case p != nil && !aws.ToBool(in.Overwrite):
		return nil, api.Fail[types.ParameterAlreadyExists]("The parameter already exists. To overwrite it, set Overwrite to true.")
	case p == nil && in.Type == "":
		return nil, c.Invalid("A new parameter needs a type.")
	case p == nil:
		p = &parameter{Facts: types.ParameterMetadata{
			Name: new(strings.TrimSpace(*in.Name)), ARN: new(c.ARN("ssm", "parameter"+key(c, *in.Name))), DataType: new("text"),
		}}
	}
	f := &p.Facts
	f.Type, f.DataType = cmp.Or(in.Type, f.Type), cmp.Or(in.DataType, f.DataType)
	f.Description, f.AllowedPattern = cmp.Or(in.Description, f.Description), cmp.Or(in.AllowedPattern, f.AllowedPattern)
	f.Version, f.LastModifiedDate, f.LastModifiedUser = f.Version+1, &c.Now, new(sts.Caller(c))
	err := cmp.Or(p.setKey(c, in.KeyId), p.setTier(c, in.Tier, len(*in.Value)), p.checkValue(c, *in.Value), api.AddTags(c, &p.Tags, in.Tags, "TooManyTagsError"))
	p.Versions = append(p.Versions[max(0, len(p.Versions)+1-keptVersions):], types.Parameter{
		Name: f.Name, ARN: f.ARN, Type: f.Type, DataType: f.DataType, Version: f.Version, LastModifiedDate: &c.Now, Value: in.Value,
	})
	p.save(c)
	return &ssm.PutParameterOutput{Version: f.Version, Tier: f.Tier}, err
}

func (p *parameter) setKey(c *api.Call, id *string) error {
	if p.Facts.KeyId = nil; p.Facts.Type == types.ParameterTypeSecureString {
		p.Facts.KeyId = cmp.Or(id, new("alias/aws/ssm"))
	} else if id != nil {
		return c.Invalid("KeyId is only for the type SecureString.")
	}
	return nil
}

func (p *parameter) setTier(c *api.Call, tier types.ParameterTier, size int) error {
	advanced := p.Facts.Tier == types.ParameterTierAdvanced
	if advanced && tier == types.ParameterTierStandard {
		return c.Invalid("An advanced parameter cannot go back to the standard tier.")
	}
	limit := standardSize
	p.Facts.Tier = types.ParameterTierStandard
	if advanced || tier == types.ParameterTierAdvanced || tier == types.ParameterTierIntelligentTiering && size > standardSize {
		p.Facts.Tier, limit = types.ParameterTierAdvanced, advancedSize
	}
	if size < 1 || size > limit {
		return c.Invalid("The value of a parameter of the tier %s must have between 1 and %d bytes.", p.Facts.Tier, limit)
	}
	return nil
}

func (p *parameter) checkValue(c *api.Call, value string) error {
	pattern, err := regexp.Compile(aws.ToString(p.Facts.AllowedPattern))
	_, afterBraces, _ := strings.Cut(value, "{{")
	switch kind := *p.Facts.DataType; {
	case err != nil:
		return api.Fail[types.InvalidAllowedPatternException]("AllowedPattern is not a regular expression.")
	case !pattern.MatchString(value):
		// The value is quoted on purpose: a client must expect AWS to do so.
		return api.Fail[types.ParameterPatternMismatchException]("The value %s does not match the pattern %s.", value, pattern)
	case strings.Contains(afterBraces, "}}"):
		return c.Invalid("A value cannot hold {{}} or refer to another parameter.")
	case kind == "aws:ec2:image" && !strings.HasPrefix(value, "ami-"):
		return c.Invalid("A value of the data type aws:ec2:image must be the id of an image.")
	case kind == "aws:ssm:integration" && p.Facts.Type != types.ParameterTypeSecureString:
		return c.Invalid("The data type aws:ssm:integration needs the type SecureString.")
	case kind != "text" && kind != "aws:ec2:image" && kind != "aws:ssm:integration":
		return api.Unsupported("the data type %s", kind)
	}
	return nil
}
