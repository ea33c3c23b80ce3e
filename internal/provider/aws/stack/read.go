package stack

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"golang.org/x/sync/errgroup"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

const maxNesting = 20

// describeStack returns a stack by its name or ID, or nil if there is none.
func (c *client) describeStack(ctx context.Context, name string) (*types.Stack, error) {
	out, err := call(ctx, c.stackPace, c.stacks.DescribeStacks, &cloudformation.DescribeStacksInput{StackName: &name})
	switch {
	case code(err) == "ValidationError" && strings.Contains(err.Error(), "does not exist"):
		return nil, nil
	case err != nil:
		return nil, err
	case len(out.Stacks) == 0:
		// Only the error above says that a stack is absent.
		return nil, fmt.Errorf("DescribeStacks: the answer for %s holds no stack", name)
	}
	return &out.Stacks[0], nil
}

// readStack reads a stack and those nested in it. It returns nil if there is none.
func (c *client) readStack(ctx context.Context, name string, imports func(string) value.Value, depth int) (*deployed, error) {
	s, err := c.describeStack(ctx, name)
	if err != nil || s == nil || s.StackStatus == types.StackStatusDeleteComplete {
		return nil, err
	}
	d, err := c.readMembers(ctx, *s, imports)
	if err != nil {
		return nil, err
	}
	bounded.Each(d.resources, parallelism, func(_ int, r *resource) {
		if r.kind.Name != catalog.StackType || r.unread != nil {
			return
		}
		if depth >= maxNesting {
			r.unread = &unreadError{plan.ReadFailed, fmt.Sprintf("stacks are nested deeper than %d", maxNesting)}
			return
		}
		nested, err := c.readStack(ctx, r.physicalID, imports, depth+1)
		r.nested = nested
		r.gone = nested == nil && err == nil
		if err != nil {
			r.unread = unread(err)
		}
	})
	return d, nil
}

// readMembers reads the template and the resources of one stack.
func (c *client) readMembers(ctx context.Context, s types.Stack, imports func(string) value.Value) (*deployed, error) {
	d := &deployed{Stack: s, byID: map[string]*resource{}}
	d.scope = &template.Scope{Resource: d.lookup, Import: imports}
	if !d.created() {
		return d, nil
	}
	var listed []types.StackResourceSummary
	var group errgroup.Group
	group.Go(func() error {
		doc, err := c.readTemplate(ctx, &s)
		d.doc = withoutOrigins(doc)
		return err
	})
	group.Go(func() (err error) {
		listed, err = c.listMembers(ctx, s)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	d.scope.Values = d.values(c.config.Region)
	d.doc = template.Unroll(d.doc, d.scope.Values)
	d.scope.Template = d.doc
	d.index(listed)
	return d, nil
}

// readTemplate returns the template that a stack was deployed with.
func (c *client) readTemplate(ctx context.Context, s *types.Stack) (value.Value, error) {
	in := &cloudformation.GetTemplateInput{StackName: cmp.Or(s.StackId, s.StackName), TemplateStage: types.TemplateStageOriginal}
	out, err := call(ctx, c.stackPace, c.stacks.GetTemplate, in)
	if err != nil {
		return value.Value{}, err
	}
	doc, err := template.Parse(&source.File{Name: "template", Text: aws.ToString(out.TemplateBody)})
	if err != nil { // it may hold secrets, so no line of it is quoted
		return value.Value{}, fmt.Errorf("the template of stack %s cannot be parsed", aws.ToString(s.StackName))
	}
	return doc, nil
}

func withoutOrigins(v value.Value) value.Value {
	for i, item := range v.Items() {
		v.Items()[i] = withoutOrigins(item)
	}
	for i, f := range v.Fields() {
		v.Fields()[i] = value.F(f.Key, withoutOrigins(f.Value))
	}
	return v.From(nil)
}

// index pairs the listed resources with their declarations.
func (d *deployed) index(listed []types.StackResourceSummary) {
	add := func(id, typeName string) *resource {
		declaration := d.doc.Get("Resources", id)
		r := &resource{stack: d, id: id, kind: catalog.Lookup(cmp.Or(typeName, declaration.Get("Type").Str())), declaration: declaration}
		d.resources = append(d.resources, r)
		d.byID[id] = r
		return r
	}
	seen := map[string]bool{"": true}
	for _, summary := range listed {
		id := aws.ToString(summary.LogicalResourceId)
		physicalID := aws.ToString(summary.PhysicalResourceId)
		neverMade := summary.ResourceStatus == types.ResourceStatusCreateFailed && physicalID == ""
		absent := neverMade || summary.ResourceStatus == types.ResourceStatusDeleteComplete
		if !seen[id] && !absent {
			r := add(id, aws.ToString(summary.ResourceType))
			r.physicalID = physicalID
			r.status = string(summary.ResourceStatus)
			if physicalID == "" {
				r.unread = &unreadError{plan.ReadFailed, "the stack gives it no physical ID"}
			}
			if at := summary.LastUpdatedTimestamp; at != nil {
				r.updated = at.UTC().Format(time.RFC3339)
			}
		}
		seen[id] = true
	}
	if d.StackStatus == types.StackStatusRollbackComplete {
		return
	}
	for _, f := range d.doc.Get("Resources").Fields() {
		if active, known := isActive(d.scope, f.Value); !seen[f.Key] && active && known && f.Value.Get("Type").Defined() {
			add(f.Key, "").unread = &unreadError{plan.ReadFailed, "it is in the stack's template, but the stack does not list it"}
		}
	}
}

func (c *client) listMembers(ctx context.Context, s types.Stack) (listed []types.StackResourceSummary, err error) {
	err = eachPage(func(token *string) (*string, error) {
		in := &cloudformation.ListStackResourcesInput{StackName: cmp.Or(s.StackId, s.StackName), NextToken: token}
		out, err := call(ctx, c.stackPace, c.stacks.ListStackResources, in)
		if err != nil {
			return nil, err
		}
		listed = append(listed, out.StackResourceSummaries...)
		return out.NextToken, nil
	})
	return listed, err
}
