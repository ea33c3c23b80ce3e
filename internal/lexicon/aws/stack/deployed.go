package stack

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"golang.org/x/sync/errgroup"

	"github.com/cantor-iac/cantor/internal/lexicon/aws/catalog"
	"github.com/cantor-iac/cantor/internal/lexicon/aws/template"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/source"
	"github.com/cantor-iac/cantor/internal/value"
)

// A deployed is a stack as CloudFormation holds it.
type deployed struct {
	types.Stack
	doc       value.Value
	resources []*resource
	byID      map[string]*resource
	scope     *template.Scope
	// waited is set when the scope is asked for a model that is still to be read.
	waited bool
}

// A resource is one member of a deployed stack.
type resource struct {
	stack       *deployed
	id          string
	kind        *catalog.Type
	declaration value.Value // in the deployed template; undefined if a macro made it

	physicalID, status, updated string
	nested                      *deployed

	// Reading a resource gives it a model, or finds it gone, or leaves it unread.
	model  value.Value
	gone   bool
	unread *unreadError
}

func (r *resource) pending() bool {
	return !r.model.Defined() && !r.gone && r.unread == nil && r.nested == nil
}

// properties returns the deployed properties, resolved.
func (r *resource) properties() value.Value {
	return resolved(r.stack.scope, r.declaration.Get("Properties"))
}

func resolved(scope *template.Scope, properties value.Value) value.Value {
	if v := scope.Resolve(properties); !v.Nullish() {
		return v
	}
	return value.Record()
}

// all yields the resources of d and of the stacks nested in it. d may be nil.
func (d *deployed) all() iter.Seq[*resource] {
	return func(yield func(*resource) bool) {
		if d == nil {
			return
		}
		for _, r := range d.resources {
			if !yield(r) {
				return
			}
			for inner := range r.nested.all() {
				if !yield(inner) {
					return
				}
			}
		}
	}
}

func (d *deployed) resource(id string) *resource {
	if d == nil {
		return nil
	}
	return d.byID[id]
}

func (d *deployed) tags() map[string]string {
	tags := map[string]string{}
	if d != nil {
		for _, tag := range d.Tags {
			tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
		}
	}
	return tags
}

func outputsOf(s types.Stack) map[string]string {
	outputs := map[string]string{}
	for _, output := range s.Outputs {
		outputs[aws.ToString(output.OutputKey)] = aws.ToString(output.OutputValue)
	}
	return outputs
}

// created reports whether d is more than the placeholder that a first change set makes.
func (d *deployed) created() bool {
	return d != nil && d.StackStatus != types.StackStatusReviewInProgress
}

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
	each(d.resources, func(r *resource) {
		if r.kind.Name != catalog.StackType || r.unread != nil {
			return
		}
		if depth >= maxNesting {
			r.unread = &unreadError{plan.ReadFailed, fmt.Sprintf("stacks are nested deeper than %d", maxNesting)}
			return
		}
		nested, err := c.readStack(ctx, r.physicalID, imports, depth+1)
		if r.nested, r.gone = nested, nested == nil && err == nil; err != nil {
			r.unread = unread(err)
		}
	})
	return d, nil
}

const maxNesting = 20

