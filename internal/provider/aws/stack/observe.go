// Package stack plans and applies a build against its CloudFormation stack.
//
// A plan compares three things. Source against the template that CloudFormation
// keeps shows the edits that are not yet applied. Source against the models that
// Cloud Control returns shows, wherever there is no such edit, the drift.
package stack

import (
	"context"
	"strings"
	"sync"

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
	// outputs are the stack's, and forecast those that it is known to have after the apply.
	outputs, forecast map[string]string

	record  record
	exports *exports
	// storedValue and namesake ask AWS in the middle of a comparison, each thing once.
	storedValue func(name string) (string, error)
	namesake    func(*template.Member, value.Value) namesake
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
	// mayReplace means that the plan says of an update that it may be a replacement.
	mayReplace bool
	// isAdopted means that it lives outside the stack, and is to be imported.
	isAdopted bool
	// isGenerated means that a macro has made it, so the plan has no entry for it.
	isGenerated bool
	// rewritten are the properties whose text the apply changes in the stack's template.
	rewritten []string
	// irremovable says which unclaimed fields cannot be removed, although that was asked for.
	irremovable string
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
		if r.Unit != "" && b.profile != "" {
			o.Target += " by profile " + b.profile // two accounts may each have a stack of this name
		}
		s.awaitTurn(ctx)
		err = s.read(ctx)
	}
	if err != nil {
		return s.unreachable(o, unread(err)), nil
	}
	s.guardExports(ctx)
	s.link(o)
	s.forecast = s.forecastOutputs()
	for _, it := range s.items {
		o.Entries = append(o.Entries, it.Entry)
	}
	o.Place = o.Target // the account is known only once the stack exists, and the resources' IDs tell accounts apart
	if s.live != nil {
		if arn := strings.Split(aws.ToString(s.live.StackId), ":"); len(arn) > 5 {
			o.Target += ", account " + arn[4]
		}
	}
	o.Session = s
	return o, nil
}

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
	s.exports = s.listExports(ctx)
	s.storedValue = s.parameterStore(ctx)
	s.namesake = s.namesakes(ctx)
	if s.live, err = s.readStack(ctx, s.binding.stack, s.exports.present, 0); err != nil {
		return err
	}
	if s.isStrangersNamesake() {
		s.live = nil
	}
	var reading sync.WaitGroup
	if s.live.created() && !s.Destroy {
		reading.Go(func() { s.record = s.readRecord(ctx) })
	}
	s.readModels(ctx, s.live)
	reading.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	for r := range s.live.all() {
		s.attached = append(s.attached, r.attachments()...)
	}
	s.compare()
	if !s.Destroy && s.couldBeNeighbours() {
		if others := s.neighbours(ctx, s.exports.present); len(others) > 0 {
			s.attached = append(s.attached, others...)
			s.compare()
		}
	}
	if s.live != nil {
		s.noteOutputs(s.live)
	}
	return nil
}

// isStrangersNamesake reports whether an entry of stacks that declares nothing on AWS only shares its name with the stack.
func (s *session) isStrangersNamesake() bool {
	tags := s.live.tags()
	isOurs := marksOf(tags).Managed && otherOwner(s.Owner, tags) == ""
	return s.Unit != "" && len(s.source.Members) == 0 && !isOurs
}

// namesakes returns a function that looks for each declared resource once.
func (s *session) namesakes(ctx context.Context) func(*template.Member, value.Value) namesake {
	found := map[*template.Member]namesake{}
	return func(m *template.Member, properties value.Value) namesake {
		if _, searched := found[m]; !searched {
			found[m] = s.findNamesake(ctx, m, properties)
		}
		return found[m]
	}
}

func (s *session) compare() {
	s.items = nil
	s.refusal = s.refusalOf(s.live)
	values := pseudoParameters(s.config.Region, s.binding.stack, s.live)
	s.arguments = s.rootArguments(values)
	s.root = s.newLevel(s.source, s.live, "", "", values, s.nextImport)
	s.source = s.root.declared
	if s.Destroy {
		s.planDestroy()
	} else {
		s.root.plan()
		s.planOutputs()
		s.blockMissingImports()
		s.planArtifacts()
	}
	s.settleOwnership()
}

// again returns a new reading of the stack.
func (s *session) again(ctx context.Context) (*session, error) {
	request := *s.Request
	request.TakeOver = false
	request.Promised = nil
	request.Warn = func(string, ...any) {} // they have been given
	again := &session{Request: &request, client: s.client, binding: s.binding, source: s.source, given: s.given}
	return again, again.read(ctx)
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
