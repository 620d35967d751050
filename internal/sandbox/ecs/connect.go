package ecs

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/discovery"
)

// checkConnect checks a Service Connect configuration, and fills in its namespace and its names.
func checkConnect(c *api.Call, cl *types.Cluster, connect *types.ServiceConnectConfiguration, d *types.TaskDefinition) error {
	if connect == nil {
		return nil
	}
	if connect.AccessLogConfiguration != nil && connect.LogConfiguration == nil {
		return invalid("The access logs of Service Connect need a logConfiguration.")
	}
	if aws.ToString(connect.Namespace) == "" {
		if cl.ServiceConnectDefaults == nil {
			return invalid("Service Connect needs a namespace, as the cluster has no default one.")
		}
		connect.Namespace = cl.ServiceConnectDefaults.Namespace
	}
	_, namespace, ok := discovery.Namespace(c, *connect.Namespace)
	if !ok {
		return errNoNamespace(*connect.Namespace)
	}
	for i := range connect.Services {
		s := &connect.Services[i]
		if err := checkPortName(d, s.PortName); err != nil {
			return err
		}
		fill(&s.DiscoveryName, *s.PortName)
		switch name := *s.DiscoveryName; {
		case !validName(name) || len(name) > 64 || strings.HasPrefix(name, "-"):
			return invalid("A discovery name must be 1 to 64 letters, digits, hyphens and underscores, and not start with a hyphen.")
		case len(s.ClientAliases) == 0:
		case len(s.ClientAliases) > 1:
			return invalid("A Service Connect service can have at most one client alias.")
		case s.ClientAliases[0].Port == nil || outside(s.ClientAliases[0].Port, 0, 65535):
			return invalid("A client alias needs a port from 0 to 65535.")
		default:
			fill(&s.ClientAliases[0].DnsName, name+"."+namespace)
		}
	}
	if name, ok := repeated(connect.Services, func(s types.ServiceConnectService) string { return *s.DiscoveryName }); ok {
		return invalid("The discovery name %s is used more than once.", name)
	}
	return nil
}

func errNoNamespace(ref string) error {
	return api.Fail[types.NamespaceNotFoundException]("The namespace %s was not found.", ref)
}

// endpointKeys are "NAMESPACE-ARN NAME" for each Cloud Map service that the spec needs.
func (s *service) endpointKeys(c *api.Call) []string {
	connect := s.Spec.ServiceConnectConfiguration
	if connect == nil {
		return nil
	}
	namespace, _, _ := discovery.Namespace(c, aws.ToString(connect.Namespace))
	return api.Map(connect.Services, func(e types.ServiceConnectService) string { return namespace + " " + aws.ToString(e.DiscoveryName) })
}

func (s *service) claimEndpoints(c *api.Call) (err error) {
	if s.Endpoints == nil {
		s.Endpoints = map[string]string{}
	}
	for _, key := range s.endpointKeys(c) {
		if namespace, name, _ := strings.Cut(key, " "); s.Endpoints[key] == "" {
			if s.Endpoints[key], err = discovery.AddService(c, namespace, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *service) connectResources(c *api.Call) []types.ServiceConnectServiceResource {
	var resources []types.ServiceConnectServiceResource
	for _, key := range s.endpointKeys(c) {
		_, name, _ := strings.Cut(key, " ")
		resources = append(resources, types.ServiceConnectServiceResource{DiscoveryName: &name, DiscoveryArn: new(s.Endpoints[key])})
	}
	return resources
}

// releaseEndpoints removes the Cloud Map services that no deployment has any longer.
func (s *service) releaseEndpoints(c *api.Call) {
	maps.DeleteFunc(s.Endpoints, func(_, arn string) bool {
		used := slices.ContainsFunc(s.Shown.Deployments, func(d types.Deployment) bool {
			return slices.ContainsFunc(d.ServiceConnectResources, func(r types.ServiceConnectServiceResource) bool { return *r.DiscoveryArn == arn })
		})
		if !used {
			discovery.RemoveService(c, arn)
		}
		return !used
	})
}
