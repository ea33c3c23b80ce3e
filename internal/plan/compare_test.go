package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

func parse(t *testing.T, text string) value.Value {
	t.Helper()
	v, err := value.DecodeJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestComparison(t *testing.T) {
	// Lists pair by name, and the order of "env" matters. "ours" was once declared, and "password" cannot be read back.
	rules := plan.Rules{
		List: func(n plan.Node) plan.ListRule {
			return plan.ListRule{Key: func(e value.Value) string { return e.Get("name").Str() }, Ordered: n.Path.Last() == "env"}
		},
		Declared: func(n plan.Node) plan.Verdict {
			if len(n.Path) > 0 && n.Path.Last() == "password" {
				return plan.Unknowable
			}
			return plan.Undecided
		},
		LiveOnly: func(n plan.Node) plan.Verdict {
			if n.Path.Last() == "ours" {
				return plan.WasOurs
			}
			return plan.Undecided
		},
	}
	for _, c := range []struct{ declared, live, want string }{
		{`{"a":1,"b":{"c":2}}`, `{"b":{"c":2},"a":1}`, ""},
		{`{"a":1}`, `{"a":2}`, "changed a"},
		{`{"a":"1"}`, `{"a":1}`, "changed a"},
		{`{"a":false}`, `{}`, "absent a"},
		{`{"a":{},"b":[],"c":null}`, `{}`, ""},
		{`{}`, `{"a":{},"b":[]}`, ""},
		{`{}`, `{"a":1}`, "unclaimed a"},
		{`{"a":null}`, `{"a":1}`, "unclaimed a"},
		{`{}`, `{"ours":1}`, "removed ours"},
		{`{"password":"x"}`, `{}`, "unverifiable password"},
		{`{"a.b":1}`, `{"a.b":2}`, `changed ["a.b"]`},
		{`{"l":[{"name":"x"},{"name":"y"}]}`, `{"l":[{"name":"y"},{"name":"x"}]}`, ""},
		{`{"env":[{"name":"x"},{"name":"y"}]}`, `{"env":[{"name":"y"},{"name":"x"}]}`, "changed env"},
		{`{"l":[{"name":"x","v":1}]}`, `{"l":[{"name":"y"},{"name":"x","v":2}]}`, "changed l[#x].v, unclaimed l[#y]"},
		{`{"l":[{"name":"x"},{"name":"y"}]}`, `{"l":[{"name":"x"}]}`, "absent l[#y]"},
	} {
		var found []string
		for _, f := range rules.Compare(parse(t, c.declared), parse(t, c.live), nil, nil) {
			found = append(found, fmt.Sprint(f.Kind, " ", f.Path))
		}
		if got := strings.Join(found, ", "); got != c.want {
			t.Errorf("%s against %s: got %q, want %q", c.declared, c.live, got, c.want)
		}
	}
}

func TestAHeldFieldIsNeverDrift(t *testing.T) {
	holds := []plan.Hold{{Path: value.Keys("replicas"), By: "hpa"}}
	e := plan.Entry{Fields: plan.Rules{}.Compare(parse(t, `{}`), parse(t, `{"replicas":7}`), nil, holds)}
	e.Settle()
	if len(e.Fields) != 1 || e.Fields[0].Kind != plan.Held || e.Changes(true) {
		t.Errorf("got %s with %+v", e.Action, e.Fields)
	}
}