// readMembers reads the template and the resources of one stack.
func (c *client) readMembers(ctx context.Context, s types.Stack, imports func(string) value.Value) (*deployed, error) {
	d := &deployed{Stack: s, byID: map[string]*resource{}}
	d.scope = &template.Scope{Resource: d.lookup, Import: imports}
	if !d.created() {
		return d, nil
	}
	name := cmp.Or(s.StackId, s.StackName)
	var listed []types.StackResourceSummary
	var group errgroup.Group
	group.Go(func() error {
		out, err := call(ctx, c.stackPace, c.stacks.GetTemplate, &cloudformation.GetTemplateInput{StackName: name, TemplateStage: types.TemplateStageOriginal})
		if err != nil {
			return err
		}
		// The template may hold secrets, so no line of it is quoted.
		if d.doc, err = template.Parse(&source.File{Name: "template", Text: aws.ToString(out.TemplateBody)}); err != nil {
			return fmt.Errorf("the template of stack %s cannot be parsed", aws.ToString(s.StackName))
		}
		d.doc = withoutOrigins(d.doc)
		return nil
	})
	group.Go(func() error {
		return eachPage(func(token *string) (*string, error) {
			out, err := call(ctx, c.stackPace, c.stacks.ListStackResources, &cloudformation.ListStackResourcesInput{StackName: name, NextToken: token})
			if err != nil {
				return nil, err
			}
			listed = append(listed, out.StackResourceSummaries...)
			return out.NextToken, nil
		})
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	d.scope.Template, d.scope.Values = d.doc, d.values(c.config.Region)
	d.index(listed)
	return d, nil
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
		d.resources, d.byID[id] = append(d.resources, r), r
		return r
	}
	seen := map[string]bool{"": true}
	for _, summary := range listed {
		id, physicalID := aws.ToString(summary.LogicalResourceId), aws.ToString(summary.PhysicalResourceId)
		absent := summary.ResourceStatus == types.ResourceStatusDeleteComplete || summary.ResourceStatus == types.ResourceStatusCreateFailed && physicalID == ""
		if !seen[id] && !absent {
			r := add(id, aws.ToString(summary.ResourceType))
			if r.physicalID, r.status = physicalID, string(summary.ResourceStatus); physicalID == "" {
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

// isActive reports whether the condition of a resource or an output holds.
func isActive(scope *template.Scope, declaration value.Value) (active, known bool) {
	if name := declaration.Get("Condition"); name.Defined() {
		return scope.Condition(name.Text())
	}
	return true, true
}

// values returns the parameters and pseudo-parameters with which d was deployed.
func (d *deployed) values(region string) map[string]value.Value {
	values := pseudoParameters(region, aws.ToString(d.StackName), d)
	for _, f := range d.doc.Get("Parameters").Fields() {
		text, ok := d.parameter(f.Key)
		if fallback := f.Value.Get("Default"); !ok && fallback.Defined() {
			text, ok = fallback.Text(), true
		}
		values[f.Key] = d.parameterValue(f.Key, f.Value, text, ok)
	}
	return values
}

func pseudoParameters(region, name string, d *deployed) map[string]value.Value {
	partitionName, domain := partition(region)
	values := map[string]value.Value{
		"AWS::Region": value.String(region), "AWS::StackName": value.String(name),
		"AWS::Partition": value.String(partitionName), "AWS::URLSuffix": value.String(domain),
	}
	if d == nil {
		return values
	}
	values["AWS::StackId"], values["AWS::NotificationARNs"] = value.String(aws.ToString(d.StackId)), value.Of(append([]string{}, d.NotificationARNs...))
	if arn := strings.Split(aws.ToString(d.StackId), ":"); len(arn) > 5 {
		values["AWS::Partition"], values["AWS::AccountId"] = value.String(arn[1]), value.String(arn[4])
	}
	return values
}

// lookup returns the Ref or an attribute of a resource as it is now.
func (d *deployed) lookup(id, attribute string) value.Value {
	r := d.resource(id)
	switch output, isOutput := strings.CutPrefix(attribute, "Outputs."); {
	case r == nil || r.physicalID == "":
		return value.Value{}
	case attribute == "":
		return value.String(r.physicalID)
	case r.nested != nil && isOutput:
		if text, ok := outputsOf(r.nested.Stack)[output]; ok {
			return value.String(text)
		}
	case len(r.kind.Identifier) == 1 && r.kind.Identifier[0] == attribute && !r.model.Get(attribute).Defined() && r.isOwnIdentifier():
		return value.String(r.physicalID)
	case r.pending():
		d.waited = true
	}
	if v := r.model.Get(attribute); v.Defined() {
		return v
	}
	return r.model.Get(strings.Split(attribute, ".")...)
}

// exports returns a function that finds an exported value. It lists them when it is first used.
func (c *client) exports(ctx context.Context) func(string) value.Value {
	list := sync.OnceValue(func() map[string]value.Value {
		all := map[string]value.Value{}
		// What was not listed is unknown, and shows as unverifiable.
		_ = eachPage(func(token *string) (*string, error) {
			out, err := call(ctx, c.stackPace, c.stacks.ListExports, &cloudformation.ListExportsInput{NextToken: token})
			if err != nil {
				return nil, err
			}
			for _, export := range out.Exports {
				all[aws.ToString(export.Name)] = value.String(aws.ToString(export.Value))
			}
			return out.NextToken, nil
		})
		return all
	})
	return func(name string) value.Value { return list()[name] }
}
