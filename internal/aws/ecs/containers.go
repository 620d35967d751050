package ecs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/schemas"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/aws/smithy-go/transport/http/protocol/awsjson"

	"plumb/internal/aws/res"
	"plumb/internal/diag"
)

// container_definitions is the API's own JSON, so the SDK's schema checks it and
// the SDK's protocol converts it: no member can be missing here.

const containersKey = "containerDefinitions"

// object is a JSON object whose keys are spelt as the API spells them.
type object = map[string]any

// parseContainers checks a document, drops its nulls and corrects the case of its keys.
func parseContainers(document string) ([]any, error) {
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil || decoder.More() {
		return nil, errors.New("must be JSON: a list of containers, as jsonencode([{ name = …, image = … }]) gives")
	}
	if _, ok := tree.([]any); !ok {
		return nil, errors.New("must be a list of containers, even if there is only one")
	}
	checked, err := conform(tree, schemas.TaskDefinition.Member(containersKey), "")
	if err != nil {
		return nil, err
	}
	if len(checked.([]any)) == 0 {
		return nil, errors.New("must have at least one container")
	}
	return checked.([]any), nil
}

func conform(v any, s *smithy.Schema, path string) (_ any, err error) {
	want := "a string"
	switch s.Type() {
	case smithy.ShapeTypeStructure, smithy.ShapeTypeUnion, smithy.ShapeTypeMap:
		if members, ok := v.(object); ok {
			return conformObject(members, s, path)
		}
		want = "an object"
	case smithy.ShapeTypeList:
		if items, ok := v.([]any); ok {
			items = slices.DeleteFunc(items, func(item any) bool { return item == nil })
			for i := 0; i < len(items) && err == nil; i++ {
				items[i], err = conform(items[i], s.ListMember(), fmt.Sprintf("%s[%d]", path, i))
			}
			return items, err
		}
		want = "a list"
	case smithy.ShapeTypeInteger:
		if n, ok := v.(json.Number); ok {
			if _, err := strconv.ParseInt(n.String(), 10, 32); err == nil {
				return v, nil
			}
		}
		want = "a whole number, without quotes"
	case smithy.ShapeTypeBoolean:
		if _, ok := v.(bool); ok {
			return v, nil
		}
		want = "true or false, without quotes"
	default:
		if _, ok := v.(string); ok {
			return v, nil
		}
	}
	return nil, fmt.Errorf("must have %s at %s", want, path)
}

func conformObject(given object, s *smithy.Schema, path string) (_ object, err error) {
	checked := make(object, len(given))
	for _, key := range slices.Sorted(maps.Keys(given)) {
		name, member := key, s.MapValue()
		if member == nil {
			member = memberOf(s, key)
		}
		switch {
		case given[key] == nil: // modules write null for whatever is not set, under any name
			continue
		case member == nil:
			names := slices.Values(slices.Sorted(maps.Keys(s.Members())))
			return nil, fmt.Errorf("has the key %q in %s, which ECS does not know and would ignore.%s", key, path, diag.Suggest(key, names))
		case s.Type() != smithy.ShapeTypeMap:
			name = member.MemberName()
		}
		if checked[name] != nil {
			return nil, fmt.Errorf("has %s twice in %s, in different case", name, path)
		}
		if checked[name], err = conform(given[key], member, path+"."+name); err != nil {
			return nil, err
		}
	}
	return checked, nil
}

// memberOf ignores case, as the plugin does.
func memberOf(s *smithy.Schema, key string) *smithy.Schema {
	if member := s.Member(key); member != nil {
		return member
	}
	for name, member := range s.Members() {
		if strings.EqualFold(name, key) {
			return member
		}
	}
	return nil
}

func checkContainers(document string) error {
	return res.Err(parseContainers(document))
}

func wire() (*awsjson.Protocol, *smithy.OperationSchema) {
	return awsjson.New11(schemas.AmazonEC2ContainerServiceV20141113),
		smithy.NewOperationSchema(schemas.RegisterTaskDefinition, schemas.RegisterTaskDefinitionRequest, schemas.TaskDefinition)
}

func decodeContainers(document string) ([]types.ContainerDefinition, error) {
	containers, err := parseContainers(document)
	if err != nil {
		return nil, fmt.Errorf("container_definitions %w", err)
	}
	body := []byte(encode(object{containersKey: containers}))
	reply := &smithyhttp.Response{Response: &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body))}}
	var definition types.TaskDefinition
	protocol, operation := wire()
	err = protocol.DeserializeResponse(context.Background(), operation, ecs.TypeRegistry, reply, &definition)
	return definition.ContainerDefinitions, err
}

// encodeContainers gives the document as the plugin stores it.
func encodeContainers(containers []types.ContainerDefinition) (string, error) {
	request := smithyhttp.NewStackRequest().(*smithyhttp.Request)
	protocol, operation := wire()
	if err := protocol.SerializeRequest(context.Background(), operation, &ecs.RegisterTaskDefinitionInput{ContainerDefinitions: containers}, request); err != nil {
		return "", err
	}
	var body map[string][]any
	if err := json.NewDecoder(request.GetStream()).Decode(&body); err != nil {
		return "", err
	}
	return encode(sortContainers(body[containersKey])), nil
}

func encode(tree any) string {
	text, _ := json.Marshal(tree) // it came from JSON
	return string(text)
}

// sortContainers orders by name what ECS may give back in another order.
func sortContainers(containers []any) []any {
	byName := func(v any) {
		items, _ := v.([]any)
		name := func(item any) string {
			s, _ := item.(object)["name"].(string)
			return s
		}
		slices.SortStableFunc(items, func(a, b any) int { return cmp.Compare(name(a), name(b)) })
	}
	byName(containers)
	for _, c := range containers {
		byName(c.(object)["environment"])
		byName(c.(object)["secrets"])
	}
	return containers
}

// meaningOfContainers is equal for two documents that give the same task.
func meaningOfContainers(document, networkMode string) string {
	containers, err := parseContainers(document)
	if err != nil {
		return document
	}
	for _, c := range containers {
		c := c.(object)
		dropDefaults(c, object{"essential": true, "cpu": json.Number("0"), "versionConsistency": "enabled"})
		dropDefaults(c["healthCheck"], object{"interval": json.Number("30"), "timeout": json.Number("5"), "retries": json.Number("3")})
		dropDefaults(c["restartPolicy"], object{"restartAttemptPeriod": json.Number("300")})
		ports, _ := c["portMappings"].([]any)
		for _, port := range ports {
			dropDefaults(port, object{"protocol": "tcp", "hostPort": json.Number("0")})
			if networkMode == "awsvpc" || networkMode == "host" {
				dropDefaults(port, object{"hostPort": port.(object)["containerPort"]})
			}
		}
		dropEmpty(c)
	}
	return encode(sortContainers(containers))
}

func dropDefaults(v any, defaults object) {
	members, _ := v.(object)
	for key, usual := range defaults {
		if members[key] == usual {
			delete(members, key)
		}
	}
}

// dropEmpty removes the lists and objects that hold nothing, and reports whether v is then one.
func dropEmpty(v any) bool {
	switch v := v.(type) {
	case object:
		maps.DeleteFunc(v, func(_ string, member any) bool { return dropEmpty(member) })
		return len(v) == 0
	case []any:
		for _, item := range v {
			dropEmpty(item)
		}
		return len(v) == 0
	}
	return false
}
