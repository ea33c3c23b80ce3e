package stack

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

func shopSession(destroy bool) *session {
	request := &lexicon.Request{Context: &lexicon.Context{}}
	request.Env = "prod"
	request.Owner = plan.Owner{Stack: "shop", Env: "prod"}
	request.Destroy = destroy
	return &session{Request: request, binding: binding{stack: "prod"}}
}

func stackWith(status types.StackStatus, tags ...string) *deployed {
	d := &deployed{Stack: types.Stack{StackStatus: status}}
	for i := 0; i < len(tags); i += 2 {
		d.Tags = append(d.Tags, types.Tag{Key: &tags[i], Value: &tags[i+1]})
	}
	return d
}

func TestRefusalOf(t *testing.T) {
	const done = types.StackStatusUpdateComplete
	keys := template.MarkerKeys
	terminationProtected := stackWith(done)
	terminationProtected.EnableTerminationProtection = aws.Bool(true)

	for _, c := range []struct {
		name    string
		stack   *deployed
		destroy bool
		want    string // a part of the refusal, or "" for none
	}{
		{name: "no stack yet"},
		{name: "unmarked", stack: stackWith(done)},
		{name: "ours", stack: stackWith(done, keys.Stack, "shop", keys.Env, "prod")},
		{name: "another environment", stack: stackWith(done, keys.Stack, "shop", keys.Env, "dev"), want: `environment "dev"`},
		{name: "another project", stack: stackWith(done, keys.Stack, "blog"), want: `project "blog"`},
		{name: "another project, destroyed", stack: stackWith(done, keys.Stack, "blog"), destroy: true, want: `project "blog"`},
		{name: "protected, updated", stack: stackWith(done, template.ProtectTag, "true")},
		{name: "protected, destroyed", stack: stackWith(done, template.ProtectTag, "true"), destroy: true, want: "protected by its tag"},
		{name: "termination protection", stack: terminationProtected, destroy: true, want: "termination protection"},
		{name: "busy", stack: stackWith(types.StackStatusUpdateInProgress), want: "UPDATE_IN_PROGRESS"},
		{name: "busy, destroyed", stack: stackWith(types.StackStatusUpdateInProgress), destroy: true, want: "UPDATE_IN_PROGRESS"},
		{name: "failed, destroyed", stack: stackWith(types.StackStatusRollbackComplete), destroy: true},
	} {
		got := shopSession(c.destroy).refusalOf(c.stack)
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSettleOwnership(t *testing.T) {
	for _, c := range []struct {
		project       string
		planned       plan.Action
		wantAction    plan.Action
		wantOwnership plan.Ownership
	}{
		{"shop", plan.Delete, plan.Delete, plan.Owned},
		{"", plan.Delete, plan.Delete, plan.Owned},
		{"blog", plan.Delete, plan.Adopt, plan.Foreign},
		{"blog", plan.Update, plan.Update, plan.Foreign},
	} {
		s := shopSession(true)
		s.live = stackWith(types.StackStatusUpdateComplete, template.MarkerKeys.Stack, c.project)
		entry := &plan.Entry{Action: c.planned, Exists: true}
		s.items = []*item{{Entry: entry}}
		s.settleOwnership()
		if entry.Action != c.wantAction || entry.Ownership != c.wantOwnership {
			t.Errorf("%s in a stack of %q: got %s, %s", c.planned, c.project, entry.Action, entry.Ownership)
		}
	}
}
