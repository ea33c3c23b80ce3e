package stack

import (
	"iter"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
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
	return resolved(r.stack.scope, template.WithGlobals(r.stack.doc, r.declaration, r.declaration.Get("Properties")))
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

// created reports whether d is more than the placeholder that a first change set makes.
func (d *deployed) created() bool {
	return d != nil && d.StackStatus != types.StackStatusReviewInProgress
}

// isActive reports whether the condition of a resource or an output holds.
func isActive(scope *template.Scope, declaration value.Value) (active, known bool) {
	if name := declaration.Get("Condition"); name.Defined() {
		return scope.Condition(name.Text())
	}
	return true, true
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
