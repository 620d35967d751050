package discovery

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	sd "github.com/aws/aws-sdk-go-v2/service/servicediscovery"
	"github.com/aws/aws-sdk-go-v2/service/servicediscovery/types"

	"plumb/internal/sandbox/api"
)

type service struct {
	Service   types.Service
	Tags      api.Tags
	Instances map[string]map[string]string // attributes by id
}

var services = api.Table[service]{Name: "servicediscovery/service", Index: func(s *service) []string {
	return []string{*s.Service.NamespaceId, *s.Service.NamespaceId + " " + strings.ToLower(*s.Service.Name)}
}}

func (s *service) save(c *api.Call) { services.Put(c, *s.Service.Id, s) }

func (s *service) done(c *api.Call, kind types.OperationType) *string {
	return done(c, kind, types.OperationTargetTypeService, *s.Service.Id)
}

func findService(c *api.Call, idOrARN string) (*service, error) {
	if s := services.Get(c, strings.TrimPrefix(idOrARN, c.ARN("servicediscovery", "service/"))); s != nil {
		return s, nil
	}
	return nil, api.Fail[types.ServiceNotFound]("No service has the id %s.", idOrARN)
}

// AddService puts a service of Service Connect in a namespace and returns its ARN. It fails if the name is taken there.
func AddService(c *api.Call, namespaceARN, name string) (string, error) {
	s, err := newService(c, &sd.CreateServiceInput{Name: &name, NamespaceId: &namespaceARN})
	if err != nil {
		return "", c.Invalid("The discovery name %s cannot be used in the namespace %s: %v", name, namespaceARN, err)
	}
	return *s.Service.Arn, nil
}

// RemoveService undoes AddService.
func RemoveService(c *api.Call, serviceARN string) {
	if s, err := findService(c, serviceARN); err == nil {
		services.Delete(c, *s.Service.Id)
	}
}

// Registry reports whether a service has this ARN, and whether it has SRV records.
func Registry(c *api.Call, arn string) (srv, ok bool) {
	s, err := findService(c, arn)
	if err != nil || *s.Service.Arn != arn {
		return false, false
	}
	return s.Service.DnsConfig != nil && recordTypes(s.Service.DnsConfig.DnsRecords) == "SRV", true
}

func recordTypes(records []types.DnsRecord) string {
	return strings.Join(slices.Sorted(slices.Values(api.Map(records, func(r types.DnsRecord) string { return string(r.Type) }))), " ")
}

func createService(c *api.Call, in *sd.CreateServiceInput) (*sd.CreateServiceOutput, error) {
	s, err := newService(c, in)
	if err != nil {
		return nil, err
	}
	return &sd.CreateServiceOutput{Service: &s.Service}, nil
}

func newService(c *api.Call, in *sd.CreateServiceInput) (*service, error) {
	dns := cmp.Or(in.DnsConfig, &types.DnsConfig{})
	ref := cmp.Or(in.NamespaceId, dns.NamespaceId) //nolint:staticcheck // AWS still takes it
	if ref == nil {
		return nil, c.Missing("NamespaceId")
	}
	n, err := find(c, *ref)
	if err != nil {
		return nil, err
	}
	id := newID("srv")
	s := &service{Instances: map[string]map[string]string{}, Service: types.Service{
		Id: &id, Arn: new(c.ARN("servicediscovery", "service/"+id)), Name: in.Name, NamespaceId: n.Namespace.Id, Description: in.Description,
		Type: types.ServiceTypeDnsHttp, DnsConfig: in.DnsConfig, HealthCheckConfig: in.HealthCheckConfig,
		CreatorRequestId: in.CreatorRequestId, CreateDate: &c.Now, ResourceOwner: &c.Account, CreatedByAccount: &c.Account,
	}}
	dns.NamespaceId, dns.RoutingPolicy = n.Namespace.Id, cmp.Or(dns.RoutingPolicy, types.RoutingPolicyMultivalue) //nolint:staticcheck // AWS still reports it
	if in.DnsConfig == nil {
		s.Service.Type = types.ServiceTypeHttp
	} else if in.Type != "" || n.Namespace.Type == types.NamespaceTypeHttp {
		return nil, c.Invalid("A service of the type HTTP, or in an HTTP namespace, cannot have DNS records.")
	}
	if in.HealthCheckCustomConfig != nil {
		s.Service.HealthCheckCustomConfig = &types.HealthCheckCustomConfig{FailureThreshold: aws.Int32(1)}
	}
	err = cmp.Or(checkServiceName(c, *in.Name), c.Text("CreatorRequestId", in.CreatorRequestId, 0, 64, "*"),
		s.check(c, n), n.checkFree(c, *in.Name), api.AddTags(c, &s.Tags, in.Tags, "TooManyTagsException"))
	if err == nil {
		s.save(c)
	}
	return s, err
}

