package awstest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// Region is the usual region of a Cloud.
const Region = "us-east-1"

// A Cloud is one account, served on loopback.
type Cloud struct {
	Account string
	region  string
	moto    *Moto
	server  *httptest.Server
	testenv.Gate

	mu       sync.Mutex
	requests []Request
	faults   []*Fault
	latency  time.Duration
	models   map[[2]string]string
	seeded   []*Seeded
	gaps
	// others are the same account in other regions.
	others map[string]*Cloud
}

// A Request is one that the cloud received.
type Request struct {
	// Action is the operation, or for S3 the method.
	Action string
	// Form holds the parameters of a Query or JSON request, and Path for S3.
	Form url.Values
}

// Writes reports whether r may change something.
func (r Request) Writes() bool {
	return !slices.ContainsFunc([]string{"Describe", "Get", "List", "GET", "HEAD"}, func(verb string) bool { return strings.HasPrefix(r.Action, verb) })
}

// String returns the action and each parameter as name=value, sorted, on one line.
func (r Request) String() string {
	parts := []string{r.Action}
	for _, name := range slices.Sorted(maps.Keys(r.Form)) {
		if name != "Action" && name != "Version" {
			parts = append(parts, name+"="+strings.ReplaceAll(r.Form.Get(name), "\n", " "))
		}
	}
	return strings.Join(parts, " ")
}

// A Fault makes requests fail.
type Fault struct {
	// Match picks the requests. If it is nil, all fail.
	Match  func(Request) bool
	Status int
	Code   string
	// Times is how many requests fail. Zero is all.
	Times int
}

var accounts atomic.Int64

// Open starts a cloud. moto may be nil for one that holds only what is seeded.
func Open(moto *Moto) *Cloud {
	c := newCloud(fmt.Sprint(100000000000+accounts.Add(1)), Region, moto)
	if moto != nil {
		// On a busy machine moto takes longer to start than a command waits for an answer.
		_, _ = c.Call("cloudformation", "ListStacks") // if it cannot start, the first request says so
	}
	c.server = httptest.NewServer(c.Before(http.HandlerFunc(c.serve)))
	return c
}

func newCloud(account, region string, moto *Moto) *Cloud {
	return &Cloud{
		Account: account, region: region, moto: moto, models: map[[2]string]string{}, others: map[string]*Cloud{},
		gaps: gaps{originals: map[string]string{}, exports: map[string]*export{}, changeSets: map[string]noted{}},
	}
}

// In returns the account in a region. It is served at the same address.
func (c *Cloud) In(region string) *Cloud {
	c.mu.Lock()
	defer c.mu.Unlock()
	if region == c.region {
		return c
	}
	if c.others[region] == nil {
		c.others[region] = newCloud(c.Account, region, c.moto)
	}
	return c.others[region]
}

// Close stops serving.
func (c *Cloud) Close() { c.server.Close() }

// Env returns the variables that lead the AWS SDK to this cloud, and nowhere else.
func (c *Cloud) Env() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + c.server.URL, "AWS_REGION=" + Region,
		"AWS_ACCESS_KEY_ID=testing", "AWS_SECRET_ACCESS_KEY=testing", "AWS_EC2_METADATA_DISABLED=true",
	}
}

// Requests returns what was received since the last call.
func (c *Cloud) Requests() []Request {
	c.mu.Lock()
	defer c.mu.Unlock()
	requests := c.requests
	c.requests = nil
	return requests
}

// Inject adds a fault.
func (c *Cloud) Inject(f Fault) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = append(c.faults, &f)
}

// Heal removes every fault, and every scripted status and event.
func (c *Cloud) Heal() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = nil
	c.script = script{}
}

// Delay adds latency to each request.
func (c *Cloud) Delay(latency time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.latency = latency
}

// Replay makes Cloud Control return a model, which is JSON. The identifier * stands for any.
func (c *Cloud) Replay(typeName, identifier, model string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.models[[2]string{typeName, identifier}] = model
}

type reply struct {
	status int
	body   string
	header http.Header
}

func failure(isJSON bool, status int, code, message string) reply {
	if isJSON {
		return reply{status: status, body: fmt.Sprintf(`{"__type":%q,"Message":%q}`, code, message)}
	}
	return reply{
		status: status,
		body: fmt.Sprintf("<ErrorResponse><Error><Type>Sender</Type><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>",
			code, html.EscapeString(message)),
	}
}

