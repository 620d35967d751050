package conform

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/res"
	"plumb/internal/provider"
	"plumb/internal/sandbox/api"
)

// These are answers that AWS documents and the sandbox never gives, and other rules of its reference.

// onFixture runs do on the objects of the fixture at "SERVICE/testdata/TYPE/NAME.tf".
func onFixture(t *testing.T, path string, do func(s session, objects state)) {
	i := slices.IndexFunc(types(), func(typ *res.Type) bool { return typeName(typ) == filepath.Base(filepath.Dir(path)) })
	newWorld(t, load(t, types()[i], filepath.Join("..", path))).run(t, func(s session) { do(s, s.create(variant{})) })
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// intercept answers in the sandbox's place the calls of an operation for which answer gives a status.
func (s session) intercept(operation string, answer func(request string) (status int, body string)) {
	next := s.echo.next
	s.echo.next = transport(func(r *http.Request) (*http.Response, error) {
		request, err := io.ReadAll(r.Body)
		if err != nil {
			return nil, err
		}
		form, _ := url.ParseQuery(string(request))
		if form.Get("Action") == operation || strings.HasSuffix(r.Header.Get("X-Amz-Target"), "."+operation) {
			if status, body := answer(string(request)); status != 0 {
				return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}, nil
			}
		}
		r = r.Clone(r.Context())
		r.Body = io.NopCloser(bytes.NewReader(request))
		return next.RoundTrip(r)
	})
}

// refuseForAMinute answers an operation with an error, from its first call until a minute later.
func (s session) refuseForAMinute(operation, body string) {
	var first time.Time
	s.intercept(operation, func(string) (int, string) {
		if first.IsZero() {
			first = time.Now()
		}
		if time.Since(first) > time.Minute {
			return 0, ""
		}
		return http.StatusBadRequest, body
	})
	s.Cleanup(func() {
		if first.IsZero() {
			s.Errorf("%s was not called", operation)
		}
	})
}

// setting is the variant in which the subject has these arguments.
func (s session) setting(arguments map[string]cty.Value) variant {
	return variant{amend: func(b *block, config cty.Value) cty.Value {
		for name, v := range arguments {
			if b == s.subject {
				config = with(config, name, v)
			}
		}
		return config
	}}
}

func (s session) isGone(objects state) bool {
	o, err := s.driver(s.subject).read(objects[s.subject].Object)
	must(s.T, err)
	return o.Value.IsNull()
}

func TestAPurgedServiceIsGone(t *testing.T) {
	onFixture(t, "ecs/testdata/aws_ecs_service/classic.tf", func(s session, objects state) {
		s.intercept("DescribeServices", func(string) (int, string) { return 400, `{"__type":"ServiceNotFoundException"}` })
		if !s.isGone(objects) {
			s.Error("the service is still there")
		}
	})
}

func TestAProviderThatItsClusterListsIsNotGone(t *testing.T) {
	onFixture(t, "ecs/testdata/aws_ecs_capacity_provider/managed.tf", func(s session, objects state) {
		s.intercept("DescribeCapacityProviders", func(request string) (int, string) {
			if strings.Contains(request, `"cluster"`) {
				return 0, ""
			}
			return 200, `{"failures":[{"arn":"managed","reason":"MISSING"}]}`
		})
		if s.isGone(objects) {
			s.Error("the capacity provider was dropped")
		}
	})
}

func TestASharedServiceIsFoundByItsARN(t *testing.T) {
	onFixture(t, "discovery/testdata/aws_service_discovery_service/http.tf", func(s session, objects state) {
		for _, operation := range []string{"GetService", "DeleteService"} {
			s.intercept(operation, func(request string) (int, string) {
				if strings.Contains(request, "arn:") {
					return 0, ""
				}
				return 400, `{"__type":"ServiceNotFound"}`
			})
		}
		if s.isGone(objects) {
			s.Error("the service was dropped")
		}
		if s.destroy(objects, []*block{s.subject}); !s.isGone(objects) {
			s.Error("the service was not deleted")
		}
		foreign := cty.StringVal("arn:aws:servicediscovery:us-east-1:111122223333:namespace/ns-1")
		_, err := s.driver(s.subject).plan(provider.Object{}, with(objects[s.subject].config, "namespace_id", foreign))
		if err == nil || !strings.Contains(err.Error(), "shared namespace") {
			s.Errorf("the plan of a service in another account's namespace: %v", err)
		}
	})
}

