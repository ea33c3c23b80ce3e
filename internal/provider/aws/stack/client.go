package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// parallelism is how many requests are in flight at once. It is high enough
// that the pace which AWS allows, and not the round trip, bounds a plan.
const parallelism = 32

const (
	requestTimeout = 30 * time.Second
	signInTimeout  = time.Minute
)

// A binding is where an environment is deployed.
type binding struct {
	stack, region, profile, bucket, endpoint string
	parameters                               value.Value
	// pinned means that the profile names the endpoint, so the SDK's own settings do not win.
	pinned bool
	// nestedChangeSets means that a change set covers the nested stacks too.
	nestedChangeSets bool
}

func bind(c *lexicon.Context) (binding, error) {
	profile := c.Profile("aws")
	settings := []string{"stack", "region", "profile", "templateBucket", "parameters", "endpoint", "nestedChangeSets"}
	var found source.Diagnostics
	for _, f := range profile.Fields() {
		switch kind := f.Value.Kind(); {
		case f.Value.Nullish():
		case !slices.Contains(settings, f.Key):
			// A misspelt stack or region would send the apply somewhere else.
			if hint := source.DidYouMean(f.Key, slices.Values(settings)); hint != "" {
				found.Errorf(f.Span(), "aws.profiles.%s has no setting %s", c.Env, f.Key).WithHint(hint)
			}
		case f.Key == "parameters" && kind != value.KindObject:
			found.Errorf(f.Span(), "aws.profiles.%s.parameters must be an object", c.Env)
		case f.Key == "nestedChangeSets":
			if kind != value.KindBool {
				found.Errorf(f.Span(), "aws.profiles.%s.nestedChangeSets must be true or false", c.Env)
			}
		case f.Key != "parameters" && kind != value.KindString:
			found.Errorf(f.Span(), "aws.profiles.%s.%s must be a string", c.Env, f.Key)
		}
	}
	b := binding{
		stack: cmp.Or(profile.Get("stack").Str(), c.Env), region: profile.Get("region").Str(), profile: profile.Get("profile").Str(),
		bucket: profile.Get("templateBucket").Str(), parameters: profile.Get("parameters"),
		nestedChangeSets: profile.Get("nestedChangeSets").Data != false,
	}
	for _, environment := range c.Config.Get("environments").Items() {
		if environment.Get("name").Str() == c.Env {
			b.endpoint = environment.Get("endpoint").Str()
		}
	}
	if endpoint := profile.Get("endpoint").Str(); endpoint != "" {
		b.endpoint = endpoint
		b.pinned = true
	}
	return b, found.Err()
}

// A client reaches CloudFormation, Cloud Control and Parameter Store in one region.
type client struct {
	config                            aws.Config
	stacks                            *cloudformation.Client
	control                           *cloudcontrol.Client
	stackPace, controlPace, storePace *pacer
	// listings holds, by type, a function that returns the identifiers of its resources.
	listings sync.Map
}

// An unreadError says why something is unobserved.
type unreadError struct {
	reason plan.Reason
	detail string
}

func (e *unreadError) Error() string { return e.detail }

func connect(ctx context.Context, b binding) (*client, error) {
	if b.stack == "" {
		return nil, &unreadError{plan.NoBinding, "no environment is selected, so there is no stack: name one, or set ownership.env"}
	}
	transport := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.MaxIdleConnsPerHost = parallelism })
	var role signIn
	cfg, err := config.LoadDefaultConfig(ctx, config.WithRegion(b.region), config.WithSharedConfigProfile(b.profile),
		config.WithAssumeRoleCredentialOptions(role.configure),
		config.WithHTTPClient(transport), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, &unreadError{plan.NoCredentials, "load the AWS settings: " + err.Error()}
	}
	fillsGap := cfg.BaseEndpoint == nil && b.endpoint != ""
	if b.pinned || fillsGap {
		cfg.BaseEndpoint = &b.endpoint
	}
	role.endpoint = cfg.BaseEndpoint
	// The SDK takes a CA bundle only into its own client, so the limits go around that afterwards.
	credentials := role.share(b.profile, cfg.Credentials)
	cfg.HTTPClient = &bounded.Client{Sender: cfg.HTTPClient, Usual: requestTimeout}
	cfg.Credentials = aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		return bounded.Call(ctx, signInTimeout, credentials.Retrieve)
	})
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return nil, &unreadError{plan.NoCredentials, "no AWS credentials were found: " + err.Error()}
	}
	if cfg.Region == "" {
		return nil, &unreadError{plan.NoBinding, "no AWS region is set: give aws.profiles.<env>.region, or AWS_REGION"}
	}
	paced := cfg.Copy()
	paced.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
	return &client{
		config: cfg, stacks: cloudformation.NewFromConfig(paced), control: cloudcontrol.NewFromConfig(paced),
		stackPace: newPacer(), controlPace: newPacer(), storePace: newPacer(),
	}, nil
}

// partition returns the partition of a region, and the domain of its services.
func partition(region string) (name, domain string) {
	switch {
	case strings.HasPrefix(region, "cn-"):
		return "aws-cn", "amazonaws.com.cn"
	case strings.HasPrefix(region, "us-gov-"):
		return "aws-us-gov", "amazonaws.com"
	case strings.HasPrefix(region, "eusc-"):
		return "aws-eusc", "amazonaws.eu"
	}
	return "aws", "amazonaws.com"
}

// code returns the error code that a service answered with, or "".
func code(err error) string {
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorCode()
	}
	return ""
}

// describe returns err as the operation and the service's own words, without the SDK's wrapping.
func describe(err error) string {
	operation, ok := errors.AsType[*smithy.OperationError](err)
	if !ok {
		return err.Error()
	}
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return fmt.Sprintf("%s: %s: %s", operation.Operation(), api.ErrorCode(), api.ErrorMessage())
	}
	if limit := bounded.Passed(err); limit != nil {
		return fmt.Sprintf("%s: %v", operation.Operation(), limit)
	}
	return fmt.Sprintf("%s: %v", operation.Operation(), operation.Unwrap())
}

// unread returns the reason why err leaves something unobserved.
func unread(err error) *unreadError {
	if known, ok := errors.AsType[*unreadError](err); ok {
		return known
	}
	switch code(err) {
	case "InvalidClientTokenId", "UnrecognizedClientException", "ExpiredToken", "ExpiredTokenException", "SignatureDoesNotMatch",
		"InvalidSignatureException", "IncompleteSignature", "MissingAuthenticationToken", "MissingAuthenticationTokenException",
		"InvalidAccessKeyId", "AuthFailure", "InvalidCredentialsException":
		return &unreadError{plan.NoCredentials, describe(err)}
	case "UnsupportedActionException", "TypeNotFoundException":
		return &unreadError{plan.UnsupportedKind, describe(err)}
	}
	return &unreadError{plan.ReadFailed, describe(err)}
}
