package main

import (
	"fmt"
	"strings"

	"plumb/bench/workload"
	"plumb/internal/testenv"
)

// commands are the trials of all that is not a plan or an apply.
func commands(sized func(name string, size int) trial) []trial {
	const pace = 15
	flat, blocks, tested := sized("flat", 10_000), sized("blocks", 10_000), sized("modules", 1000)
	outputs := workload.Files{"outputs.tf": `output "items" { value = { for i in terraform_data.item : i.input.name => i.id } }`}
	addresses := sameMatches(`terraform_data\.\w+(\[\d+\])?`)
	timed := func(line string, checks ...check) phase {
		return phase{name: line, args: strings.Fields(line), pace: pace, checks: checks}
	}

	console, move := timed("console", sameOutput), timed("state mv", check{asked("state", "list"), sameText})
	console.stdin = "sha256(jsonencode(terraform_data.item[*].id))\n"
	move.args, move.aside = append(move.args, "terraform_data.item[0]", "terraform_data.moved"), true
	flat.phases = []phase{
		{name: "plan -out", args: command("plan -out=" + planFile), pace: patient, keeps: everything, plans: makes(flat.size)},
		{name: "show, of a plan", args: []string{"show", "-no-color", planFile}, pace: pace, plans: makes(flat.size), checks: []check{addresses}},
		{name: "show -json, of a plan", args: []string{"show", "-json", planFile}, pace: pace, checks: []check{{printed, testenv.SamePlan}}},
		{name: "apply, of a plan", args: command("apply " + planFile), pace: pace, checks: []check{sameState}},
		{args: command("apply -auto-approve"), edit: outputs, keeps: everything},
		{name: "show", args: []string{"show", "-no-color"}, pace: pace, checks: []check{addresses}},
		timed("show -json", check{printed, testenv.SameState}),
		timed("output", sameOutput), timed("state list", sameOutput), console, move,
	}

	format := timed("fmt", sameFiles)
	format.edit = workload.Files{}
	for name, text := range blocks.Files(blocks.size) {
		format.edit[name] = strings.NewReplacer("  input = ", "input=", ", ", ",").Replace(text)
	}
	blocks.phases = []phase{timed("graph", addresses), format}

	test := timed("test", sameMatches(`\d+ passed, \d+ failed`))
	test.edit = workload.Files{"main.tftest.hcl": suite(tested.size / 10)}
	tested.phases = []phase{test}

	initialized := trial{Workload: workload.Workload{Name: "hashicorp/aws", Files: func(int) workload.Files {
		return workload.Files{"main.tf": `data "aws_region" "here" {}`}
	}}, phases: []phase{{name: "init, again", args: command("init"), pace: patient, aside: true}}}
	return []trial{flat, blocks, tested, initialized}
}

// suite plans, applies, plans a change and applies it.
func suite(apps int) string {
	var text strings.Builder
	for i, command := range []string{"plan", "apply", "plan", "apply"} {
		fmt.Fprintf(&text, `
run "step%d" {
  command = %s
  variables { rev = %d }
  assert {
    condition     = length(module.app) == %d
    error_message = "An app is missing."
  }
}
`, i, command, 1+i/2, apps)
	}
	return text.String()
}
