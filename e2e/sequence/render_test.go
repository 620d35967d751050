package sequence

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// argumentForms are the ways to use a string expression in each type.
var argumentForms = map[string]map[string]string{
	"fake_thing": {
		"zone":     "zone = %s",
		"tags":     `tags = { a = %s, b = "b" }`,
		"items":    `items = ["x", %s]`,
		"members":  `members = ["a", %s]`,
		"anything": "anything = { list = [%s, 1] }",
		"rule":     "rule {\nport = 80\nnote = %s\n}",
		"rules":    "dynamic \"rule\" {\nfor_each = split(\",\", %s)\ncontent {\nport = rule.key\nnote = rule.value\n}\n}",
		"grant":    "grant {\nwho = %s\n}\ngrant {\nwho = \"a\"\nlevel = \"write\"\n}",
		"grants":   "dynamic \"grant\" {\nfor_each = [\"b\", %s]\ncontent {\nwho = grant.value\n}\n}",
		"setting":  "setting \"k\" {\nvalue = %s\n}",
		"options":  "options {\nmode = \"m\"\nfixed = %s\n}",
	},
	"fake_secret": {
		"password":    "password = %s",
		"password_wo": "password_wo = %s",
		"login":       "login {\nuser = %s\n}",
	},
	"fake_legacy": {
		"lower": `lower = "X${%s}"`,
		"route": "route {\ncidr = %s\n}",
		"rule":  "rule {\nport = 80\nnote = %s\n}",
	},
	"fake_lookup": {
		"filter": "filter {\nkey = %s\n}",
	},
}

// ignorable lists values of ignore_changes; the first few fit every type.
var ignorable = []string{"all", "[value]", "[size]", "[value, size]", "[tags]", `[tags["a"]]`, "[rule]", "[rule[0].note]", "[grant, zone]", "[options.fixed]"}

const ignorableAnywhere = 4

// renderer writes the files of one step.
type renderer struct {
	files     map[string]string
	manifest  []manifestEntry
	protected *block // has prevent_destroy in this step
	gated     bool   // modules pass a gate on
	declare   bool   // root outputs are declared sensitive
}

type manifestEntry struct{ Key, Source, Dir string }

// render also writes the manifest of modules, which saves running init.
func (r renderer) render(root *module, extra string) map[string]string {
	r.files, r.manifest = map[string]string{}, []manifestEntry{{Dir: "."}}
	r.module(root, ".", "")
	r.files["main.tf"] += extra
	manifest, _ := json.Marshal(map[string][]manifestEntry{"Modules": r.manifest})
	r.files[".terraform/modules/modules.json"] = string(manifest)
	return r.files
}

func (r *renderer) module(m *module, dir, key string) {
	lines := []string{`variable "in" { default = "in" }`, `variable "path" { default = "" }`}
	if r.gated {
		lines = append(lines, `variable "gate" { default = "" }`)
	}
	for _, b := range m.blocks {
		lines = append(lines, r.block(b)...)
		if b.kind == call {
			entry := manifestEntry{strings.TrimPrefix(key+"."+b.name, "."), b.source(), path.Join(dir, b.source())}
			r.manifest = append(r.manifest, entry)
			r.module(b.child, entry.Dir, entry.Key)
		}
	}
	r.files[path.Join(dir, "main.tf")] = string(hclwrite.Format([]byte(strings.Join(append(lines, m.moves...), "\n") + "\n")))
}

func (b *block) source() string { return fmt.Sprintf("./m%d", b.id) }

