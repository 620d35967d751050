package ec2

import (
	"reflect"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// A misspelt path would make its filter match nothing, with no error.
func TestFiltersLeadToValues(t *testing.T) {
	checkFilters[types.AvailabilityZone](t, zoneFilters)
	checkFilters[types.TagDescription](t, tagFilters)
	checkFilters[types.Vpc](t, vpcs.filters)
	checkFilters[types.Subnet](t, subnets.filters)
	checkFilters[types.SecurityGroup](t, groups.filters)
	checkFilters[types.SecurityGroupRule](t, rules.filters)
	checkFilters[types.NetworkInterface](t, interfaces.filters)
	checkFilters[types.NetworkAcl](t, acls.filters)
	checkFilters[types.RouteTable](t, routeTables.filters)
	checkFilters[types.InternetGateway](t, gateways.filters)
	checkFilters[types.Address](t, addresses.filters)
	checkFilters[types.NatGateway](t, natGateways.filters)
	checkFilters[types.LaunchTemplate](t, templates.filters)
	checkFilters[types.Image](t, imageFilters)
}

func checkFilters[T any](t *testing.T, filters filterSet) {
	for entry := range strings.FieldsSeq(string(filters)) {
		_, path, implemented := strings.Cut(entry, "=")
		if !implemented {
			continue
		}
		at := reflect.TypeFor[T]()
		for name := range strings.SplitSeq(path, ".") {
			field, ok := at.FieldByName(name)
			if !ok {
				t.Fatalf("%s: %s has no field %s", entry, at, name)
			}
			if at = field.Type; at.Kind() == reflect.Pointer || at.Kind() == reflect.Slice {
				at = at.Elem()
			}
		}
		if at.Kind() == reflect.Struct {
			t.Errorf("%s ends at the struct %s", entry, at)
		}
	}
}