func TestAFailedClusterIsAnError(t *testing.T) {
	for status, want := range map[string]string{`"FAILED"`: "as FAILED", `"ACTIVE","attachmentsStatus":"UPDATE_FAILED"`: "UPDATE_FAILED"} {
		onFixture(t, "ecs/testdata/aws_ecs_cluster_capacity_providers/all.tf", func(s session, objects state) {
			s.intercept("DescribeClusters", func(string) (int, string) {
				name := objects[s.subject].Value.GetAttr("id").AsString()
				return 200, `{"clusters":[{"clusterName":"` + name + `","capacityProviders":["FARGATE"],"status":` + status + `}]}`
			})
			if _, err := s.driver(s.subject).delete(objects[s.subject].Object); err == nil || !strings.Contains(err.Error(), want) {
				s.Errorf("with the status %s: %v", status, err)
			}
		})
	}
}

func TestABusyObjectIsWaitedFor(t *testing.T) {
	for path, c := range map[string]struct{ operations, refusal string }{
		"ecs/testdata/aws_ecs_capacity_provider/group.tf": {"CreateCapacityProvider DeleteCapacityProvider", `{"__type":"UpdateInProgressException"}`},
		"iam/testdata/aws_iam_role/named.tf":              {"TagRole UntagRole DeleteRole", "<ErrorResponse><Error><Code>ConcurrentModification</Code></Error></ErrorResponse>"},
	} {
		onFixture(t, path, func(s session, objects state) {
			for operation := range strings.FieldsSeq(c.operations) {
				s.refuseForAMinute(operation, c.refusal)
			}
			objects, _, err := s.converge(objects, s.setting(map[string]cty.Value{"tags": cty.MapVal(map[string]cty.Value{"other": cty.StringVal("1")})}))
			must(s.T, err)
			s.destroy(objects, s.blocks)
			s.create(variant{})
		})
	}
}

func TestTaggingAuthorizationIsSwitchedOff(t *testing.T) {
	onFixture(t, "ecs/testdata/aws_ecs_account_setting_default/all.tf", func(s session, _ state) {
		objects := s.create(s.setting(map[string]cty.Value{"name": cty.StringVal("tagResourceAuthorization"), "value": cty.StringVal("on")}))
		s.destroy(objects, s.blocks)
		o, err := s.driver(s.subject).read(objects[s.subject].Object)
		must(s.T, err)
		if value := o.Value.GetAttr("value").AsString(); value != "off" {
			s.Errorf("the setting is %s", value)
		}
	})
}

func TestADeletedParameterNameRests(t *testing.T) {
	onFixture(t, "ssm/testdata/aws_ssm_parameter/plain.tf", func(s session, objects state) {
		at := map[string]time.Time{}
		s.sandbox.Watch(func(seen api.Seen) { at[seen.Operation] = time.Now() })
		s.destroy(objects, s.blocks)
		pause := func(v variant) time.Duration {
			s.create(v)
			return at["PutParameter"].Sub(at["DeleteParameter"])
		}
		if d := pause(s.setting(map[string]cty.Value{"name": cty.StringVal("/another/name")})); d > time.Second {
			s.Errorf("another name waited for %s", d)
		}
		if d := pause(variant{}); d < 30*time.Second || d > 31*time.Second {
			s.Errorf("the name was used again after %s", d)
		}
	})
}

// userEnv is the environment before TestPlugin replaces the home directory, and with it the module cache.
var userEnv = os.Environ()

func TestRegionsAreThoseOfTheSDK(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/aws/aws-sdk-go-v2")
	list.Env = userEnv
	dir, err := list.Output()
	must(t, err)
	text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "internal/endpoints/awsrulesfn/partitions.json"))
	must(t, err)
	var sdk struct {
		Partitions []struct {
			Regions map[string]struct{ Description string }
		}
	}
	if must(t, json.Unmarshal(text, &sdk)); len(sdk.Partitions) == 0 {
		t.Fatal("the SDK lists no partition")
	}
	onFixture(t, "account/testdata/data.aws_region/default.tf", func(s session, objects state) {
		for _, partition := range sdk.Partitions {
			for name, region := range partition.Regions {
				if strings.HasSuffix(name, "-global") {
					continue
				}
				got, err := s.driver(s.subject).readData(with(objects[s.subject].config, "name", cty.StringVal(name)))
				if err != nil || got.GetAttr("description").AsString() != region.Description {
					s.Errorf("%s is %q in the SDK: %v", name, region.Description, err)
				}
			}
		}
	})
}
