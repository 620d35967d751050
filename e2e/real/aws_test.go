package real

import (
	"testing"

	"plumb/bench/workload"
	"plumb/e2e/cases"
	"plumb/internal/testenv"
)

// The fleet comes first because it waits longest, for its load balancer.
func TestFleet(t *testing.T) {
	t.Parallel()
	onMoto(t, testenv.Dir(t, workload.Fleet(5))).lifecycle(32, summary{add: 1, change: 1, destroy: 1}, variables, "rev = 2")
}

func TestCases(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name       string
		objects    int
		change     summary
		file, text string
	}{
		// Its variables make two owners of one list, which Plumb plans differently on purpose.
		{"attachment-flap", 9, summary{change: 2}, override, `resource "aws_launch_template" "node" { instance_type = "t3.small" }`},
		{"module-input-unknown", 3, summary{add: 2}, variables, `add = "input"`},
		{"proxy-configuration", 1, replaceOne, variables, `app_ports = "9090"`},
		{"short-arn-tags", 5, summary{change: 5}, variables, `default_tags = { a = "b" }`},
		{"volume-options", 1, replaceOne, variables, `timeo = 300`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			onMoto(t, cases.Copy(t, c.name)).lifecycle(c.objects, c.change, c.file, c.text)
		})
	}
}
