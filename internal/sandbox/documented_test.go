package sandbox_test

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"plumb/internal/sandbox/sandboxtest"
)

// TestDocumentedRefusals sends requests in order, and holds each reply to what the service's API reference says.
func TestDocumentedRefusals(t *testing.T) {
	const (
		ok      = `^200`
		scaled  = `"ServiceNamespace":"dynamodb","ResourceId":"table/t","ScalableDimension":"dynamodb:table:ReadCapacityUnits"`
		alarm   = `{"AlarmName":"a","Namespace":"n","MetricName":"m","Statistic":"Sum","Threshold":1,"ComparisonOperator":"GreaterThanThreshold",`
		token   = `"ClientRequestToken":"0123456789abcdef0123456789abcdef",`
		policy  = `PolicyName=p&PolicyDocument=` + `{"Version":"2012-10-17","Statement":{"Effect":"Deny","Action":"*","Resource":"*"}}`
		action  = `{` + scaled + `,"Schedule":"rate(1 day)","ScalableTargetAction":{"MinCapacity":1},"ScheduledActionName":`
		service = `{"NamespaceId":"$id","DnsConfig":{"DnsRecords":[{"Type":"A","TTL":1}]},"Name":`
	)
	services := map[string]string{
		"ssm": "AmazonSSM", "secretsmanager": "secretsmanager", "application-autoscaling": "AnyScaleFrontendService",
		"monitoring": "GraniteServiceVersion20100801", "servicediscovery": "Route53AutoNaming_v20170314", "ecs": "AmazonEC2ContainerServiceV20141113",
	}
	s, _ := sandboxtest.Open(t)
	lastID, ids := "", regexp.MustCompile(`(ns|srv)-\w+`)
	for _, c := range []struct{ action, body, want string }{
		{"ssm:DescribeParameters", `{"NextToken":"x"}`, `"InvalidNextToken"`},
		{"monitoring:DescribeAlarms", `{"NextToken":"x"}`, `"InvalidNextToken"`},
		{"monitoring:PutMetricAlarm", alarm + `"Period":60,"EvaluationPeriods":1440}`, ok},
		{"monitoring:PutMetricAlarm", alarm + `"Period":60,"EvaluationPeriods":1441}`, "ValidationError"},
		{"monitoring:PutMetricAlarm", alarm + `"Period":3600,"EvaluationPeriods":168}`, ok},
		{"monitoring:PutMetricAlarm", alarm + `"Period":3600,"EvaluationPeriods":169}`, "ValidationError"},

		{"application-autoscaling:DescribeScalableTargets", `{"ServiceNamespace":"ecs","NextToken":"x"}`, "InvalidNextTokenException"},
		{"application-autoscaling:RegisterScalableTarget", `{` + scaled + `,"MinCapacity":1,"MaxCapacity":2}`, ok},
		{"application-autoscaling:PutScheduledAction", action + `"a b"}`, ok},
		{"application-autoscaling:PutScheduledAction", action + `"a:b"}`, "ValidationException"},
		{"application-autoscaling:PutScalingPolicy", `{` + scaled + `,"PolicyName":"p","PolicyType":"StepScaling","StepScalingPolicyConfiguration":{}}`, "not support"},

		{"secretsmanager:CreateSecret", `{"Name":"empty"}`, ok},
		{"secretsmanager:DescribeSecret", `{"SecretId":"empty"}`, `"Name":"empty"}$`},
		{"secretsmanager:CreateSecret", `{` + token + `"Name":"s","SecretString":"one"}`, ok},
		{"secretsmanager:CreateSecret", `{` + token + `"Name":"s","SecretString":"one"}`, ok},
		{"secretsmanager:CreateSecret", `{` + token + `"Name":"s","SecretString":"two"}`, "ResourceExistsException"},
		{"secretsmanager:UpdateSecret", `{` + token + `"SecretId":"s","SecretString":"one"}`, "ResourceExistsException"},

		{"servicediscovery:CreateHttpNamespace", `{"Name":"arn:x"}`, "InvalidInput"},
		{"servicediscovery:CreatePublicDnsNamespace", `{"Name":"example.com"}`, ok},
		{"servicediscovery:CreateService", service + `"web-"}`, "InvalidInput"},
		{"servicediscovery:CreateService", service + `"_web._tcp"}`, ok},
		{"servicediscovery:RegisterInstance", `{"ServiceId":"$id","InstanceId":"i","Attributes":{"a":"b"}}`, "InvalidInput"},
		{"servicediscovery:RegisterInstance", `{"ServiceId":"$id","InstanceId":"i","Attributes":{"AWS_INSTANCE_IPV4":"10.0.0.1"}}`, ok},

		{"ecs:PutAccountSettingDefault", `{"name":"tagResourceAuthorization","value":"disabled"}`, "InvalidParameterException"},

		{"iam:CreatePolicy", policy + "&Path=/a*/", "ValidationError"},
		{"iam:CreatePolicy", policy + "&Path=/a/", ok},
		{"iam:CreateRole", "RoleName=r&AssumeRolePolicyDocument=" + trust, ok},
		{"iam:UpdateRole", "RoleName=r&MaxSigninSessionDuration=3600&ResetMaxSigninSessionDuration=true", "ValidationError"},
		{"iam:UpdateRole", "RoleName=r&Description=%C2%A0", "ValidationError"},
		{"iam:PutRolePermissionsBoundary", "RoleName=r&PermissionsBoundary=arn:aws:iam::aws:policy/aws-service-role/AmazonECSServiceRolePolicy", "PolicyNotAttachable"},
	} {
		name, operation, _ := strings.Cut(c.action, ":")
		body, header := strings.ReplaceAll(c.body, "$id", lastID), http.Header{"Authorization": {"Credential=key/date/us-east-1/" + name + "/aws4_request"}}
		if name == "iam" {
			body += "&Version=2010-05-08&Action=" + operation
		} else {
			header.Set("X-Amz-Target", services[name]+"."+operation)
		}
		request := sandboxtest.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, "http://localhost/", strings.NewReader(body)))
		request.Header = header
		reply, err := s.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		got := reply.Status + " " + string(sandboxtest.Must(io.ReadAll(reply.Body)))
		reply.Body.Close()
		if !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s %s: got %s, want %s", c.action, body, got, c.want)
		}
		if id := ids.FindString(got); id != "" {
			lastID = id
		}
	}
}
