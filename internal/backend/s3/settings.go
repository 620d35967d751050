package s3

import (
	"cmp"
	"crypto/md5"
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/backend"
	"plumb/internal/schema"
)

type group = backend.Argument

func arguments() *schema.Block {
	texts, tags := cty.Set(cty.String), cty.Map(cty.String)
	block := backend.Hide(backend.Arguments(
		group{Type: cty.String, Names: `bucket key workspace_key_prefix dynamodb_table acl kms_key_id sse_customer_key
			region profile access_key secret_key token shared_credentials_file sts_region retry_mode
			custom_ca_bundle http_proxy https_proxy no_proxy ec2_metadata_service_endpoint ec2_metadata_service_endpoint_mode
			endpoint dynamodb_endpoint iam_endpoint sts_endpoint role_arn session_name external_id assume_role_policy`},
		group{Type: cty.Bool, Names: `use_lockfile encrypt insecure use_path_style force_path_style use_dualstack_endpoint use_fips_endpoint
			skip_credentials_validation skip_metadata_api_check skip_region_validation skip_requesting_account_id skip_s3_checksum`},
		group{Type: cty.Number, Names: "max_retries assume_role_duration_seconds"},
		group{Type: texts, Names: "allowed_account_ids forbidden_account_ids assume_role_policy_arns assume_role_transitive_tag_keys"},
		group{Type: cty.List(cty.String), Names: "shared_config_files shared_credentials_files"},
		group{Type: tags, Names: "state_tags lock_tags assume_role_tags"},
	), "access_key", "secret_key", "token", "sse_customer_key", "http_proxy", "https_proxy")
	for name, members := range map[string]*schema.Block{
		"endpoints": backend.Arguments(group{Type: cty.String, Names: "s3 dynamodb iam sso sts"}),
		"assume_role": backend.Arguments(
			group{Type: cty.String, Names: "role_arn duration external_id policy session_name source_identity"},
			group{Type: texts, Names: "policy_arns transitive_tag_keys"}, group{Type: tags, Names: "tags"}),
		"assume_role_with_web_identity": backend.Hide(backend.Arguments(
			group{Type: cty.String, Names: "role_arn duration policy session_name web_identity_token web_identity_token_file"},
			group{Type: texts, Names: "policy_arns"}), "web_identity_token"),
	} {
		block.Attributes[name] = &schema.Attribute{Optional: true, Nested: &schema.Nested{Block: members, Nesting: schema.Single}}
	}
	return block
}

type settings struct{ *backend.Settings }

// nested reads an object, which may be null.
func (s settings) nested(name string) (*backend.Settings, bool) {
	v, ok := s.Get(name)
	return backend.NewSettings(v), ok
}

// endpoint looks at the argument, its older form, and then the variables.
func (s settings) endpoint(service, older string) string {
	endpoints, _ := s.nested("endpoints")
	name := strings.ToUpper(service)
	return cmp.Or(endpoints.String(service), s.String(older, "AWS_ENDPOINT_URL_"+name, "AWS_"+name+"_ENDPOINT"))
}

// given tells an empty string from none.
func (s settings) given(name string) *string {
	if v, ok := s.Get(name); ok {
		return new(v.AsString())
	}
	return nil
}

// layout says where the objects go, and how they are stored.
type layout struct {
	bucket, key, prefix string
	table               string
	lockFile            bool

	acl                 types.ObjectCannedACL
	checksum            types.ChecksumAlgorithm
	stateTags, lockTags *string
	encryption          types.ServerSideEncryption
	kmsKey              *string
	// The algorithm, key and digest of SSE-C, which reads need too.
	customerAlgorithm, customerKey, customerKeyMD5 *string
}

func (s settings) layout() layout {
	l := layout{
		bucket: s.Required("bucket"), key: s.Required("key"), prefix: *cmp.Or(s.given("workspace_key_prefix"), new("env:")),
		table: s.String("dynamodb_table"), lockFile: s.Bool("use_lockfile", false),
		acl: types.ObjectCannedACL(s.String("acl")), stateTags: s.tags("state_tags"), lockTags: s.tags("lock_tags"),
	}
	if strings.HasPrefix(l.key, "/") || strings.HasSuffix(l.key, "/") || strings.Contains(l.key, "//") {
		s.Fail("key cannot begin or end with a slash, or have two in a row")
	}
	if strings.HasPrefix(l.prefix, "/") || strings.HasSuffix(l.prefix, "/") {
		s.Fail("workspace_key_prefix cannot begin or end with a slash")
	}
	if !s.Bool("skip_s3_checksum", false) {
		l.checksum = types.ChecksumAlgorithmSha256
	}
	s.encryption(&l)
	return l
}

func (s settings) tags(name string) *string {
	query := url.Values{}
	for key, value := range s.Map(name) {
		query.Set(key, value)
	}
	if len(query) == 0 {
		return nil
	}
	return new(query.Encode())
}

// encryption uses neither key unless encrypt is set, or the peers could not read the result.
func (s settings) encryption(l *layout) {
	kms, customer := s.String("kms_key_id"), s.String("sse_customer_key", "AWS_SSE_CUSTOMER_KEY")
	key, err := base64.StdEncoding.DecodeString(customer)
	switch {
	case kms != "" && customer != "":
		s.Fail("kms_key_id cannot be used with sse_customer_key or AWS_SSE_CUSTOMER_KEY")
	case customer != "" && (err != nil || len(key) != 32):
		s.Fail("sse_customer_key must be 32 bytes in base64")
	case !s.Bool("encrypt", false):
	case kms != "":
		l.encryption, l.kmsKey = types.ServerSideEncryptionAwsKms, &kms
	case customer != "":
		sum := md5.Sum(key)
		l.customerAlgorithm, l.customerKey, l.customerKeyMD5 = new("AES256"), &customer, new(base64.StdEncoding.EncodeToString(sum[:]))
	default:
		l.encryption = types.ServerSideEncryptionAes256
	}
}
