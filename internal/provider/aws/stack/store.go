package stack

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Parameter Store is reached without the SDK's client for Systems Manager, which
// would add milliseconds to the start of every command for these four requests.

// A storeRequest is the input of any of them.
type storeRequest struct {
	Name      string   `json:",omitempty"`
	Names     []string `json:",omitempty"`
	Path      string   `json:",omitempty"`
	NextToken *string  `json:",omitempty"`
	Type      string   `json:",omitempty"`
	Value     string   `json:",omitempty"`
	Overwrite bool     `json:",omitempty"`
}

// A storeAnswer is the output of any of them, or an error.
type storeAnswer struct {
	Parameter  *storedParameter
	Parameters []storedParameter
	NextToken  *string

	ErrorType string `json:"__type"`
	Message   string
}

type storedParameter struct{ Name, Value string }

// store makes one request of Parameter Store. Its errors have the SDK's types.
func (c *client) store(ctx context.Context, operation string, in storeRequest) (storeAnswer, error) {
	once := func(ctx context.Context, in storeRequest, _ ...func(struct{})) (storeAnswer, error) {
		answer, err := c.postToStore(ctx, operation, in)
		if err != nil {
			err = &smithy.OperationError{ServiceID: "SSM", OperationName: operation, Err: err}
		}
		return answer, err
	}
	return call(ctx, c.storePace, once, in)
}

func (c *client) postToStore(ctx context.Context, operation string, in storeRequest) (answer storeAnswer, err error) {
	body, _ := json.Marshal(in) // it is plain data
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.storeEndpoint(ctx), bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", "AmazonSSM."+operation)
	credentials, err := c.config.Credentials.Retrieve(ctx)
	if err == nil {
		err = v4.NewSigner().SignHTTP(ctx, credentials, request, fmt.Sprintf("%x", sha256.Sum256(body)), "ssm", c.config.Region, time.Now())
	}
	if err != nil {
		return answer, err
	}
	response, err := c.config.HTTPClient.Do(request)
	if err != nil {
		return answer, &smithyhttp.RequestSendError{Err: err}
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err == nil && len(data) > 0 {
		err = json.Unmarshal(data, &answer)
	}
	if response.StatusCode == http.StatusOK {
		return answer, err
	}
	// The type may follow a namespace and a #.
	code := answer.ErrorType[strings.LastIndexByte(answer.ErrorType, '#')+1:]
	failure := &smithy.GenericAPIError{Code: cmp.Or(code, response.Status), Message: answer.Message}
	return answer, &smithyhttp.ResponseError{Response: &smithyhttp.Response{Response: response}, Err: failure}
}

// storeEndpoint follows the SDK's settings for a service's own endpoint, for that of all, and for FIPS.
func (c *client) storeEndpoint(ctx context.Context) string {
	type serviceEndpoints interface {
		GetServiceBaseEndpoint(ctx context.Context, service string) (string, bool, error)
	}
	for _, settings := range c.config.ConfigSources {
		if source, ok := settings.(serviceEndpoints); ok {
			if address, found, _ := source.GetServiceBaseEndpoint(ctx, "SSM"); found {
				return address
			}
		}
	}
	if c.config.BaseEndpoint != nil {
		return *c.config.BaseEndpoint
	}
	host := "ssm"
	if c.stacks.Options().EndpointOptions.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled && !strings.HasPrefix(c.config.Region, "us-gov-") {
		host = "ssm-fips"
	}
	_, domain := partition(c.config.Region)
	return "https://" + host + "." + c.config.Region + "." + domain
}
