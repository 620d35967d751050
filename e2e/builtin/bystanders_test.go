package builtin

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"plumb/internal/sandbox/sandboxtest"
	"plumb/internal/testenv"
)

func configured(t *testing.T, config string) cloud {
	t.Parallel()
	return start(t, testenv.Dir(t, map[string]string{"main.tf": config}))
}

func (c cloud) refusing(operation, reply string) tool {
	return c.answering(operation, http.StatusBadRequest, reply)
}

// answering is plumb on the same cloud, but one operation gets this reply.
func (c cloud) answering(operation string, status int, reply string) tool {
	t := c.plumb.t
	return plumbAt(t, c.plumb.Dir, "http://"+testenv.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := sandboxtest.Must(io.ReadAll(r.Body))
		if r.Body = io.NopCloser(bytes.NewReader(body)); strings.Contains(r.Header.Get("X-Amz-Target")+string(body), operation) {
			http.Error(w, reply, status)
			return
		}
		c.ServeHTTP(w, r)
	})))
}

const groupConfig = `
variable "size" { default = 1 }
resource "aws_launch_template" "web" {
  image_id      = "ami-0a12023000000a064"
  instance_type = "t3.micro"
}
resource "aws_autoscaling_group" "web" {
  name               = "web"
  min_size           = var.size
  max_size           = 4
  availability_zones = ["us-east-1a"]
  mixed_instances_policy {
    instances_distribution { spot_allocation_strategy = "capacity-optimized" }
    launch_template {
      launch_template_specification { launch_template_id = aws_launch_template.web.id }
    }
  }
  instance_refresh {
    strategy = "Rolling"
    triggers = ["desired_capacity"]
  }
}
resource "aws_autoscaling_schedule" "night" {
  autoscaling_group_name = aws_autoscaling_group.web.name
  scheduled_action_name  = "night"
  max_size               = 3
  recurrence             = "0 22 * * *"
}
output "unwritten" {
  value = join(" ", [
    aws_autoscaling_schedule.night.min_size, aws_autoscaling_schedule.night.desired_capacity,
    aws_autoscaling_group.web.mixed_instances_policy[0].instances_distribution[0].on_demand_percentage_above_base_capacity,
  ])
}`

func TestAGroupIsGoneOnlyIfItIsNotListed(t *testing.T) {
	c := configured(t, groupConfig)
	c.plumb.expect("apply -auto-approve", 0)
	const reply = "<ErrorResponse><Error><Code>ValidationError</Code><Message>Something else was not found</Message></Error></ErrorResponse>"
	c.refusing("DescribeScheduledActions", reply).expect("plan", 1, "Something else")
	for _, operation := range []string{"UpdateAutoScalingGroup", "DeleteAutoScalingGroup"} {
		c.refusing(operation, reply).expect("destroy -auto-approve", 1, "Something else")
		c.plumb.expect("state list", 0, "aws_autoscaling_group.web")
	}

	c.plumb.expect("apply -auto-approve", 0, "1 added")
	sandboxtest.Must(autoscaling.NewFromConfig(sandboxtest.Config(c.Sandbox)).DeleteAutoScalingGroup(t.Context(),
		&autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: new("web"), ForceDelete: new(true)}))
	c.plumb.expect("plan", 0, "2 to add")
}

// hashicorp/aws 6.46 sends these zeros, and starts no refresh for a capacity that only follows min_size.
func TestWhatAGroupLeavesUnwritten(t *testing.T) {
	c := configured(t, groupConfig)
	c.plumb.expect("apply -auto-approve", 0, `unwritten = "0 0 0"`)
	c.plumb.expect("apply -auto-approve -var size=2", 0, "1 changed")
	if n := c.Calls()["autoscaling:StartInstanceRefresh"]; n != 0 {
		t.Errorf("%d instance refreshes were started", n)
	}
}

func TestASecretIsGoneOnlyIfItIsMarkedForDeletion(t *testing.T) {
	c := configured(t, `
resource "aws_secretsmanager_secret" "token" { name = "token" }
resource "aws_secretsmanager_secret_version" "token" {
  secret_id     = aws_secretsmanager_secret.token.id
  secret_string = "hunter2"
}`)
	c.plumb.expect("apply -auto-approve", 0)
	const reply = `{"__type": "InvalidRequestException", "message": "Its key is marked for deletion"}`
	c.refusing("GetSecretValue", reply).expect("plan", 1, "Its key")
	c.refusing("DeleteSecret", reply).expect("destroy -auto-approve", 1, "Its key")

	c.plumb.expect("apply -auto-approve", 0, "1 added")
	sandboxtest.Must(secretsmanager.NewFromConfig(sandboxtest.Config(c.Sandbox)).DeleteSecret(t.Context(), &secretsmanager.DeleteSecretInput{SecretId: new("token")}))
	c.plumb.expect("plan", 0, "2 to add")
}

