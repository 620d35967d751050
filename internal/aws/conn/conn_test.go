package conn

import (
	"crypto/sha1"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/testenv"
)

const role = "arn:aws:iam::111122223333:role/"

func TestCredentials(t *testing.T) {
	files := map[string]string{
		"token": "jwt",
		"other": "[elsewhere]\naws_access_key_id=other\naws_secret_access_key=s\n",
		".aws/config": `[profile keys]
region=eu-west-1
aws_access_key_id=profile
aws_secret_access_key=s
[profile role]
source_profile=keys
role_arn=` + role + `fromprofile
[profile sso]
sso_start_url=start
sso_region=us-east-1
sso_account_id=111122223333
sso_role_name=r
`,
		fmt.Sprintf(".aws/sso/cache/%x.json", sha1.Sum([]byte("start"))): `{"accessToken":"a","expiresAt":"2999-01-01T00:00:00Z"}`,
	}
	for _, c := range []struct{ name, block, env, want string }{
		{"environment", ``, "", "GetCallerIdentity test us-east-1"},
		{"keys", "access_key=\"k\"\nsecret_key=\"s\"\nprofile=\"keys\"", "", "GetCallerIdentity k us-east-1"},
		{"profile over environment", `profile="keys"`, "AWS_REGION=", "GetCallerIdentity profile eu-west-1"},
		{"other file", "profile=\"elsewhere\"\nshared_credentials_files=[\"~/other\"]", "", "GetCallerIdentity other us-east-1"},
		{"role in profile", "profile=\"role\"\nsts_region=\"us-west-2\"", "", "AssumeRole profile us-west-2; GetCallerIdentity fromprofile us-west-2"},
		{"sso", `profile="sso"`, "", "; GetCallerIdentity sso us-east-1"},
		{"chain", `assume_role { role_arn="` + role + "a\" }\n" + `assume_role { role_arn="` + role + `b" }`, "",
			"AssumeRole test us-east-1; AssumeRole a us-east-1; GetCallerIdentity b us-east-1"},
		{"web identity", `assume_role_with_web_identity { web_identity_token_file="~/token" }` + "\n" + `assume_role { role_arn="` + role + `a" }`,
			"AWS_ROLE_ARN=" + role + "web", "AssumeRoleWithWebIdentity; AssumeRole web us-east-1; GetCallerIdentity a us-east-1"},
		{"both skipped", "skip_credentials_validation=true\nskip_requesting_account_id=true", "", ""},
		{"FIPS gives way to an endpoint", "use_fips_endpoint=true", "", "GetCallerIdentity test us-east-1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			home := testenv.Dir(t, files)
			isolate(t, append(strings.Fields(c.env), "HOME="+home, "USERPROFILE="+home, "AWS_CONFIG_FILE="+filepath.Join(home, ".aws", "config"))...)
			f := serve(t)
			open(t, fmt.Sprintf("%s\nendpoints {\nsts=%q\nsso=%[2]q\n}", c.block, f.URL), Options{})
			if got := f.calls(); got != c.want {
				t.Errorf("calls: %s\nwant:  %s", got, c.want)
			}
		})
	}
}

func TestRoleArgumentsAreSent(t *testing.T) {
	f := serve(t)
	isolate(t, "AWS_ENDPOINT_URL="+f.URL, "TF_APPEND_USER_AGENT=ci/1")
	open(t, `user_agent = ["team/2 (x)"]
	assume_role {
		role_arn = "`+role+`a"
		session_name = "name"
		duration = "1h"
		external_id = "ext"
		source_identity = "me"
		policy = "{}"
		policy_arns = ["arn:p"]
		tags = {k = "v"}
		transitive_tag_keys = ["k"]
	}`, Options{})
	for key, want := range map[string]string{
		"RoleSessionName": "name", "DurationSeconds": "3600", "ExternalId": "ext", "SourceIdentity": "me", "Policy": "{}",
		"PolicyArns.member.1.arn": "arn:p", "Tags.member.1.Value": "v", "TransitiveTagKeys.member.1": "k",
	} {
		if got := f.seen[0].Form.Get(key); got != want {
			t.Errorf("%s = %q, want %q", key, got, want)
		}
	}
	if got := f.seen[1].UserAgent(); !strings.HasSuffix(got, " Plumb team/2 (x) ci/1") {
		t.Errorf("User-Agent: %s", got)
	}
}

func TestRefusals(t *testing.T) {
	for block, want := range map[string]string{
		`allowed_account_ids = ["1"]`:              "error: Wrong AWS account",
		`allowed_account_ids = ["111122223333"]`:   "",
		`forbidden_account_ids = ["111122223333"]`: "error: Wrong AWS account",
		`forbidden_account_ids = ["1"]`:            "",
		"allowed_account_ids = [\"1\"]\nskip_credentials_validation = true\nskip_requesting_account_id = true": "error: Cannot check the AWS account",
		`region = "moon"`: "error: Invalid AWS region",
		"region = \"moon\"\nskip_region_validation = true": "",
		`access_key = "k"`:                  "error: Cannot load the AWS settings",
		`profile = "absent"`:                "error: Cannot load the AWS settings",
		`tag_policy_compliance = "error"`:   "error: Tag policies are not checked",
		`tag_policy_compliance = "warning"`: "warning: Tag policies are not checked",
		`assume_role {}`:                    "warning: No role to assume",
		"assume_role {}\nassume_role {}":    "error: Cannot load the AWS settings",
		`assume_role { duration = "1s" }`:   "error: Invalid AWS provider setting: duration",
		`max_retries = 1.5`:                 "error: Invalid AWS provider setting: max_retries",
		`retry_mode = "eager"`:              "error: Invalid AWS provider setting: retry_mode",
		"default_tags {}\ndefault_tags {}":  "error: Invalid AWS provider setting: default_tags",
	} {
		isolate(t, "AWS_ENDPOINT_URL="+serve(t).URL)
		a, diags := Open(t.Context(), parse(t, block), Options{})
		if got := said(diags); !strings.HasPrefix(got, want) || (want == "") != (got == "") || (a == nil) != diags.HasErrors() {
			t.Errorf("%s\ngives %q, want %q", block, got, want)
		}
	}
}

