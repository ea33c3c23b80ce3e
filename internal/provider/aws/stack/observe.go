// Package stack plans and applies a build against its CloudFormation stack.
//
// A plan compares three things. Source against the template that CloudFormation
// keeps shows the edits that are not yet applied. Source against the models that
// Cloud Control returns shows, wherever there is no such edit, the drift.
package stack

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// A session is one plan of one stack, and what is needed to apply it.
type session struct {
	*lexicon.Request
	*client
	binding binding
	source  *template.Stack
	given   map[string]string

	live      *deployed // nil if there is no stack
	root      *level
	items     []*item
	arguments arguments
	attached  []drift.Attachment
	// refusal says why the stack as a whole must be left alone.
	refusal string
	outputs map[string]string
}

// An item is an entry of the plan with both of its sides. Either may be nil.
type item struct {
	*plan.Entry
	member *template.Member
	live   *resource
	level  *level
	nested *level

	// properties are the member's, resolved.
	properties value.Value
	// drifted are the written paths at which the live resource has left its template.
	drifted []string
	// retained means that a removal leaves the resource in place.
	retained bool
	// conditional means that only the change set can tell whether it is created.
	conditional bool
	// reported means that a failure or a refusal has given it its outcome.
	reported bool
}

// Observe compares a build with its stack. It writes nothing.
func Observe(ctx context.Context, r *lexicon.Request) (*lexicon.Observation, error) {
	b, err := bind(r.Context)
	if err != nil {
		return nil, err
	}
	s := &session{Request: r, binding: b}
	o := &lexicon.Observation{Target: strings.TrimSpace("stack " + b.stack), Whole: true}
	if s.source, _ = r.Output.Info.(*template.Stack); s.source == nil {
		s.source = &template.Stack{}
	}
	if s.given, err = givenParameters(r, b, s.source.Document); err != nil {
		return nil, err
	}
	if s.client, err = connect(ctx, b); err == nil {
		o.Target += " in " + s.config.Region
		s.awaitTurn(ctx)
		err = s.read(ctx)
	}
	if err != nil {
		return s.unreachable(o, unread(err)), nil
	}
	for _, it := range s.items {
		o.Entries = append(o.Entries, it.Entry)
	}
	o.Place = o.Target // the account is known only once the stack exists, and the resources' IDs tell accounts apart
	if s.live != nil {
		s.outputs = s.live.outputs()
		if arn := strings.Split(aws.ToString(s.live.StackId), ":"); len(arn) > 5 {
			o.Target += ", account " + arn[4]
		}
	}
	o.Session = s
	return o, nil
}

// Outputs implements [lexicon.Session].
func (s *session) Outputs() map[string]string { return s.outputs }

func (s *session) unreachable(o *lexicon.Observation, why *unreadError) *lexicon.Observation {
	for _, r := range s.Output.Resources {
		e := s.newEntry(r.Name, r.Info.(*template.Member).Path, r.Type)
		e.Declared = true
		o.Entries = append(o.Entries, e)
	}
	if len(o.Entries) == 0 {
		o.Entries = append(o.Entries, s.stackEntry())
	}
	for _, e := range o.Entries {
		e.Unread(why.reason, why.detail)
	}
	return o
}

// read reads the stack and makes the plan.
func (s *session) read(ctx context.Context) (err error) {
	imports := s.exports(ctx)
	if s.live, err = s.readStack(ctx, s.binding.stack, imports, 0); err != nil {
		return err
	}
	s.readModels(ctx, s.live)
	if err := ctx.Err(); err != nil {
		return err
	}
	for r := range s.live.all() {
		s.attached = append(s.attached, r.attachments()...)
	}
	s.compare(imports)
	if !s.Destroy && s.couldBeNeighbours() {
		if others := s.neighbours(ctx, imports); len(others) > 0 {
			s.attached = append(s.attached, others...)
			s.compare(imports)
		}
	}
	return nil
}

func (s *session) compare(imports func(string) value.Value) {
	s.items = nil
	s.refusal = s.refusalOf(s.live)
	values := pseudoParameters(s.config.Region, s.binding.stack, s.live)
	s.arguments = rootArguments(s.source.Document, s.given, s.live, values)
	s.root = s.newLevel(s.source, s.live, "", "", values, imports)
	if s.Destroy {
		s.planDestroy()
	} else {
		s.root.plan()
		s.planOutputs()
	}
	s.settleOwnership()
}

// newEntry returns the entry of a resource, whose path is its logical ID after those of the stacks around it.
func (s *session) newEntry(name, path, typeName string) *plan.Entry {
	return &plan.Entry{
		Name: name, Lexicon: "aws", Type: typeName, ID: strings.TrimPrefix(s.binding.stack+"/"+path, "/"),
		Ref: plan.Ref{Kind: typeName, Name: path}, Ownership: plan.UnknownOwner,
	}
}

// stackEntry returns an entry for the stack itself.
func (s *session) stackEntry() *plan.Entry {
	name := s.binding.stack
	if name == "" {
		name = "stack"
	}
	e := s.newEntry(name, name, catalog.StackType)
	e.ID = name
	return e
}
