package workload

import (
	"fmt"
	"strings"
)

// Shapes are workloads that each lean on one feature.
var Shapes = []Workload{
	{Name: "splat", Files: splat, Step: 2, Resources: asMany},
	{Name: "map", Files: nestedMap, Step: 10, Resources: func(n int) int { return n / 10 }},
	{Name: "for", Files: loops, Step: 20, Resources: func(n int) int { return n/20 + 1 }},
	{Name: "sets", Files: sets, Step: 1, Resources: func(int) int { return 1 }, Fake: true},
	{Name: "string", Files: longString, Step: 1, Resources: func(int) int { return 2 }},
	{Name: "sensitive", Files: sensitive, Step: 2, Resources: func(n int) int { return n + 1 }},
	{Name: "chain", Files: chain, Step: 1, Resources: asMany},
	{Name: "depends", Files: dependsOn, Step: 40, Resources: asMany},
	{Name: "moved", Files: imported, Edit: moved, Step: 1, Resources: asMany},
	{Name: "replace", Files: replace, Step: 2, Resources: asMany},
	{Name: "aliases", Files: aliases, Step: 1, Resources: func(n int) int { return 2 * n }},
	{Name: "remote", Files: remote, Step: 1, Resources: asMany, Remote: true},
}

// each joins n copies of a format, whose %[1]d is the copy's number.
func each(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// splat spreads servers over subnets in the style of modules older than for_each.
func splat(n int) Files {
	return Files{"main.tf": rev + fmt.Sprintf(`
resource "terraform_data" "subnet" {
  count = %[1]d
  input = cidrsubnet("10.0.0.0/8", 16, count.index)
}
resource "terraform_data" "server" {
  count = %[1]d
  input = {
    subnet = element(terraform_data.subnet[*].id, count.index)
    range  = element(concat(terraform_data.subnet.*.output, [""]), count.index)
    peer   = element(terraform_data.subnet, count.index + 1).id
    image  = count.index == 0 ? "image-${var.rev}" : "image-1"
  }
}
output "servers" { value = length(terraform_data.server) > 0 ? terraform_data.server[*].id : [] }
output "ranges" { value = zipmap(terraform_data.subnet[*].input, terraform_data.server[*].id) }
`, n/2)}
}

// nestedMap hands a typed map of n services down three levels of modules, to each of n/10 instances.
func nestedMap(n int) Files {
	const variables = `
variable "name" { type = string }
variable "rev" { type = number }
variable "services" {
  type = map(object({
    port = number
    size = optional(string, "small")
    tags = optional(map(string), {})
  }))
}
`
	const call = `
module "%[1]s" {
  source   = "../%[1]s"
  name     = var.name
  rev      = var.rev
  services = var.services
}
output "id" { value = module.%[1]s.id }
`
	return Files{
		"services.tf": "locals {\n  services = {\n" + each(n, `    svc-%[1]d = { port = %[1]d, tags = { owner = "team-%[1]d" } }`+"\n") + "  }\n}\n",
		"main.tf": rev + fmt.Sprintf(`
module "stack" {
  source   = "./stack"
  for_each = toset(slice(keys(local.services), 0, %d))
  name     = each.key
  rev      = each.key == "svc-0" ? var.rev : 1
  services = local.services
}
output "ids" { value = { for name, stack in module.stack : name => stack.id } }
`, n/10),
		"stack/main.tf": variables + fmt.Sprintf(call, "tier"),
		"tier/main.tf":  variables + fmt.Sprintf(call, "service"),
		"service/main.tf": variables + `
resource "terraform_data" "this" {
  input = merge(var.services[var.name], { rev = var.rev, among = length(var.services) })
}
output "id" { value = terraform_data.this.id }
`,
	}
}

// loops reshapes a file of n users, in teams of twenty.
func loops(n int) Files {
	users := make([]string, n)
	for i := range users {
		users[i] = fmt.Sprintf(`{"name": "user%d", "team": "team%d", "active": %t, "roles": ["read", "role%d"]}`, i, i/20, i%7 != 0, i%50)
	}
	return Files{"users.json": "[\n" + strings.Join(users, ",\n") + "\n]\n", "main.tf": rev + `
variable "only_active" { default = true }
locals {
  users    = jsondecode(file("${path.module}/users.json"))
  active   = [for u in local.users : u if u.active]
  chosen   = var.only_active ? local.active : local.users
  by_name  = { for u in local.chosen : u.name => merge(u, { email = "${u.name}@example.com" }) }
  by_team  = { for u in local.chosen : u.team => u.name... }
  grants   = flatten([for u in local.chosen : [for role in u.roles : { user = u.name, role = role }]])
  by_grant = merge([for g in local.grants : { "${g.user}/${g.role}" = g }]...)
  roles    = distinct([for g in local.grants : g.role])
  inactive = [for u in local.users : u.name if !contains(keys(local.by_name), u.name)]
  accounts = length(local.by_name) > 0 ? local.by_name : {}
}
resource "terraform_data" "team" {
  for_each = local.by_team
  input = {
    emails = [for name in each.value : local.accounts[name].email]
    admins = [for name in each.value : name if can(local.by_grant["${name}/role0"])]
  }
}
resource "terraform_data" "audit" {
  input = { rev = var.rev, roles = sort(local.roles), inactive = toset(local.inactive) }
}
output "emails" { value = tomap({ for name, u in local.by_name : name => u.email }) }
`}
}

// sets is one resource with a set of n blocks, and a set of n strings. Its provider is
// the tests' own, since those built on HashiCorp's SDKs would time their own handling of sets.
func sets(n int) Files {
	return Files{"users.txt": each(n, "user%d\n"), "main.tf": rev + `
locals { users = toset(compact(split("\n", file("${path.module}/users.txt")))) }
resource "fake_thing" "bucket" {
  name    = "bucket"
  members = local.users
  dynamic "grant" {
    for_each = local.users
    content {
      who   = grant.value
      level = grant.value == "user0" ? "level-${var.rev}" : "read"
    }
  }
}
`}
}

// longString is a script of n kilobytes, of which the first line changes.
func longString(n int) Files {
	return Files{"setup.sh": each(n, "echo '%07d"+strings.Repeat(" of the set-up", 69)+"' >>/var/log/init\n"), "main.tf": rev + `
resource "terraform_data" "script" {
  input = "# revision ${var.rev}\n${file("${path.module}/setup.sh")}"
}
resource "terraform_data" "server" {
  input = sha256(terraform_data.script.output)
}
`}
}

// sensitive has a secret in every instance, and gathers them all in one.
func sensitive(n int) Files {
	return Files{"terraform.tfvars": "passwords = {\n" + each(n/2, `  db%[1]d = "secret-%[1]d"`+"\n") + "}\n", "main.tf": rev + `
variable "passwords" {
  type      = map(string)
  sensitive = true
}
resource "terraform_data" "database" {
  for_each = nonsensitive(toset(keys(var.passwords)))
  input    = { name = each.key, password = var.passwords[each.key] }
}
locals {
  urls = { for name, db in terraform_data.database : name => "postgres://app:${db.input.password}@${db.id}" }
}
resource "terraform_data" "secret" {
  for_each = terraform_data.database
  input    = { url = lookup(local.urls, each.key), key = sha256(each.value.input.password) }
}
resource "terraform_data" "vault" {
  input = merge(local.urls, { rev = var.rev })
}
output "urls" {
  value     = local.urls
  sensitive = true
}
`}
}

// chain is n blocks, each reading the one before. State lists all that each depends on, n²/2 names.
func chain(n int) Files {
	var text strings.Builder
	text.WriteString(rev + "resource \"terraform_data\" \"r0\" {\n  input = var.rev\n}\n")
	for i := 1; i < n; i++ {
		fmt.Fprintf(&text, "resource \"terraform_data\" \"r%d\" {\n  input = terraform_data.r%d.id\n}\n", i, i-1)
	}
	return Files{"main.tf": text.String()}
}

// dependsOn is four modules of ten blocks, each waiting for all of the module before.
func dependsOn(n int) Files {
	text, after := rev, ""
	for _, name := range []string{"network", "data", "services", "edge"} {
		text += fmt.Sprintf(`
module %q {
  source     = "./layer"
  size       = %d
  rev        = var.rev
  depends_on = [%s]
}
`, name, n/40, after)
		after = "module." + name
	}
	return Files{"main.tf": text, "layer/main.tf": "variable \"size\" { type = number }\nvariable \"rev\" { type = number }\n" + each(10, `
resource "terraform_data" "part%[1]d" {
  count = var.size
  input = count.index + %[1]d == 0 ? var.rev : count.index
}
`)}
}

const bucket = `
resource "terraform_data" "bucket" {
  %s
  input = %s == 0 ? var.rev : 0
}
`

// imported adopts n objects, with an import block for each.
func imported(n int) Files {
	return Files{"main.tf": rev + fmt.Sprintf(bucket, fmt.Sprint("count = ", n), "count.index") + each(n, `
import {
  to = terraform_data.bucket[%[1]d]
  id = "bucket-%[1]d"
}
`)}
}

// moved turns imported's count into for_each, with a moved block for each instance.
func moved(n int) Files {
	return Files{"main.tf": rev + fmt.Sprintf(bucket, "for_each = local.buckets", "each.value") +
		"locals {\n  buckets = {\n" + each(n, "    bucket-%[1]d = %[1]d\n") + "  }\n}\n" + each(n, `
moved {
  from = terraform_data.bucket[%[1]d]
  to   = terraform_data.bucket["bucket-%[1]d"]
}
`)}
}

// replace replaces every instance when rev is raised, each new one before the old.
func replace(n int) Files {
	return Files{"main.tf": rev + fmt.Sprintf(`
resource "terraform_data" "template" {
  count            = %[1]d
  triggers_replace = "image-${var.rev}"
  lifecycle { create_before_destroy = true }
}
resource "terraform_data" "group" {
  count            = %[1]d
  triggers_replace = terraform_data.template[count.index].id
  lifecycle { create_before_destroy = true }
}
`, n/2)}
}

// aliases is n configurations of one plugin, each handed to a call of one module.
func aliases(n int) Files {
	return Files{
		"main.tf": rev + each(n, `
provider "random" { alias = "account%[1]d" }
module "account%[1]d" {
  source    = "./account"
  providers = { random = random.account%[1]d }
  rev       = %[1]d == 0 ? var.rev : 1
}
`),
		"account/main.tf": `
terraform {
  required_providers {
    random = { source = "hashicorp/random" }
  }
}
variable "rev" { type = number }
resource "random_id" "suffix" { byte_length = 8 }
resource "random_pet" "name" {
  keepers = { suffix = random_id.suffix.hex, rev = var.rev }
}
`,
	}
}

// remote is Flat with its state behind the http backend, whose addresses come from the environment.
func remote(n int) Files {
	files := Flat(n)
	files["backend.tf"] = "terraform {\n  backend \"http\" {}\n}\n"
	return files
}
