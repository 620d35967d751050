package testenv

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"plumb/internal/addr"
)

// generatedText matches what differs between two runs of one configuration.
var generatedText = regexp.MustCompile(strings.Join([]string{
	`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`,             // UUID
	`\b[a-z]+-[0-9a-f]{17}\b`,                               // EC2 id
	`\d{18}[0-9a-f]{8}\b`,                                   // what follows a name_prefix
	`\b[0-9a-f]{16}\b`,                                      // end of a load balancer's ARN
	`\bA[A-Z]{2}A[A-Z0-9]{16,17}\b`,                         // IAM unique id
	`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-][\d:]+)?`, // time
	`127\.0\.0\.1:\d+`,                                      // a mock's own address
}, "|"))

// generatedAttributes are random, but have no shape to tell them by.
var generatedAttributes = map[string][]string{
	"null_resource":   {"id"},
	"random_id":       {"id", "b64_std", "b64_url", "dec", "hex"},
	"random_password": {"result", "bcrypt_hash"},
	"random_pet":      {"id"},
	"random_string":   {"id", "result"},
}

// generated names each generated id after the object that owns it, so that a
// reference to the wrong object is still a difference.
type generated map[string]string

func (g generated) learn(resource object, values any) {
	attributes, _ := values.(object)
	name := func(attribute, value string) {
		if value != "" && g[value] == "" && resource["mode"] == "managed" {
			g[value] = fmt.Sprintf("<%s.%s>", entryName(resource), attribute)
		}
	}
	kind, _ := resource["type"].(string)
	for _, attribute := range generatedAttributes[kind] {
		value, _ := attributes[attribute].(string)
		name(attribute, value)
	}
	if id, _ := attributes["id"].(string); generatedText.FindString(id) == id {
		name("id", id)
	}
}

func entryName(resource object) string {
	if resource["deposed"] != nil || resource["deposed_key"] != nil {
		return fmt.Sprint(resource["address"], " (deposed)")
	}
	return fmt.Sprint(resource["address"])
}

// entries keys resources and outputs by name, with generated ids replaced.
func (g generated) entries(resources []object, outputs object) object {
	all := object{}
	for _, r := range resources {
		name := entryName(r)
		for all[name] != nil {
			name += " again"
		}
		delete(r, "deposed")
		delete(r, "deposed_key")
		source, _ := r["provider_name"].(string)
		r["provider_name"] = strings.Replace(source, addr.OpenTofuHost, addr.TerraformHost, 1)
		all[name], _ = g.replace(r, r["provider_name"] != addr.Builtin.String())
	}
	for name, output := range outputs {
		all["output."+name], _ = g.replace(output, false)
	}
	return all
}

// replace reports whether v held a generated id. JSON does not tell a set from
// a list, so with sets true, arrays whose order may depend on one are sorted.
func (g generated) replace(v any, sets bool) (_ any, changed bool) {
	element := func(e any) any {
		e, c := g.replace(e, sets)
		changed = changed || c
		return e
	}
	switch v := v.(type) {
	case string:
		replaced := g.replaceText(v)
		return replaced, replaced != v
	case object:
		for key, e := range v {
			// hashicorp/aws writes the keys of this JSON in a random order.
			if text, ok := e.(string); ok && key == "container_definitions" && json.Valid([]byte(text)) {
				_ = json.Unmarshal([]byte(text), &e)
			}
			v[key] = element(e)
		}
	case []any:
		for i, e := range v {
			v[i] = element(e)
		}
		if changed && sets {
			slices.SortFunc(v, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		}
	}
	return v, changed
}

func (g generated) replaceText(s string) string {
	if name, ok := g[s]; ok {
		return name
	}
	return generatedText.ReplaceAllStringFunc(s, func(id string) string {
		if name, ok := g[id]; ok {
			return name
		}
		return "<generated>"
	})
}
