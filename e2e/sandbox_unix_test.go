//go:build unix

package e2e

import (
	"encoding/json"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"plumb/internal/testenv"
)

func bareProject(t *testing.T, files map[string]string) project {
	return project{Tool: testenv.Tool{Program: built.plumb, Dir: testenv.Dir(t, files), Env: testenv.Env(t)}, t: t}
}

// realFiles has the text of every file outside the sandbox's directory.
func (p project) realFiles() map[string]string {
	files := map[string]string{}
	p.check(fs.WalkDir(os.DirFS(p.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if path == ".plumb-sandbox" {
			return fs.SkipDir
		}
		files[path] = p.read(path)
		return err
	}))
	return files
}

// serve starts "plumb sandbox serve", and returns its URL.
func (p project) serve(args ...string) (*process, string) {
	server := p.start(append([]string{"sandbox", "serve", "-listen=127.0.0.1:0"}, args...)...)
	server.Await("\n", 1)
	return server, regexp.MustCompile(`http://\S+`).FindString(server.Seen())
}

const decoyConfig = `
terraform {
  backend "s3" {
    bucket    = "real"
    key       = "real"
    endpoints = { s3 = "DECOY", dynamodb = "DECOY", sts = "DECOY" }
  }
  encryption {
    key_provider "aws_kms" "real" {
      kms_key_id = "alias/real"
      key_spec   = "AES_256"
    }
    method "aes_gcm" "real" { keys = key_provider.aws_kms.real }
    state {
      method   = method.aes_gcm.real
      enforced = true
    }
    plan { method = method.aes_gcm.real }
  }
}
provider "aws" {
  region                        = "eu-west-1"
  profile                       = "real"
  http_proxy                    = "DECOY"
  https_proxy                   = "DECOY"
  ec2_metadata_service_endpoint = "DECOY"
  skip_metadata_api_check       = false
  allowed_account_ids           = ["999999999999"]
  assume_role { role_arn = "arn:aws:iam::999999999999:role/real" }
  endpoints {
    ecs = "DECOY"
    iam = "DECOY"
    sso = "DECOY"
    sts = "DECOY"
  }
}
provider "aws" { alias = "environment" }
resource "aws_ecs_cluster" "a" { name = "a" }
resource "aws_ecs_cluster" "b" {
  provider = aws.environment
  name     = "b"
}
`

func TestSandboxTouchesNothingReal(t *testing.T) {
	t.Parallel()
	var connections atomic.Int32
	decoy := httptest.NewUnstartedServer(http.NotFoundHandler())
	decoy.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	decoy.Start()
	defer decoy.Close()
	// Any command that read one of the real files would fail on it.
	p := bareProject(t, map[string]string{
		"main.tf":           strings.ReplaceAll(decoyConfig, "DECOY", decoy.URL),
		"aws.config":        "[profile real]\nendpoint_url = " + decoy.URL + "\ncredential_process = touch ran\n",
		"terraform.tfstate": "!", "terraform.tfstate.journal": "!", "terraform.tfstate.backup": "!", "plumb.skips": "!", ".terraform.lock.hcl": "!",
		".terraform/terraform.tfstate": "!", ".terraform/environment": "!/", ".terraform/modules/modules.json": "!",
	})
	for _, name := range strings.Fields(`AWS_ENDPOINT_URL AWS_ENDPOINT_URL_ECS AWS_ENDPOINT_URL_STS AWS_ENDPOINT_URL_KMS AWS_ENDPOINT_URL_S3
		AWS_STS_ENDPOINT AWS_EC2_METADATA_SERVICE_ENDPOINT AWS_CONTAINER_CREDENTIALS_FULL_URI HTTP_PROXY HTTPS_PROXY`) {
		p.Tool = p.With(name + "=" + decoy.URL)
	}
	p.Tool = p.With("AWS_PROFILE=real", "AWS_CONFIG_FILE="+filepath.Join(p.Dir, "aws.config"), "AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=",
		"TF_DATA_DIR=.terraform", "TF_ENCRYPTION=!", "TF_REATTACH_PROVIDERS=!")
	before, saved := p.realFiles(), filepath.Join(t.TempDir(), "p")
	for _, step := range []struct{ command, want string }{
		{"plan -out=" + saved, "2 to add"}, {"apply " + saved, "2 added"}, {"init", "initialized"}, {"validate", "is valid"},
		{"plan -detailed-exitcode", "No changes"}, {"state show aws_ecs_cluster.a", ":eu-west-1:"}, {"show", "aws_ecs_cluster.b"},
		{"why aws_ecs_cluster.a", "does not change"}, {"taint aws_ecs_cluster.a", "tainted"}, {"destroy -auto-approve", "2 destroyed"},
	} {
		p.Try(t, append([]string{"-sandbox"}, strings.Fields(step.command)...)...).Want(t, 0, step.want)
	}
	if after := p.realFiles(); !maps.Equal(before, after) {
		t.Errorf("the real files were %q, and are %q", before, after)
	}
	if connections.Load() > 0 {
		t.Error("the decoy was reached")
	}

	// Outside the sandbox the same settings do lead to the decoy.
	outside := p
	outside.Dir = testenv.Dir(t, map[string]string{"main.tf": `resource "aws_ecs_cluster" "a" { name = "a" }`})
	outside.With("AWS_PROFILE=", "AWS_ACCESS_KEY_ID=a", "AWS_SECRET_ACCESS_KEY=a", "TF_ENCRYPTION=", "TF_REATTACH_PROVIDERS=").Try(t, "-builtin=aws", "plan")
	if connections.Load() == 0 {
		t.Error("the decoy counts nothing")
	}
}