var serviceName = sync.OnceValue(func() *regexp.Regexp {
	const label = `(\w[\w-]{0,61}\w|[a-zA-Z0-9])`
	return regexp.MustCompile(`^(` + label + `(\.` + label + `)*|\.)$`)
})

func checkServiceName(c *api.Call, name string) error {
	if len(name) > 127 || !serviceName().MatchString(name) {
		return c.Invalid("Name must have at most 127 characters, in labels of up to 63 that neither start nor end with a hyphen.")
	}
	return nil
}

// checkFree tells names apart by case only where DNS is not involved.
func (n *namespace) checkFree(c *api.Call, name string) error {
	for _, other := range services.Find(c, *n.Namespace.Id+" "+strings.ToLower(name)) {
		if s := other.Service; *s.Name == name || n.Namespace.Type != types.NamespaceTypeHttp {
			return &types.ServiceAlreadyExists{Message: new("The service already exists."), ServiceId: s.Id, ServiceArn: s.Arn, CreatorRequestId: s.CreatorRequestId}
		}
	}
	return nil
}

func (s *service) check(c *api.Call, n *namespace) error {
	errs := []error{c.Text("Description", s.Service.Description, 0, 1024, "*")}
	health := s.Service.HealthCheckConfig
	if dns := s.Service.DnsConfig; dns != nil {
		kinds := recordTypes(dns.DnsRecords)
		if !slices.Contains([]string{"A", "AAAA", "A AAAA", "SRV", "CNAME"}, kinds) {
			return c.Invalid("The DNS records must be A, AAAA, both of those, SRV or CNAME.")
		}
		if kinds == "CNAME" && (dns.RoutingPolicy != types.RoutingPolicyWeighted || health != nil) {
			return c.Invalid("A CNAME record needs the routing policy WEIGHTED, and cannot have a health check.")
		}
		for _, r := range dns.DnsRecords {
			if errs = append(errs, api.Within(c, "TTL", r.TTL, 0, math.MaxInt32)); r.TTL == nil {
				return c.Missing("DnsRecords.TTL")
			}
		}
	}
	switch {
	case health == nil:
		return cmp.Or(errs...)
	case health.Type == "":
		return c.Missing("HealthCheckConfig.Type")
	case n.Namespace.Type == types.NamespaceTypeDnsPrivate || s.Service.HealthCheckCustomConfig != nil:
		return c.Invalid("A health check cannot be used in a private namespace, or with a custom health check.")
	case health.Type == types.HealthCheckTypeTcp && health.ResourcePath != nil:
		return c.Invalid("A TCP health check cannot have a resource path.")
	}
	return cmp.Or(append(errs, api.Within(c, "FailureThreshold", health.FailureThreshold, 1, 10), c.Text("ResourcePath", health.ResourcePath, 0, 255, "*"))...)
}

func getService(c *api.Call, in *sd.GetServiceInput) (*sd.GetServiceOutput, error) {
	s, err := findService(c, *in.Id)
	if err != nil {
		return nil, err
	}
	return &sd.GetServiceOutput{Service: &s.Service}, nil
}

func listServices(c *api.Call, in *sd.ListServicesInput) (*sd.ListServicesOutput, error) {
	var keep func(*service) bool
	for _, f := range in.Filters {
		if f.Name != types.ServiceFilterNameNamespaceId || len(f.Values) != 1 || f.Condition != "" && f.Condition != types.FilterConditionEq {
			return nil, api.Unsupported("filters on services other than one NAMESPACE_ID")
		}
		keep = func(s *service) bool { return strings.HasSuffix("/"+f.Values[0], "/"+*s.Service.NamespaceId) }
	}
	page, next, err := services.Page(c, "", api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 100, Max: 100}, keep)
	return &sd.ListServicesOutput{NextToken: next, Services: api.Map(page, func(row *service) types.ServiceSummary {
		s := row.Service
		return types.ServiceSummary{
			Id: s.Id, Arn: s.Arn, Name: s.Name, Type: s.Type, Description: s.Description, CreateDate: s.CreateDate, DnsConfig: s.DnsConfig,
			HealthCheckConfig: s.HealthCheckConfig, HealthCheckCustomConfig: s.HealthCheckCustomConfig, ResourceOwner: s.ResourceOwner,
		}
	})}, err
}