func (r *renderer) block(b *block) []string {
	value := b.expression(b.value)
	var lines []string
	switch b.kind {
	case local:
		return []string{fmt.Sprintf("locals { %s = %s }", b.name, value)}
	case output:
		return []string{fmt.Sprintf("output %q {\nvalue = %s\nsensitive = %t\n}", b.name, value, r.declare && b.in.parent == nil)}
	case call:
		lines = []string{fmt.Sprintf("module %q {\nsource = %q\npath = \"%s\"\nin = %s", b.name, b.source(), b.suffix(), value)}
		if r.gated {
			lines = append(lines, "gate = "+b.gateValue())
		}
	case data:
		lines = []string{fmt.Sprintf("data %q %q {\nvalue = %s", b.typeName, b.name, value)}
	case resource:
		lines = []string{fmt.Sprintf("resource %q %q {\nname = \"r%d_%s\"\nsize = %d\nvalue = %s", b.typeName, b.name, b.id, b.suffix(), b.size, value)}
		lines = append(lines, r.lifecycle(b)...)
	}
	switch b.repeat {
	case count:
		lines = append(lines, "count = "+b.gated(fmt.Sprint(len(b.keys))))
	case forEach:
		keys, _ := json.Marshal(append([]string{}, b.keys...))
		lines = append(lines, "for_each = "+b.gated(fmt.Sprintf("toset(%s)", keys)))
	}
	for _, name := range slices.Sorted(maps.Keys(b.arguments)) {
		lines = append(lines, fmt.Sprintf(argumentForms[b.typeName][name], b.expression(b.arguments[name])))
	}
	if b.sees(b.dependsOn) {
		lines = append(lines, "depends_on = ["+b.dependsOn.address()+"]")
	}
	return append(append(lines, "}"), b.keyMoves()...)
}

// suffix makes names unique among instances, so that ids never depend on which
// is created first. The first instance has none, and survives a change of repeat.
func (b *block) suffix() string {
	switch b.repeat {
	case count:
		return fmt.Sprintf(`${var.path}${count.index == 0 ? "" : "-%dn${count.index}"}`, b.id)
	case forEach:
		return fmt.Sprintf(`${var.path}${each.key == "a" ? "" : "-%d${each.key}"}`, b.id)
	default:
		return "${var.path}"
	}
}

func (r *renderer) lifecycle(b *block) []string {
	var lines []string
	if b.createsNew {
		lines = append(lines, "create_before_destroy = true")
	}
	if b == r.protected {
		lines = append(lines, "prevent_destroy = true")
	}
	if b.ignore != "" {
		lines = append(lines, "ignore_changes = "+b.ignore)
	}
	// Terraform fails on a trigger that has no instances.
	if b.sees(b.trigger) && (b.trigger.repeat == once || len(b.trigger.keys) > 0) {
		by := b.trigger.address()
		if b.triggerBy != "" && b.trigger.repeat == once {
			by += "." + b.triggerBy
		}
		lines = append(lines, "replace_triggered_by = ["+by+"]")
	}
	if lines == nil {
		return nil
	}
	return slices.Concat([]string{"lifecycle {"}, lines, []string{"}"})
}

// keyMoves follow a change of repeat. Terraform implies none for module calls.
func (b *block) keyMoves() []string {
	address := b.address()
	switch {
	case b.kind == call && b.repeat == count && b.wasOnce:
		return []string{movedBlock(address, address+"[0]")}
	case b.kind == call && b.repeat == once && b.wasCount:
		return []string{movedBlock(address+"[0]", address)}
	case b.movesFirst && b.formerIndex != b.index(0):
		return []string{movedBlock(address+b.formerIndex, address+b.index(0))}
	default:
		return nil
	}
}

func movedBlock(from, to string) string {
	return fmt.Sprintf("moved {\nfrom = %s\nto = %s\n}", from, to)
}

func (b *block) expression(e expression) string {
	text := fmt.Sprintf("%q", e.literal)
	switch {
	case b.sees(e.ref):
		text = e.reference()
	case e.input:
		text = "var.in"
	}
	if e.sensitive {
		return "sensitive(" + text + ")"
	}
	return text
}

func (e expression) reference() string {
	address := e.ref.address()
	attribute := map[kind]string{resource: e.attribute, data: "result", call: "out"}[e.ref.kind]
	switch {
	case e.ref.kind == local:
		return address
	case e.ref.repeat == once:
		return address + "." + attribute
	case e.firstOnly && len(e.ref.keys) > 0:
		return address + e.ref.index(0) + "." + attribute
	case e.ref.repeat == count:
		return fmt.Sprintf(`join(",", %s[*].%s)`, address, attribute)
	default:
		return fmt.Sprintf(`join(",", [for x in %s : x.%s])`, address, attribute)
	}
}