func TestUnknownSettings(t *testing.T) {
	unknown := map[string]cty.Value{}
	for name, ty := range Schema().Type().AttributeTypes() {
		unknown[name] = cty.UnknownVal(ty)
	}
	isolate(t, "AWS_ENDPOINT_URL="+serve(t).URL)
	a, diags := Open(t.Context(), cty.ObjectVal(unknown), Options{})
	if diags.HasErrors() || !a.DefaultTagsUnknown || !strings.Contains(said(diags), "parts of assume_role that") {
		t.Errorf("account %+v, diagnostics:\n%s", a, said(diags))
	}
}

func TestEndpoints(t *testing.T) {
	general, own, block := serve(t), serve(t), serve(t)
	isolate(t, "AWS_ENDPOINT_URL="+general.URL, "AWS_ENDPOINT_URL_ECS="+own.URL, "AWS_ENDPOINT_URL_CLOUDWATCH_LOGS="+own.URL)
	r := open(t, fmt.Sprintf("endpoints {\ncloudwatchlog=%q\nelasticloadbalancingv2=%[1]q\n}", block.URL), Options{}).In("eu-west-1")
	_, _ = ECS(r).ListClusters(t.Context(), nil)
	_, _ = Logs(r).DescribeLogGroups(t.Context(), nil)
	_, _ = ELB(r).DescribeLoadBalancers(t.Context(), nil)
	for f, want := range map[*fake]string{
		general: "GetCallerIdentity test us-east-1",
		own:     "ListClusters test eu-west-1",
		block:   "DescribeLogGroups test eu-west-1; DescribeLoadBalancers test eu-west-1",
	} {
		if got := f.calls(); got != want {
			t.Errorf("calls: %s\nwant:  %s", got, want)
		}
	}
}

func TestProxy(t *testing.T) {
	proxy := serve(t)
	isolate(t, "AWS_ENDPOINT_URL=http://sts.invalid")
	open(t, fmt.Sprintf("http_proxy = %q", proxy.URL), Options{})
	if len(proxy.seen) != 1 || proxy.seen[0].Host != "sts.invalid" {
		t.Errorf("the proxy saw %q", proxy.calls())
	}
}

func TestCertificates(t *testing.T) {
	server := httptest.NewUnstartedServer(&fake{})
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	isolate(t, "AWS_ENDPOINT_URL="+server.URL)
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, diags := Open(t.Context(), parse(t, ""), Options{}); !strings.Contains(said(diags), "certificate") {
		t.Errorf("an unknown certificate gives %q", said(diags))
	}
	open(t, fmt.Sprintf("custom_ca_bundle = %q", bundle), Options{})
	open(t, "insecure = true", Options{})
}

func TestSandboxUsesNothingElse(t *testing.T) {
	decoy, sandbox := serve(t), &fake{}
	env := []string{"AWS_REGION=", "AWS_DEFAULT_REGION=eu-west-1", "AWS_PROFILE=absent", "AWS_CA_BUNDLE=absent", "AWS_USE_FIPS_ENDPOINT=true"}
	for _, name := range strings.Fields(`AWS_ENDPOINT_URL AWS_ENDPOINT_URL_ECS AWS_ENDPOINT_URL_STS TF_AWS_STS_ENDPOINT HTTPS_PROXY
		AWS_EC2_METADATA_SERVICE_ENDPOINT AWS_CONTAINER_CREDENTIALS_FULL_URI`) {
		env = append(env, name+"="+decoy.URL)
	}
	isolate(t, env...)
	a := open(t, fmt.Sprintf(`profile = "absent"
		custom_ca_bundle = "absent"
		sts_region = "us-west-2"
		allowed_account_ids = ["1"]
		https_proxy = %q
		assume_role { role_arn = %q }
		endpoints { ecs = %[1]q }`, decoy.URL, role+"a"), Options{Sandbox: sandbox})
	if _, err := ECS(a.In("")).ListClusters(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	if got := sandbox.calls(); got != "GetCallerIdentity sandbox eu-west-1; ListClusters sandbox eu-west-1" || decoy.calls() != "" {
		t.Errorf("the sandbox saw %q, the decoy %q", got, decoy.calls())
	}
	if host := sandbox.seen[1].URL.Host; host != "ecs.eu-west-1.amazonaws.com" {
		t.Errorf("the request is addressed to %s", host)
	}
}

func TestTags(t *testing.T) {
	isolate(t, "TF_AWS_DEFAULT_TAGS_A=env", "TF_AWS_DEFAULT_TAGS_B=env", "TF_AWS_IGNORE_TAGS_KEYS=x, y", "TF_AWS_IGNORE_TAGS_KEY_PREFIXES=k8s,")
	a := open(t, `default_tags { tags = {A = "block", C = null} }
		ignore_tags { keys = ["z"] }`, Options{Sandbox: &fake{}})
	if !maps.Equal(a.DefaultTags, map[string]string{"A": "block", "B": "env"}) {
		t.Errorf("default tags: %v", a.DefaultTags)
	}
	for key, want := range map[string]bool{"y": true, "z": true, "k8s/a": true, "aws:x": true, "zz": false} {
		if a.IgnoresTag(key) != want {
			t.Errorf("IgnoresTag(%q) = %v", key, !want)
		}
	}
}
