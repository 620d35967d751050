// Package s3 keeps state in S3, locked by a file beside it, by DynamoDB, or by both.
package s3

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/awsauth"
	"plumb/internal/backend"
	"plumb/internal/backend/remote"
)

// Kind is the s3 backend.
func Kind() backend.Kind { return backend.Kind{Name: "s3", Schema: arguments, Open: open} }

// service holds the clients' methods and not the clients, so that the linker can
// drop the hundreds of others.
type service struct {
	layout
	region, endpoint, tableEndpoint string

	getObject    call[s3.GetObjectInput, s3.GetObjectOutput, s3.Options]
	putObject    call[s3.PutObjectInput, s3.PutObjectOutput, s3.Options]
	deleteObject call[s3.DeleteObjectInput, s3.DeleteObjectOutput, s3.Options]
	listObjects  call[s3.ListObjectsV2Input, s3.ListObjectsV2Output, s3.Options]
	getItem      call[dynamodb.GetItemInput, dynamodb.GetItemOutput, dynamodb.Options]
	putItem      call[dynamodb.PutItemInput, dynamodb.PutItemOutput, dynamodb.Options]
	deleteItem   call[dynamodb.DeleteItemInput, dynamodb.DeleteItemOutput, dynamodb.Options]
}

type call[In, Out, Options any] func(context.Context, *In, ...func(*Options)) (*Out, error)

func open(ctx context.Context, v cty.Value) (backend.Backend, error) {
	s := settings{backend.NewSettings(v)}
	svc, auth := &service{layout: s.layout()}, s.auth()
	config, err := s.load(ctx, auth)
	if err != nil {
		return nil, err
	}
	svc.region = config.Region
	objects := s3.NewFromConfig(config, func(o *s3.Options) {
		awsauth.Redirect(o, s.endpoint("s3", "endpoint"))
		o.UsePathStyle = s.Bool("use_path_style", false) || s.Bool("force_path_style", false)
		if svc.checksum == "" {
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
			o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		}
		svc.endpoint = aws.ToString(o.BaseEndpoint)
	})
	items := dynamodb.NewFromConfig(config, func(o *dynamodb.Options) {
		awsauth.Redirect(o, s.endpoint("dynamodb", "dynamodb_endpoint"))
		svc.tableEndpoint = aws.ToString(o.BaseEndpoint)
	})
	// The SDK would not use these, and would print them.
	if strings.ContainsAny(svc.endpoint+svc.tableEndpoint+auth.STSEndpoint, "@?") {
		return nil, errors.New("an endpoint cannot hold a user or a query")
	}
	svc.getObject, svc.putObject, svc.deleteObject, svc.listObjects = objects.GetObject, objects.PutObject, objects.DeleteObject, objects.ListObjectsV2
	svc.getItem, svc.putItem, svc.deleteItem = items.GetItem, items.PutItem, items.DeleteItem
	return remote.New(svc), s.checkAccount(ctx, sts.NewFromConfig(config, auth.STSOptions))
}

func hasCode(err error, codes ...string) bool {
	e, ok := errors.AsType[smithy.APIError](err)
	return ok && slices.Contains(codes, e.ErrorCode())
}

func (s *service) Workspaces(ctx context.Context) ([]string, error) {
	prefix := s.prefix
	if prefix != "" {
		prefix += "/"
	}
	var names []string
	for in := (&s3.ListObjectsV2Input{Bucket: &s.bucket, Prefix: &prefix}); ; {
		page, err := s.listObjects(ctx, in)
		if err != nil {
			return nil, fmt.Errorf("s3://%s: %w", s.bucket, err)
		}
		for _, object := range page.Contents {
			if name, key, _ := strings.Cut(strings.TrimPrefix(aws.ToString(object.Key), prefix), "/"); key == s.key && name != "" {
				names = append(names, name)
			}
		}
		if in.ContinuationToken = page.NextContinuationToken; aws.ToString(in.ContinuationToken) == "" {
			return names, nil
		}
	}
}

func (s *service) Client(workspace string) (remote.Client, error) {
	c := &client{service: s, object: s.key}
	if workspace != backend.DefaultWorkspace {
		c.object = path.Join(s.prefix, workspace, s.key)
	}
	return c, nil
}
