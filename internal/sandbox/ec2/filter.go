package ec2

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

// filterSet lists the filters of a Describe call, separated by spaces. Each is NAME=Field.Path, or
// NAME,ALIAS=Field.Path; a path goes through lists. A NAME alone is a filter that AWS has and the sandbox lacks.
type filterSet string

const maxFilters, maxFilterValues, longestFilterValue = 50, 200, 255

func (s filterSet) first() string {
	name, _, _ := strings.Cut(strings.TrimSpace(string(s)), "=")
	return name
}

func (s filterSet) path(name string) (string, bool) {
	for entry := range strings.FieldsSeq(string(s)) {
		if names, path, _ := strings.Cut(entry, "="); slices.Contains(strings.Split(names, ","), name) {
			return path, true
		}
	}
	return "", false
}

func (s filterSet) check(c *api.Call, filters []types.Filter, tagged bool) error {
	total := 0
	for _, f := range filters {
		name := aws.ToString(f.Name)
		byTag := tagged && (name == "tag-key" || name == "tag-value" || strings.HasPrefix(name, "tag:"))
		switch path, known := s.path(name); {
		case !known && !byTag:
			return c.Invalid("The filter '%s' is invalid", name)
		case known && path == "":
			return api.Unsupported("the filter %s", name)
		case len(f.Values) == 0:
			return c.Invalid("The filter '%s' has no value", name)
		case slices.ContainsFunc(f.Values, func(v string) bool { return utf8.RuneCountInString(v) > longestFilterValue }):
			return c.Invalid("A value of the filter '%s' has more than %d characters", name, longestFilterValue)
		}
		total += len(f.Values)
	}
	if len(filters) > maxFilters || total > maxFilterValues {
		return api.Errorf("FilterLimitExceeded", "A call takes at most %d filters, with %d values in all.", maxFilters, maxFilterValues)
	}
	return nil
}

// match reports whether each filter has a value that the object has.
func (s filterSet) match(row any, tags api.Tags, filters []types.Filter) bool {
	return !slices.ContainsFunc(filters, func(f types.Filter) bool {
		return !slices.ContainsFunc(s.values(row, tags, *f.Name), func(have string) bool {
			return slices.ContainsFunc(f.Values, func(pattern string) bool { return glob(pattern, have) })
		})
	})
}

func (s filterSet) values(row any, tags api.Tags, name string) []string {
	switch name {
	case "tag-key":
		return slices.Collect(maps.Keys(tags))
	case "tag-value":
		return slices.Collect(maps.Values(tags))
	}
	if key, byTag := strings.CutPrefix(name, "tag:"); byTag {
		if value, ok := tags[key]; ok {
			return []string{value}
		}
		return nil
	}
	path, _ := s.path(name)
	return leaves(reflect.ValueOf(row), path)
}

// leaves returns, as text, the values at a path of fields.
func leaves(v reflect.Value, path string) []string {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Invalid:
		return nil
	case reflect.Slice:
		var all []string
		for i := range v.Len() {
			all = append(all, leaves(v.Index(i), path)...)
		}
		return all
	case reflect.Struct:
		field, rest, _ := strings.Cut(path, ".")
		return leaves(v.FieldByName(field), rest)
	}
	return []string{fmt.Sprint(v.Interface())}
}

// glob matches a filter's value: * is any text, ? is one character or none, and a backslash makes either plain.
func glob(pattern, text string) bool {
	if !strings.ContainsAny(pattern, `*?\`) {
		return pattern == text
	}
	wild := strings.NewReplacer(`\\\\`, `\\`, `\\\*`, `\*`, `\\\?`, `\?`, `\*`, `.*`, `\?`, `.?`)
	matched, _ := regexp.MatchString(`(?s)^`+wild.Replace(regexp.QuoteMeta(pattern))+`$`, text)
	return matched
}
