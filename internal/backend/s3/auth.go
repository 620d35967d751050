package s3

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"plumb/internal/awsauth"
	"plumb/internal/backend"
)

// Authenticate reads this backend's settings of credentials, for another client that has the same.
func Authenticate(ctx context.Context, args *backend.Settings) (aws.Config, error) {
	s := settings{args}
	auth := s.auth()
	config, err := s.load(ctx, auth)
	if err != nil {
		return config, err
	}
	return config, s.checkAccount(ctx, sts.NewFromConfig(config, auth.STSOptions))
}

// load first reports any fault in the settings that have been read.
func (s settings) load(ctx context.Context, auth awsauth.Settings) (aws.Config, error) {
	if err := s.Err(); err != nil {
		return aws.Config{}, err
	}
	config, err := awsauth.Load(ctx, auth)
	if err == nil && config.Region == "" {
		err = errors.New("region, AWS_REGION or AWS_DEFAULT_REGION must be set")
	}
	return config, err
}

// checkAccount asks STS only if the answer matters. Bad credentials show at the first read.
func (s settings) checkAccount(ctx context.Context, client *sts.Client) error {
	allowed, forbidden := s.List("allowed_account_ids"), s.List("forbidden_account_ids")
	if allowed == nil && forbidden == nil {
		return nil
	}
	caller, err := client.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return fmt.Errorf("cannot learn the account, to check it against allowed_account_ids and forbidden_account_ids: %w", err)
	}
	switch account := aws.ToString(caller.Account); {
	case slices.Contains(forbidden, account):
		return fmt.Errorf("the credentials are for account %s, which is in forbidden_account_ids", account)
	case allowed != nil && !slices.Contains(allowed, account):
		return fmt.Errorf("the credentials are for account %s, which is not in allowed_account_ids", account)
	}
	return nil
}

func (s settings) auth() awsauth.Settings {
	const defaultRetries = 5
	a := awsauth.Settings{
		AccessKey: s.String("access_key"), SecretKey: s.String("secret_key"), Token: s.String("token"),
		Profile: s.String("profile"), Region: s.String("region"),
		ConfigFiles: s.List("shared_config_files"), CredentialsFiles: s.List("shared_credentials_files"),
		HTTPProxy: s.given("http_proxy"), HTTPSProxy: s.given("https_proxy"), NoProxy: s.String("no_proxy"),
		CABundle: s.String("custom_ca_bundle"), Insecure: s.Bool("insecure", false),
		FIPS: s.Bool("use_fips_endpoint", false), DualStack: s.Bool("use_dualstack_endpoint", false),
		MetadataEndpoint:     s.String("ec2_metadata_service_endpoint", "AWS_EC2_METADATA_SERVICE_ENDPOINT", "AWS_METADATA_URL"),
		MetadataEndpointMode: s.String("ec2_metadata_service_endpoint_mode"),
		STSEndpoint:          s.endpoint("sts", "sts_endpoint"), STSRegion: s.String("sts_region"), SSOEndpoint: s.endpoint("sso", ""),
		MaxAttempts: 1 + s.Count("max_retries", defaultRetries), RetryMode: s.String("retry_mode"),
		AssumeRoles: s.roles(),
	}
	if file := s.String("shared_credentials_file"); file != "" {
		a.CredentialsFiles = append(a.CredentialsFiles, file)
	}
	if file := os.Getenv("AWS_SHARED_CONFIG_FILE"); file != "" && a.ConfigFiles == nil {
		a.ConfigFiles = []string{file}
	}
	if v, ok := s.Get("skip_metadata_api_check"); ok {
		a.SkipMetadata = new(v.True())
	}
	if w, ok := s.nested("assume_role_with_web_identity"); ok {
		a.WebIdentity = &awsauth.WebIdentity{
			ARN: w.String("role_arn"), SessionName: w.String("session_name"), Policy: w.String("policy"),
			Token: w.String("web_identity_token"), TokenFile: w.String("web_identity_token_file"),
			Duration: s.duration(w), PolicyARNs: w.List("policy_arns"),
		}
	}
	return a
}

func (s settings) roles() []awsauth.Role {
	r, ok := s.nested("assume_role")
	older := s.String("role_arn")
	switch {
	case ok && older != "":
		s.Fail("role_arn and assume_role cannot both be set")
	case ok:
		return []awsauth.Role{{
			ARN: r.String("role_arn"), SessionName: r.String("session_name"), ExternalID: r.String("external_id"),
			SourceIdentity: r.String("source_identity"), Policy: r.String("policy"), Duration: s.duration(r),
			PolicyARNs: r.List("policy_arns"), TransitiveTagKeys: r.List("transitive_tag_keys"), Tags: r.Map("tags"),
		}}
	case older != "": // OpenTofu still has these
		return []awsauth.Role{{
			ARN: older, SessionName: s.String("session_name"), ExternalID: s.String("external_id"),
			Policy: s.String("assume_role_policy"), Duration: time.Duration(s.Count("assume_role_duration_seconds", 0)) * time.Second,
			PolicyARNs: s.List("assume_role_policy_arns"), TransitiveTagKeys: s.List("assume_role_transitive_tag_keys"), Tags: s.Map("assume_role_tags"),
		}}
	}
	return nil
}

func (s settings) duration(role *backend.Settings) time.Duration {
	text := role.String("duration")
	if text == "" {
		return 0
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 15*time.Minute || d > 12*time.Hour {
		s.Fail("a role's duration must be from 15m to 12h")
	}
	return d
}
