//go:build unix

package compat

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cantor-iac/cantor/internal/provider/aws/awstest"
	"github.com/cantor-iac/cantor/internal/provider/azure/armfake/armscript"
)

// unpack is "unpack archive". It writes the files of a txtar archive into the current folder.
func unpack(ts *testscript.TestScript, _ bool, args []string) {
	archive, err := txtar.ParseFile(ts.MkAbs(args[0]))
	ts.Check(err)
	ts.Check(os.MkdirAll(ts.MkAbs("."), 0o755))
	ts.Check(txtar.Write(archive, ts.MkAbs(".")))
}

// restoreAzure is "restore-azure file". It stores each resource of a JSON list as it is.
func restoreAzure(ts *testscript.TestScript, _ bool, args []string) {
	var resources []json.RawMessage
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &resources))
	for _, body := range resources {
		var resource struct{ ID string }
		ts.Check(json.Unmarshal(body, &resource))
		armscript.Command(ts, false, []string{"put", resource.ID, string(body)})
	}
}

// restoreStack is "restore-stack request template". It deploys a template with the name,
// tags, parameters and capabilities that a recorded CreateChangeSet request gave it.
func restoreStack(ts *testscript.TestScript, _ bool, args []string) {
	var request map[string]string
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &request))
	create := url.Values{"TemplateBody": {ts.ReadFile(args[1])}}
	for name, text := range request {
		create.Set(name, text)
	}
	callCloudFormation(ts, "CreateChangeSet", create)
	callCloudFormation(ts, "ExecuteChangeSet", url.Values{"StackName": create["StackName"], "ChangeSetName": create["ChangeSetName"]})
}

// callCloudFormation goes through the shim, which does the part of a deployment that moto leaves out.
func callCloudFormation(ts *testscript.TestScript, action string, form url.Values) {
	form.Set("Action", action)
	form.Set("Version", "2010-05-15")
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, ts.Getenv("AWS_ENDPOINT_URL"), strings.NewReader(form.Encode()))
	ts.Check(err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", fmt.Sprintf("AWS4-HMAC-SHA256 Credential=testing/20200101/%s/cloudformation/aws4_request", awstest.Region))
	response, err := http.DefaultClient.Do(request)
	ts.Check(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	ts.Check(err)
	if response.StatusCode != http.StatusOK {
		ts.Fatalf("%s: HTTP %d: %s", action, response.StatusCode, answer)
	}
}
