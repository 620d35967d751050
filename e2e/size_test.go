package e2e

import (
	"os"
	"regexp"
	"testing"
)

// One client in an interface links its whole service, and every run pays for that in memory.
func TestUnusedAWSOperationsAreNotLinked(t *testing.T) {
	binary, err := os.ReadFile(built.plumb)
	if err != nil {
		t.Fatal(err)
	}
	linked := map[string]bool{}
	for _, name := range regexp.MustCompile(`/service/\w+\.\(\*Client\)\.\w+`).FindAll(binary, -1) {
		linked[string(name)] = true
	}
	for service, operation := range map[string]struct{ used, unused string }{
		"ec2":              {"CreateVpc", "CreateIpam"},
		"ecs":              {"CreateService", "ExecuteCommand"},
		"iam":              {"CreateRole", "EnableMFADevice"},
		"ssm":              {"PutParameter", "StartSession"},
		"servicediscovery": {"CreateService", "DiscoverInstances"},
	} {
		if client := "/service/" + service + ".(*Client)."; !linked[client+operation.used] || linked[client+operation.unused] {
			t.Errorf("%s: want %s linked and %s not; see conn.clients", service, operation.used, operation.unused)
		}
	}
}
