package rules

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/review"
)

const taskType = "aws_ecs_task_definition"

var taskTypes = []string{taskType}

// container is what the rules read of a ContainerDefinition. Keys match in any
// case, as they do for the provider.
type container struct {
	Name, Image               string
	Essential                 *bool
	Privileged                bool
	Memory, MemoryReservation int64
	PortMappings              []portMapping
	DependsOn                 []struct{ ContainerName, Condition string }
	VolumesFrom               []struct{ SourceContainer string }
	MountPoints               []struct{ SourceVolume string }
	Links                     []string
	Secrets                   []struct{}
	HealthCheck               *struct{}
	LogConfiguration          struct {
		LogDriver     string
		Options       map[string]string
		SecretOptions []struct{}
	}
}

type portMapping struct {
	Name                    string
	ContainerPort, HostPort int64
	ContainerPortRange      string
}

func (c container) essential() bool { return c.Essential == nil || *c.Essential }

func (m portMapping) covers(port int64) bool {
	from, to, _ := strings.Cut(m.ContainerPortRange, "-")
	low, _ := strconv.ParseInt(from, 10, 64)
	high, _ := strconv.ParseInt(to, 10, 64)
	return port == m.ContainerPort || low <= port && port <= high
}

// task is a task definition.
type task struct {
	field
	object *review.Object
	// containers is empty if they are not known, or not what the provider would accept.
	containers []container
	secret     bool
}

func (c *check) task(o *review.Object) *task {
	document := planned(o).get("container_definitions").text()
	return &task{field: planned(o), object: o, containers: c.parse(document.s), secret: document.secret}
}

func (c *check) parse(document string) []container {
	if parsed, ok := c.documents.Load(document); ok {
		return parsed.([]container)
	}
	var containers []container
	if json.Unmarshal([]byte(document), &containers) != nil {
		containers = nil
	}
	c.documents.Store(document, containers)
	return containers
}

// onTask passes over an update, which registers nothing: it only changes tags.
func onTask(run func(*check, *task)) func(*check) {
	return func(c *check) {
		if c.object.Action.Creates() {
			run(c, c.task(c.object))
		}
	}
}

// quote is for a string that was read from container_definitions.
func (t *task) quote(s string) text { return text{s: s, secret: t.secret} }

func (t *task) names() choices {
	var names choices
	for _, c := range t.containers {
		names = append(names, t.quote(c.Name))
	}
	return names
}

func (t *task) container(name string) *container {
	if i := indexOf(t.containers, name); i >= 0 {
		return &t.containers[i]
	}
	return nil
}

func indexOf(containers []container, name string) int {
	return slices.IndexFunc(containers, func(c container) bool { return c.Name == name })
}

// lacks reports whether the task certainly has no such container.
func (t *task) lacks(name text) bool {
	return len(t.containers) > 0 && name.s != "" && t.container(name.s) == nil
}

// volumes lists the names of the task's volumes, if all are known.
func (t *task) volumes() (names choices, known bool) {
	for _, volume := range t.each("volume") {
		name := volume.get("name")
		if !name.known() {
			return nil, false
		}
		names = append(names, name.text())
	}
	return names, t.get("volume").known()
}

// networkMode is empty if it is not known. ECS API, RegisterTaskDefinition:
// the default is bridge.
func (t *task) networkMode() text {
	if unset(t.object, "network_mode") {
		return text{s: "bridge", secret: t.get("network_mode").value.IsMarked()}
	}
	return t.get("network_mode").text()
}

func (t *task) requires(compatibility string) bool {
	return slices.ContainsFunc(review.Elements(t.value, "requires_compatibilities"), func(v cty.Value) bool {
		return review.String(v) == compatibility
	})
}

// inside is a place in one container of the task definition being checked: a
// key, then optionally an index and a key. The provider sorts containers, so
// their written order has to come from the configuration.
func (c *check) inside(of container, key string, rest ...cty.PathStep) field {
	const name = "container_definitions"
	at := c.get(name)
	if i := indexOf(c.parse(configured(c.object).string(name)), of.Name); i >= 0 {
		at.path = append(at.path.IndexInt(i).GetAttr(key), rest...)
	}
	return at
}

func entry(i int, key string) cty.Path { return cty.IndexIntPath(i).GetAttr(key) }
