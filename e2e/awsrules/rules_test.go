package awsrules

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plumb/e2e/cases"
	"plumb/internal/testenv"
)

const (
	current = "6.46.0"
	tags    = ` -var=tags={a="b"}`
	shared  = ` -var=default_tags={team="b"}`
)

func TestShortARNTags(t *testing.T) {
	// 5.x has no arn attribute, and plans tags_all by other means.
	for _, version := range []string{current, "5.82.2"} {
		t.Run(version, func(t *testing.T) { shortARNTags(start(t, cases.Copy(t, "short-arn-tags"), version)) })
	}
}

func shortARNTags(p *project) {
	p.longARNs("disabled")
	p.expect("apply -auto-approve", 0, `:service/api"`)

	p.expect("plan"+tags, 1, "Service with a short ARN cannot be tagged", "tags = var.tags", `its new tags ("a")`,
		"-ecs-short-arn=replace", "-ecs-short-arn=skip-tags", `tag-resource with the long ARN, "arn:aws:ecs:us-east-1:123456789012:service/legacy/api"`)
	p.expect("apply -auto-approve"+shared, 1, `default_tags ("team")`)
	p.expect("plan -ecs-short-arn=migrate", 1, "In -ecs-short-arn, migrate is not available")

	// The other objects get the default tags, and the service its other edit.
	p.write("count_override.tf", `resource "aws_ecs_service" "api" {
  desired_count = 1
  lifecycle { ignore_changes = [availability_zone_rebalancing] } # moto does not store it
}`)
	p.expect("plan -ecs-short-arn=skip-tags -out=skip"+tags+shared, 0, "Tags are skipped", `"a" and "team"`, "0 to add, 5 to change, 0 to destroy")
	p.expect("apply -ecs-short-arn=replace skip", 1, "Give -ecs-short-arn to plan instead")
	p.expect("apply skip", 0, "5 changed")
	p.called("UpdateService", 1)
	p.called("TagResource", 2) // the cluster and the task definition

	p.Tool = p.With("PLUMB_ECS_SHORT_ARN=skip-tags")
	if output := p.expect("plan -detailed-exitcode"+shared, 2, "Tags are skipped"); strings.Contains(output, "No changes") || strings.Contains(output, "will be updated") {
		p.t.Errorf("want only the skipped tags, got %s", output)
	}

	p.expect("plan -ecs-short-arn=replace -out=replace"+tags+shared, 0, "Service is replaced so that it can be tagged", "1 to add, 0 to change, 1 to destroy")

	// A service that was migrated outside takes tags, though 6.x keeps its short id.
	p.longARNs("enabled")
	p.expect("plan -ecs-short-arn=error"+tags+shared, 0, "0 to add, 1 to change, 0 to destroy")
	p.longARNs("disabled")

	p.on("CreateService", func() { p.longARNs("enabled") })
	p.expect("apply replace", 0, `:service/legacy/api"`)
	p.expect("plan -ecs-short-arn=error -detailed-exitcode"+tags+shared, 0, "No changes")
	p.called("TagResource", 2)
}

func (p *project) write(name, text string) {
	if err := testenv.WriteFiles(p.Dir, map[string]string{name: text}); err != nil {
		p.t.Fatal(err)
	}
}

func TestProxyConfiguration(t *testing.T) {
	p := start(t, cases.Copy(t, "proxy-configuration"), current)
	p.expect("apply -auto-approve", 0, "revision = 1")
	p.expect("plan -var=app_ports=9090", 0, `"8080" -> "9090"`, "1 to add, 0 to change, 1 to destroy")
	p.expect("plan -var=proxy=false", 0, "- proxy_configuration {", "1 to add, 0 to change, 1 to destroy")
	p.expect("apply -auto-approve -var=proxy_container=nope", 1,
		"Proxy container not in the task", "container_name = var.proxy_container", `It has "envoy" and "web".`)
	p.called("DeregisterTaskDefinition", 0)
	p.expect("plan -var=proxy_container=nope -skip-check=ecs-proxy-container", 0, "1 to add")

	if err := os.Rename(filepath.Join(p.Dir, "as-argument", "main.tf"), filepath.Join(p.Dir, "main.tf")); err != nil {
		t.Fatal(err)
	}
	p.expect("validate", 1, "proxy_configuration = {", "proxy_configuration {")
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", name))); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestGuiltyLines(t *testing.T) {
	source, err := os.ReadFile("testdata/lines/main.tf")
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for i, line := range strings.Split(string(source), "\n") {
		if strings.HasSuffix(strings.TrimSpace(line), "# wrong") {
			want = append(want, fmt.Sprintf("on main.tf line %d,", i+1))
		}
	}
	for _, version := range []string{current, "4.67.0"} {
		t.Run(version, func(t *testing.T) {
			output := start(t, testdata(t, "lines"), version).expect("plan", 1, want...)
			if n := strings.Count(output, "Error: "); n != len(want) {
				t.Errorf("got %d errors, want %d: %s", n, len(want), output)
			}
		})
	}
}

func TestLinksThroughModules(t *testing.T) {
	p := start(t, testdata(t, "links"), current)
	const wrong, late = " -var=container=wbe", " -var=late=true"

	output := p.expect("plan -var=target_type=instance"+wrong, 1,
		"container_name = load_balancer.value.container", `a container of module.task.aws_ecs_task_definition.this[0]. It has "web". Did you mean "web"?`,
		"target_group_arn = load_balancer.value.arn", `module.routing.aws_lb_target_group.this["admin"] has the target type "instance"`)
	if n := strings.Count(output, "Error: "); n != 2 {
		t.Errorf("got %d errors, want 2: %s", n, output)
	}
	p.expect("plan -var=secret=true"+wrong, 1, "It has sensitive ones. If this check")

	// Only apply learns the name. It makes the rest, and stops short of the service.
	p.expect("plan -out=late"+wrong+late, 0, "to add")
	p.expect("apply late", 1, "Container not in the task", `Did you mean "web"?`)
	p.called("RegisterTaskDefinition", 1)
	p.called("CreateService", 0)
	p.expect("apply -auto-approve"+late, 0, "1 added")

	p.expect("plan -replace=aws_cloudwatch_log_group.here", 1, "Replacement would clash with the old object", "inherits that order from terraform_data.reader")

	// Once the old service is deleted, trying is better than stopping.
	p.expect(`apply -auto-approve -replace=module.service["web"].aws_ecs_service.this`+wrong+late, 0, "Warning: Container not in the task")
	p.called("CreateService", 2)

	p.expect("destroy -auto-approve -var=target_type=instance"+wrong, 0, "Destroy complete")
}
