package awstest

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

type cloudKey struct{}

// Setup gives a script a cloud of its own, the variables that lead to it, and $ACCOUNT. moto may be nil.
func Setup(env *testscript.Env, moto *Moto) {
	c := Open(moto)
	env.Defer(c.Close)
	env.Values[cloudKey{}] = c
	env.Setenv("ACCOUNT", c.Account)
	for _, variable := range c.Env() {
		name, text, _ := strings.Cut(variable, "=")
		env.Setenv(name, text)
	}
}

// Command is the script command aws.
//
//	aws call service action args…          see [Cloud.Call]; prints the answer
//	aws before Action service action args… make such a call just before the next request for Action
//	aws id VAR stack logical-id            set VAR to a physical ID
//	aws requests                           print and forget the requests so far
//	aws fault text status code [times]     fail the requests whose line holds text
//	aws heal                               see [Cloud.Heal]
//	aws stick status                       see [Cloud.Stick]
//	aws end status [id status reason]…     see [Cloud.End]
//	aws replace id True|Conditional        see [Cloud.Replace]
//	aws change id action replacement [xml] see [Cloud.Change]
//	aws reject id path reason              see [Cloud.Reject]
//	aws in region command…                 any of these, in another region
//	aws model type identifier json         see [Cloud.Replay]
//	aws seed name file [key=text]…         serve a stack with the template in file. A key is a logical ID,
//	                                       for its physical ID (else name-id), or param:, resolved:, output: or tag: and a name,
//	                                       or type: and the logical ID of what a macro has made
func Command(ts *testscript.TestScript, negated bool, args []string) {
	c := ts.Value(cloudKey{}).(*Cloud)
	if len(args) > 2 && args[0] == "in" {
		c = c.In(args[1])
		args = args[2:]
	}
	least := map[string]int{
		"change":   4,
		"reject":   4,
		"call":     3,
		"before":   4,
		"id":       4,
		"requests": 1,
		"fault":    4,
		"heal":     1,
		"stick":    2,
		"end":      2,
		"replace":  3,
		"model":    4,
		"seed":     3,
	}
	wellFormed := len(args) > 0 && least[args[0]] > 0 && len(args) >= least[args[0]]
	badlyNegated := wellFormed && negated && args[0] != "call"
	if !wellFormed || badlyNegated {
		ts.Fatalf("usage: see awstest.Command")
	}
	verb := args[0]
	args = args[1:]
	switch verb {
	case "call":
		answer, err := c.Call(args[0], args[1], args[2:]...)
		fmt.Fprintln(ts.Stdout(), answer)
		if (err != nil) != negated {
			ts.Fatalf("aws call: error is %v", err)
		}
	case "before":
		c.before(args[0], func() error {
			_, err := c.Call(args[1], args[2], args[3:]...)
			return err
		})
	case "id":
		answer, err := c.Call("cloudformation", "DescribeStackResource", "StackName="+args[1], "LogicalResourceId="+args[2])
		ts.Check(err)
		var e element
		ts.Check(xml.Unmarshal([]byte(answer), &e))
		ts.Setenv(args[0], e.text("PhysicalResourceId"))
	case "requests":
		fmt.Fprint(ts.Stdout(), "")
		for _, r := range c.Requests() {
			fmt.Fprintln(ts.Stdout(), r)
		}
	case "fault":
		match := func(r Request) bool { return strings.Contains(r.String(), args[0]) }
		c.Inject(Fault{Match: match, Status: number(args[1]), Code: args[2], Times: number(strings.Join(args[3:], ""))})
	case "heal":
		c.Heal()
	case "stick":
		c.Stick(args[0])
	case "end":
		var events []Event
		for e := range slices.Chunk(args[1:], 3) {
			events = append(events, Event{e[0], e[1], e[2]})
		}
		c.End(args[0], events...)
	case "replace":
		c.Replace(args[0], args[1])
	case "change":
		c.Change(args[0], args[1], args[2], strings.Join(args[3:], ""))
	case "reject":
		c.Reject(args[0], args[1], args[2])
	case "model":
		c.Replay(args[0], args[1], args[2])
	case "seed":
		seed(ts, c, args[0], ts.ReadFile(args[1]), args[2:])
	}
}

// before runs meddle once, before a request for action goes through. If meddle fails, so does the request.
func (c *Cloud) before(action string, meddle func() error) {
	once := sync.OnceValue(meddle)
	c.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body) // a short body fails further on
		r.Body = io.NopCloser(bytes.NewReader(body))
		if form, _ := url.ParseQuery(string(body)); form.Get("Action") == action && once() != nil {
			Refuse(w, r, http.StatusBadRequest, "ScriptFailed", once().Error())
			return
		}
		next.ServeHTTP(w, r)
	})
}

func seed(ts *testscript.TestScript, c *Cloud, name, template string, settings []string) {
	var doc struct {
		Resources map[string]json.RawMessage
	}
	ts.Check(json.Unmarshal([]byte(template), &doc))
	given := map[string]map[string]string{"": {}, "param": {}, "output": {}, "tag": {}, "resolved": {}, "type": {}}
	for _, setting := range settings {
		key, text, _ := strings.Cut(setting, "=")
		if kind, rest, ok := strings.Cut(key, ":"); ok {
			given[kind][rest] = text
		} else {
			given[""][key] = text
		}
	}
	s := Seeded{Name: name, Template: template, Parameters: given["param"], Outputs: given["output"], Tags: given["tag"], Resolved: given["resolved"]}
	types := map[string]string{}
	for id, written := range doc.Resources {
		var resource struct{ Type string }
		if !strings.HasPrefix(id, "Fn::") {
			ts.Check(json.Unmarshal(written, &resource))
			types[id] = resource.Type
		}
	}
	maps.Copy(types, given["type"])
	for _, id := range slices.Sorted(maps.Keys(types)) {
		physicalID, ok := given[""][id]
		if !ok {
			physicalID = name + "-" + id
		}
		// An empty physical ID leaves the resource out, as a false condition does.
		if physicalID != "" {
			s.Resources = append(s.Resources, Member{id, types[id], physicalID})
		}
	}
	c.Seed(s)
}
