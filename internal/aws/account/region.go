package account

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"plumb/internal/aws/res"
	"plumb/internal/diag"
)

func region() *res.Type {
	return &res.Type{
		Name: "aws_region", Data: true, Summary: "A region: by default, the provider's.",
		Fields: res.Fields{
			"name":        res.String().OrComputed().Conflicts("region").Deprecated("Use region."),
			"endpoint":    res.String().OrComputed().Noted("The host name of EC2 in the region."),
			"description": res.String().Output().Noted("Empty for a region that is newer than this version of Plumb."),
		},
		Read: readRegion,
	}
}

func readRegion(o *res.Object) error {
	_, host, _ := strings.Cut(o.Str("endpoint"), ".")
	byEndpoint, _, _ := strings.Cut(host, ".")
	name := cmp.Or(o.Str("name"), o.Str("region"), byEndpoint, o.DefaultRegion)
	all := descriptions()
	if all[name] == "" && name != o.DefaultRegion {
		return fmt.Errorf("no region is named %q.%s", name, diag.Suggest(name, maps.Keys(all)))
	}
	endpoint, err := ec2.NewDefaultEndpointResolverV2().ResolveEndpoint(o.Ctx, ec2.EndpointParameters{Region: &name})
	if err != nil {
		return err
	}
	if o.Has("endpoint") && o.Str("endpoint") != endpoint.URI.Host {
		return res.Invalid("endpoint", "The endpoint of %s is %s. Write that, or leave endpoint out.", name, endpoint.URI.Host)
	}
	o.SetID(name)
	o.Set("name", name)
	o.Set("region", name)
	o.Set("endpoint", endpoint.URI.Host)
	o.Set("description", all[name])
	return nil
}

// descriptions are AWS's names for its regions, which the SDK does not export.
func descriptions() map[string]string {
	return map[string]string{
		"af-south-1":      "Africa (Cape Town)",
		"ap-east-1":       "Asia Pacific (Hong Kong)",
		"ap-east-2":       "Asia Pacific (Taipei)",
		"ap-northeast-1":  "Asia Pacific (Tokyo)",
		"ap-northeast-2":  "Asia Pacific (Seoul)",
		"ap-northeast-3":  "Asia Pacific (Osaka)",
		"ap-south-1":      "Asia Pacific (Mumbai)",
		"ap-south-2":      "Asia Pacific (Hyderabad)",
		"ap-southeast-1":  "Asia Pacific (Singapore)",
		"ap-southeast-2":  "Asia Pacific (Sydney)",
		"ap-southeast-3":  "Asia Pacific (Jakarta)",
		"ap-southeast-4":  "Asia Pacific (Melbourne)",
		"ap-southeast-5":  "Asia Pacific (Malaysia)",
		"ap-southeast-6":  "Asia Pacific (New Zealand)",
		"ap-southeast-7":  "Asia Pacific (Thailand)",
		"ca-central-1":    "Canada (Central)",
		"ca-west-1":       "Canada West (Calgary)",
		"cn-north-1":      "China (Beijing)",
		"cn-northwest-1":  "China (Ningxia)",
		"eu-central-1":    "Europe (Frankfurt)",
		"eu-central-2":    "Europe (Zurich)",
		"eu-isoe-west-1":  "EU ISOE West",
		"eu-north-1":      "Europe (Stockholm)",
		"eu-south-1":      "Europe (Milan)",
		"eu-south-2":      "Europe (Spain)",
		"eu-west-1":       "Europe (Ireland)",
		"eu-west-2":       "Europe (London)",
		"eu-west-3":       "Europe (Paris)",
		"eusc-de-east-1":  "AWS European Sovereign Cloud (Germany)",
		"il-central-1":    "Israel (Tel Aviv)",
		"me-central-1":    "Middle East (UAE)",
		"me-south-1":      "Middle East (Bahrain)",
		"me-west-1":       "Middle East (Saudi Arabia)",
		"mx-central-1":    "Mexico (Central)",
		"sa-east-1":       "South America (Sao Paulo)",
		"sa-west-1":       "South America (Chile)",
		"us-east-1":       "US East (N. Virginia)",
		"us-east-2":       "US East (Ohio)",
		"us-gov-east-1":   "AWS GovCloud (US-East)",
		"us-gov-west-1":   "AWS GovCloud (US-West)",
		"us-iso-east-1":   "US ISO East",
		"us-iso-west-1":   "US ISO WEST",
		"us-isob-east-1":  "US ISOB East (Ohio)",
		"us-isob-west-1":  "US ISOB West",
		"us-isof-east-1":  "US ISOF EAST",
		"us-isof-south-1": "US ISOF SOUTH",
		"us-west-1":       "US West (N. California)",
		"us-west-2":       "US West (Oregon)",
	}
}