func TestServeKeepsItsObjectsAndBatchesReads(t *testing.T) {
	t.Parallel()
	p := bareProject(t, map[string]string{"main.tf": `resource "aws_ecs_cluster" "a" {
	  count = 40
	  name  = "c${count.index}"
	}`})
	run := func(flags []string, args ...string) (describes int) {
		server, url := p.serve(append(flags, "-dir=cloud")...)
		p.With("AWS_ENDPOINT_URL="+url, "PLUMB_BUILTIN=aws").Run(t, args...)
		reply, err := http.Get(url + "/_sandbox/calls")
		p.check(err)
		defer reply.Body.Close()
		var calls map[string]int
		p.check(json.NewDecoder(reply.Body).Decode(&calls))
		server.signal(syscall.SIGTERM)
		if result := server.Wait(); result.Code != 0 || result.Stderr != "" {
			t.Errorf("the server ended with %d: %s", result.Code, result.Stderr)
		}
		return calls["ecs:DescribeClusters"]
	}
	run(nil, "apply", "-auto-approve")
	for _, args := range [][]string{{"plan", "-detailed-exitcode"}, {"plan", "-detailed-exitcode", "-parallelism=2"}} {
		if n := run([]string{"-latency=20ms"}, args...); n == 0 || n >= 20 {
			t.Errorf("%s read 40 clusters in %d calls", args, n)
		}
	}
}

func TestSandboxInUseIsRefused(t *testing.T) {
	t.Parallel()
	p := bareProject(t, map[string]string{"main.tf": `resource "aws_ecs_cluster" "a" { name = "a" }`})
	server, _ := p.serve("-dir=.plumb-sandbox/aws")
	defer server.Wait()
	defer server.signal(syscall.SIGTERM)
	p.Try(t, "-sandbox", "plan").Want(t, 1, "Cannot open the sandbox", "in use")
}

func TestAWSPluginServesTheRestAndOpensTheState(t *testing.T) {
	t.Parallel()
	testenv.Mirror(t)
	testenv.Need(t, testenv.Terraform)
	p := bareProject(t, map[string]string{"main.tf": `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}
provider "aws" {
  default_tags { tags = { team = "web" } }
}
data "aws_default_tags" "plugin" {}
resource "aws_ecs_cluster" "a" { name = data.aws_default_tags.plugin.tags.team }
resource "aws_ecs_task_definition" "a" {
  family                = "a"
  container_definitions = jsonencode([{ name = "a", image = "a", memory = 128 }])
  volume { name = "v" }
}
resource "aws_ecs_service" "a" {
  name            = "a"
  cluster         = aws_ecs_cluster.a.id
  task_definition = aws_ecs_task_definition.a.arn
  deployment_circuit_breaker {
    enable   = true
    rollback = true
  }
}
output "resource" { value = provider::aws::arn_parse(aws_ecs_cluster.a.arn).resource }
`})
	server, url := p.serve()
	defer server.Wait()
	defer server.signal(syscall.SIGTERM)
	p.Tool = p.With("AWS_ENDPOINT_URL=" + url)
	p.Try(t, "-builtin=aws", "init").Want(t, 0, "its plugin for aws_default_tags")
	p.Try(t, "-builtin=aws", "apply", "-auto-approve").Want(t, 0, `resource = "cluster/web"`)
	p.Try(t, "-builtin=aws", "plan", "-detailed-exitcode").Want(t, 0, "No changes")
	p.Try(t, "-builtin=aws", "plan", "-refresh-only", "-detailed-exitcode").Want(t, 0)
	p.Try(t, "-builtin=aws", "show").Want(t, 0, "aws_ecs_service.a")
	// Terraform shows no object that has an attribute which the plugin lacks.
	terraform := p.Tool
	terraform.Program = testenv.Terraform
	terraform.Try(t, "show").Want(t, 0, "aws_ecs_service.a")
	p.Try(t, "state", "show", "aws_ecs_cluster.a").Want(t, 0, `"team" = "web"`)
	p.Try(t, "plan", "-detailed-exitcode").Want(t, 0, "No changes")
}