func updateService(c *api.Call, in *sd.UpdateServiceInput) (*sd.UpdateServiceOutput, error) {
	s, err := findService(c, *in.Id)
	if err != nil {
		return nil, err
	}
	n, change := namespaces.Get(c, *s.Service.NamespaceId), in.Service
	switch old := s.Service.DnsConfig; {
	case n.Namespace.Type == types.NamespaceTypeHttp:
		return nil, c.Invalid("A service in an HTTP namespace cannot be updated.")
	case change.DnsConfig == nil:
		s.Service.DnsConfig = nil
	case old == nil || recordTypes(old.DnsRecords) != recordTypes(change.DnsConfig.DnsRecords):
		return nil, c.Invalid("The types of a service's DNS records cannot be changed.")
	default:
		old.DnsRecords = change.DnsConfig.DnsRecords
	}
	s.Service.Description, s.Service.HealthCheckConfig = cmp.Or(change.Description, s.Service.Description), change.HealthCheckConfig
	s.save(c)
	return &sd.UpdateServiceOutput{OperationId: s.done(c, types.OperationTypeUpdateService)}, s.check(c, n)
}

func deleteService(c *api.Call, in *sd.DeleteServiceInput) (*sd.DeleteServiceOutput, error) {
	s, err := findService(c, *in.Id)
	if err != nil {
		return nil, err
	}
	if len(s.Instances) > 0 {
		return nil, api.Fail[types.ResourceInUse]("The service has instances. Deregister them before deleting it.")
	}
	services.Delete(c, *s.Service.Id)
	return nil, nil
}

func registerInstance(c *api.Call, in *sd.RegisterInstanceInput) (*sd.RegisterInstanceOutput, error) {
	s, err := findService(c, *in.ServiceId)
	if err := cmp.Or(c.Text("InstanceId", in.InstanceId, 1, 64, "_/:.@-"), err); err != nil {
		return nil, err
	}
	if dns := s.Service.DnsConfig; dns != nil && in.Attributes["AWS_ALIAS_DNS_NAME"] == "" {
		for _, r := range dns.DnsRecords {
			needed := map[types.RecordType]string{"A": "IPV4", "AAAA": "IPV6", "CNAME": "CNAME", "SRV": "PORT"}[r.Type]
			if in.Attributes["AWS_INSTANCE_"+needed] == "" {
				return nil, c.Invalid("A record of the type %s needs the attribute AWS_INSTANCE_%s.", r.Type, needed)
			}
		}
	}
	s.Instances[*in.InstanceId] = in.Attributes
	s.save(c)
	return &sd.RegisterInstanceOutput{OperationId: s.done(c, types.OperationTypeRegisterInstance)}, nil
}

func deregisterInstance(c *api.Call, in *sd.DeregisterInstanceInput) (*sd.DeregisterInstanceOutput, error) {
	s, err := findService(c, *in.ServiceId)
	if err != nil {
		return nil, err
	}
	if _, ok := s.Instances[*in.InstanceId]; !ok {
		return nil, api.Fail[types.InstanceNotFound]("The service has no instance %s.", *in.InstanceId)
	}
	delete(s.Instances, *in.InstanceId)
	s.save(c)
	return &sd.DeregisterInstanceOutput{OperationId: s.done(c, types.OperationTypeDeregisterInstance)}, nil
}

func listInstances(c *api.Call, in *sd.ListInstancesInput) (*sd.ListInstancesOutput, error) {
	s, err := findService(c, *in.ServiceId)
	if err != nil {
		return nil, err
	}
	ids, next, err := api.PageKeys(c, slices.Collect(maps.Keys(s.Instances)),
		api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 100, Max: 100})
	return &sd.ListInstancesOutput{NextToken: next, Instances: api.Map(ids, func(id string) types.InstanceSummary {
		return types.InstanceSummary{Id: &id, Attributes: s.Instances[id]}
	})}, err
}
