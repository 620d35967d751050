package iam

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/go-json-experiment/json/jsontext"

	"plumb/internal/aws/res"
)

// PolicyField holds a policy's JSON. Its type's calls send and set it.
func PolicyField() *res.Field {
	return res.String().Manual().Means(meaning).Check(checkPolicy).Noted("Compared by meaning.")
}

func checkPolicy(text string) error {
	// Unlike encoding/json, this refuses a repeated key, of which IAM would heed only one.
	document := jsontext.Value(text)
	if err := document.Compact(jsontext.AllowDuplicateNames(false)); err != nil {
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return fmt.Errorf("must be JSON with no key repeated; the first fault is at byte %d", syntax.ByteOffset)
		}
	}
	if document.Kind() != '{' {
		return errors.New("must be a JSON object, such as jsonencode or aws_iam_policy_document gives")
	}
	return nil
}

func parse(text string) (document map[string]any, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&document)
	return document, err == nil && document != nil
}

func encode(v any) string {
	text, _ := json.Marshal(v) // it was JSON before
	return string(text)
}

// sorted is a policy without white space and with its keys in order, as the plugin stores most.
func sorted(text string) string {
	if document, ok := parse(text); ok {
		return encode(document)
	}
	return text
}

// versionFirst is sorted with Version at the front: the form that is sent, and in which the plugin stores inline policies.
func versionFirst(text string) string {
	document, ok := parse(text)
	version := document["Version"]
	if !ok || version == nil || len(document) == 1 {
		return sorted(text)
	}
	delete(document, "Version")
	return `{"Version":` + encode(version) + "," + encode(document)[1:]
}

// planSpelt plans a policy that is new or has changed in the form that the plugin gives it.
func planSpelt(name string, spell func(string) string) func(*res.Planning) error {
	return func(p *res.Planning) error {
		if p.Has(name) && p.Changed(name) {
			p.Set(name, spell(p.Str(name)))
		}
		return nil
	}
}

// received is a policy as IAM returns it, which is percent-encoded.
func received(document *string) string {
	if text, err := url.PathUnescape(aws.ToString(document)); err == nil {
		return text
	}
	return *document
}

// meaning is a text that two policies share if they differ only in ways that IAM ignores or brings about
// itself: layout, order, one value or a list of one, quotes around a condition's value, an empty Sid, and an
// account's id or the ARN of its root.
func meaning(text string) string {
	document, ok := parse(text)
	if !ok {
		return text
	}
	document["Statement"] = setOf(document["Statement"], statementMeaning)
	return encode(document)
}

func statementMeaning(item any) string {
	statement, _ := item.(map[string]any)
	for key, v := range statement {
		switch key {
		case "Sid":
			if v == "" {
				delete(statement, key)
			}
		case "Action", "NotAction", "Resource", "NotResource":
			statement[key] = setOf(v, encode)
		case "Principal", "NotPrincipal":
			principals, _ := v.(map[string]any)
			for kind, ids := range principals {
				principals[kind] = setOf(ids, principalMeaning)
			}
		case "Condition":
			tests, _ := v.(map[string]any)
			for _, test := range tests {
				variables, _ := test.(map[string]any)
				for variable, values := range variables {
					variables[variable] = setOf(values, valueMeaning)
				}
			}
			if tests != nil && len(tests) == 0 {
				delete(statement, key)
			}
		}
	}
	return encode(item)
}

func principalMeaning(id any) string {
	text, _ := id.(string)
	if parsed, err := arn.Parse(text); err == nil && parsed.Service == "iam" && parsed.Resource == "root" {
		id = parsed.AccountID
	}
	return encode(id)
}

func valueMeaning(v any) string {
	switch v.(type) {
	case bool, json.Number:
		v = fmt.Sprint(v)
	}
	return encode(v)
}

// setOf gives the meanings, in order and each once, of the items of a list, or of one item without a list.
func setOf(v any, mean func(any) string) []string {
	items, isList := v.([]any)
	if !isList {
		items = []any{v}
	}
	meanings := res.Map(items, mean)
	slices.Sort(meanings)
	return slices.Compact(meanings)
}