func (c *Cloud) serve(w http.ResponseWriter, r *http.Request) {
	if scope := strings.Split(r.Header.Get("Authorization"), "/"); len(scope) > 2 {
		c = c.In(scope[2])
	}
	body, _ := io.ReadAll(r.Body) // a short body fails below
	request := Request{Action: r.Method, Form: url.Values{"Path": {r.URL.Path}}}
	service, operation, isJSON := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	isQuery := strings.HasPrefix(r.Header.Get("Content-Type"), "application/x-www-form-urlencoded")
	if isJSON {
		var fields map[string]any
		_ = json.Unmarshal(body, &fields) // likewise
		request = Request{Action: operation, Form: url.Values{}}
		for name, v := range fields {
			request.Form.Set(name, fmt.Sprint(v))
		}
	} else if isQuery {
		request.Form, _ = url.ParseQuery(string(body))
		request.Action = request.Form.Get("Action")
	}

	var answer reply
	switch fault := c.receive(request); {
	case fault != nil:
		answer = failure(isJSON, fault.Status, fault.Code, "injected fault")
	case service == "CloudApiService" && operation == "ListResources":
		answer = c.listResources(request)
	case service == "CloudApiService":
		answer = c.getResource(request)
	case isQuery && strings.Contains(r.Header.Get("Authorization"), "/cloudformation/"):
		answer = c.cloudFormation(request)
	default:
		answer = c.send(r.Method, r.URL.RequestURI(), r.Header.Clone(), body)
	}
	w.Header().Set("Content-Type", "text/xml")
	if isJSON {
		w.Header().Set("Content-Type", "application/x-amz-json-1.0")
	}
	for name, values := range answer.header {
		if strings.HasPrefix(name, "X-Amz-Meta-") || name == "Etag" {
			w.Header()[name] = values
		}
	}
	w.WriteHeader(answer.status)
	_, _ = io.WriteString(w, answer.body) // the client may have gone
}

// Refuse answers r with an error, in the protocol that it was sent in.
func Refuse(w http.ResponseWriter, r *http.Request, status int, code, message string) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, failure(r.Header.Get("X-Amz-Target") != "", status, code, message).body) // the client may have gone
}

// receive records a request, waits out the latency, and returns the fault that it meets, if any.
func (c *Cloud) receive(r Request) *Fault {
	c.mu.Lock()
	defer time.Sleep(c.latency)
	defer c.mu.Unlock()
	c.requests = append(c.requests, r)
	for i, f := range c.faults {
		if f.Match == nil || f.Match(r) {
			f.Times--
			if f.Times == 0 {
				c.faults = slices.Delete(c.faults, i, i+1)
			}
			return f
		}
	}
	return nil
}

// send passes a request to moto, in this cloud's account.
func (c *Cloud) send(method, uri string, header http.Header, body []byte) reply {
	if c.moto == nil {
		return failure(false, http.StatusNotImplemented, "NotImplemented", "this cloud has no moto")
	}
	response, err := func() (*http.Response, error) {
		base, err := c.moto.URL()
		if err != nil {
			return nil, err
		}
		r, err := http.NewRequestWithContext(context.Background(), method, base+uri, bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		r.Header = header
		r.Header.Set("X-Moto-Account-Id", c.Account)
		r.Header.Del("Expect")
		return http.DefaultClient.Do(r)
	}()
	if err != nil {
		return failure(false, http.StatusBadGateway, "BadGateway", err.Error())
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // a short body fails in the caller
	return reply{response.StatusCode, string(text), response.Header}
}

// signed returns the header by which moto tells the service. It checks no signature.
func (c *Cloud) signed(service string) http.Header {
	return http.Header{"Authorization": {"AWS4-HMAC-SHA256 Credential=testing/20200101/" + c.region + "/" + service + "/aws4_request, SignedHeaders=host, Signature=0"}}
}

func (c *Cloud) query(service string, form url.Values) reply {
	header := c.signed(service)
	header.Set("Content-Type", "application/x-www-form-urlencoded")
	return c.send(http.MethodPost, "/", header, []byte(form.Encode()))
}

// Call uses a service's own API, as somebody at the console would, and returns the answer.
//
//	Call("iam", "UpdateRole", "RoleName=app", "Description=edited")
//	Call("ssm", "PutParameter", `{"Name":"a","Value":"b","Overwrite":true}`)
//	Call("s3", "PUT", "/bucket?versioning", "<VersioningConfiguration>…")
func (c *Cloud) Call(service, action string, args ...string) (string, error) {
	var answer reply
	target := map[string]string{
		"ssm":      "AmazonSSM",
		"sqs":      "AmazonSQS",
		"logs":     "Logs_20140328",
		"dynamodb": "DynamoDB_20120810",
	}[service]
	switch header := c.signed(service); {
	case service == "s3", service == "lambda":
		header.Set("Content-Type", "application/xml")
		answer = c.send(action, args[0], header, []byte(strings.Join(args[1:], " ")))
	case target != "":
		header.Set("Content-Type", "application/x-amz-json-1.0")
		header.Set("X-Amz-Target", target+"."+action)
		answer = c.send(http.MethodPost, "/", header, []byte(cmp.Or(strings.Join(args, " "), "{}")))
	default:
		form := url.Values{"Action": {action}}
		if version := map[string]string{
			"ec2":            "2016-11-15",
			"iam":            "2010-05-08",
			"sns":            "2010-03-31",
			"cloudformation": "2010-05-15",
		}[service]; version != "" {
			form.Set("Version", version)
		}
		for _, arg := range args {
			name, text, _ := strings.Cut(arg, "=")
			form.Set(name, text)
		}
		answer = c.query(service, form)
	}
	if answer.status >= http.StatusMultipleChoices {
		return answer.body, fmt.Errorf("%s %s: HTTP %d: %s", service, action, answer.status, answer.body)
	}
	return answer.body, nil
}