func TestARepositoryIsGoneOnlyIfECRSaysSo(t *testing.T) {
	c := configured(t, `resource "aws_ecr_repository" "web" { name = "web" }`)
	c.plumb.expect("apply -auto-approve", 0)
	c.answering("DescribeRepositories", http.StatusOK, `{"repositories": [], "nextToken": "more"}`).expect("plan", 1, "lacks a repository")
}

// A table and an ACL hold in their state what other resources put there. An update must not put it back.
func TestAnUpdateRestoresNothingThatTheSameApplyRemoved(t *testing.T) {
	config := func(more int) string {
		return fmt.Sprintf(`
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_internet_gateway" "main" { vpc_id = aws_vpc.main.id }
resource "aws_route_table" "main" {
  vpc_id           = aws_vpc.main.id
  propagating_vgws = ["vgw-0123456789abcdef%[1]d"]
}
resource "aws_route" "out" {
  count                  = %[1]d
  route_table_id         = aws_route_table.main.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.main.id
}
resource "aws_default_network_acl" "main" {
  default_network_acl_id = aws_vpc.main.default_network_acl_id
  ingress {
    rule_no    = 10%[1]d
    action     = "allow"
    protocol   = "-1"
    from_port  = 0
    to_port    = 0
    cidr_block = "10.0.0.0/8"
  }
}
resource "aws_subnet" "more" {
  count      = %[1]d
  vpc_id     = aws_default_network_acl.main.vpc_id
  cidr_block = "10.0.1.0/24"
}`, more)
	}
	c := configured(t, config(1))
	c.plumb.expect("apply -auto-approve", 0)
	c.plumb.write("main.tf", config(0))
	c.plumb.expect("apply -auto-approve", 0, "0 added, 2 changed, 2 destroyed")
	c.plumb.settled("")
	tables := sandboxtest.Must(ec2.NewFromConfig(sandboxtest.Config(c.Sandbox)).DescribeRouteTables(t.Context(), nil)).RouteTables
	for _, table := range tables {
		if len(table.PropagatingVgws) > 0 && len(table.Routes) != 1 {
			t.Errorf("the table has %d routes, want only the local one", len(table.Routes))
		}
	}
}

func TestDefaultACLLeavesAnotherACLAlone(t *testing.T) {
	c := configured(t, `
variable "id" {}
resource "aws_default_network_acl" "main" { default_network_acl_id = var.id }`)
	client := ec2.NewFromConfig(sandboxtest.Config(c.Sandbox))
	vpc := sandboxtest.Must(client.CreateVpc(t.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")})).Vpc
	id := sandboxtest.Must(client.CreateNetworkAcl(t.Context(), &ec2.CreateNetworkAclInput{VpcId: vpc.VpcId})).NetworkAcl.NetworkAclId
	sandboxtest.Must(client.CreateNetworkAclEntry(t.Context(), &ec2.CreateNetworkAclEntryInput{
		NetworkAclId: id, Egress: new(false), RuleNumber: new(int32(1)), Protocol: new("-1"), RuleAction: "allow", CidrBlock: vpc.CidrBlock,
	}))
	c.plumb.expect("apply -auto-approve -var id="+*id, 1, "is not the default of its VPC")
	acls := sandboxtest.Must(client.DescribeNetworkAcls(t.Context(), &ec2.DescribeNetworkAclsInput{NetworkAclIds: []string{*id}})).NetworkAcls
	if got := len(acls[0].Entries); got != 3 {
		t.Errorf("the ACL has %d entries, want its own and AWS's two", got)
	}
}

func TestDefaultRouteTableLeavesAnotherTableAlone(t *testing.T) {
	c := configured(t, `
variable "id" {}
resource "aws_default_route_table" "main" {
  default_route_table_id = var.id
  route                  = []
}`)
	client := ec2.NewFromConfig(sandboxtest.Config(c.Sandbox))
	vpc := sandboxtest.Must(client.CreateVpc(t.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")})).Vpc
	id := sandboxtest.Must(client.CreateRouteTable(t.Context(), &ec2.CreateRouteTableInput{VpcId: vpc.VpcId})).RouteTable.RouteTableId
	sandboxtest.Must(client.CreateRoute(t.Context(), &ec2.CreateRouteInput{
		RouteTableId: id, DestinationCidrBlock: new("0.0.0.0/0"), TransitGatewayId: new("tgw-0123456789abcdef0"),
	}))
	c.plumb.expect("apply -auto-approve -var id="+*id, 1, "is not the default of its VPC")
	tables := sandboxtest.Must(client.DescribeRouteTables(t.Context(), &ec2.DescribeRouteTablesInput{RouteTableIds: []string{*id}})).RouteTables
	if got := len(tables[0].Routes); got != 2 {
		t.Errorf("the table has %d routes, want its own and the local one", got)
	}
}
