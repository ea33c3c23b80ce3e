package stack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// A level is one template of the source beside the stack that it is deployed as.
type level struct {
	*session
	declared *template.Stack
	deployed *deployed // nil if there is none yet
	// names and paths begin the entity names and the logical IDs of a nested stack.
	names, paths string
	// scope resolves the source as the next deployment will.
	scope   *template.Scope
	members map[string]*item
	// external means that source does not build this nested template, so the deployed one stands for it.
	external bool
	// unread is why the nested stack could not be read.
	unread *unreadError
	// regenerates means that the plan says that a macro may change what it has generated.
	regenerates bool
}

func (s *session) newLevel(declared *template.Stack, live *deployed, names, paths string, values map[string]value.Value, imports func(string) value.Value) *level {
	declared = declared.Unrolled(values, names, paths)
	l := &level{session: s, declared: declared, deployed: live, names: names, paths: paths, members: map[string]*item{}}
	l.scope = &template.Scope{Template: declared.Document, Values: values, Resource: l.lookup, Import: imports}
	return l
}

// lookup returns the Ref or an attribute that a resource will have after the next deployment.
func (l *level) lookup(id, attribute string) value.Value {
	it := l.members[id]
	later := func(why string) value.Value {
		return template.Unknown{Why: fmt.Sprintf("known after apply: %s is %s", id, why), Pending: true}.Value()
	}
	switch output, isOutput := strings.CutPrefix(attribute, "Outputs."); {
	case it == nil || l.unread != nil:
	case it.live == nil:
		return later("created")
	case it.Action == plan.Replace:
		return later("replaced")
	case isOutput && it.nested != nil && it.live.nested != nil:
		next := it.nested.scope.Resolve(it.nested.declared.Document.Get("Outputs", output, "Value"))
		if last := it.live.nested.scope.Resolve(it.live.nested.doc.Get("Outputs", output, "Value")); differs(next, last) {
			return next
		}
	case slices.ContainsFunc(it.Fields, func(f plan.Field) bool { return f.Cause == plan.CauseSource && f.Path.String() == attribute }):
		return it.properties.Get(strings.Split(attribute, ".")...)
	case it.isAdopted:
		return it.live.stack.lookup(id, attribute)
	}
	return l.deployed.lookup(id, attribute)
}

// plan adds an item for each declared resource and for each that source no longer has.
func (l *level) plan() {
	// A resource is planned after those that it refers to, whose fate decides its values.
	order, _ := template.Order(l.declared.Document)
	start := len(l.items)
	for _, id := range order {
		if m := l.declared.Members[id]; m != nil {
			l.planMember(m)
		}
	}
	if l.paths == "" {
		position := map[*lexicon.Resource]int{}
		for i, r := range l.Output.Resources {
			position[r] = i - len(l.Output.Resources)
		}
		slices.SortStableFunc(l.items[start:], func(a, b *item) int { return position[a.resource()] - position[b.resource()] })
	}
	if l.deployed == nil {
		return
	}
	macros := template.Transformed(l.declared.Document)
	for _, r := range l.deployed.resources {
		// What a macro made is the macro's to keep or drop, as the change set will show.
		fromMacro := macros && !r.declaration.Defined()
		if l.members[r.id] == nil && !fromMacro {
			l.pointOutRename(l.planRemoval(r, l.names, l.paths, false))
		}
	}
	if macros {
		l.noteRegeneration()
	}
}

func (it *item) resource() *lexicon.Resource {
	if it.member == nil {
		return nil
	}
	return it.member.Resource
}

func (s *session) add(e *plan.Entry, r *resource) *item {
	it := &item{Entry: e, live: r}
	if r != nil {
		e.Exists = !r.gone
		e.Status = r.status
		e.PhysicalID = r.physicalID
		e.LastUpdated = r.updated
		if r.physicalID != "" {
			e.ID += "/" + r.physicalID
		}
	}
	s.items = append(s.items, it)
	return it
}

func (l *level) planMember(m *template.Member) {
	r := l.deployed.resource(m.ID)
	declaration := l.declared.Document.Get("Resources", m.ID)
	active, known := isActive(l.scope, declaration)
	if known && !active && r != nil {
		it := l.planRemoval(r, l.names, l.paths, false)
		it.Name = m.Name
		it.Declared = !l.external
		l.members[m.ID] = it
		it.Notes = append(it.Notes, "condition "+declaration.Get("Condition").Text()+" no longer holds")
		return
	}
	it := l.add(l.newEntry(m.Name, l.paths+m.ID, m.Type), r)
	it.member = m
	it.level = l
	it.Declared = !l.external
	it.properties = resolved(l.scope, template.WithGlobals(l.declared.Document, declaration, m.Body))
	it.conditional = r == nil && !known
	switch {
	case known && !active:
		it.Action = plan.Noop
		it.Notes = append(it.Notes, "not deployed: condition "+declaration.Get("Condition").Text()+" does not hold")
	case l.unread != nil:
		it.Unread(l.unread.reason, l.unread.detail)
		it.Blocked = "its nested stack could not be read, so what an apply would do to it is not known"
	case r == nil && !known && l.deployed != nil && drift.SameAsDeployed(declaration, l.deployed.doc.Get("Resources", m.ID)):
		it.Action = plan.Noop
		it.Notes = append(it.Notes, "not deployed: condition "+declaration.Get("Condition").Text()+" did not hold, and cannot be worked out here")
	case r == nil:
		it.Action = plan.Create
		if isFromLoop := l.declared.Written.Defined() && !l.declared.Written.Get("Resources", m.ID).Defined(); isFromLoop {
			it.Content = l.Secrets.Hide(m.Body) // the engine knows only the bodies that the build has
		}
		if known {
			l.planAdoption(it)
		} else {
			it.Notes = append(it.Notes, "only if condition "+declaration.Get("Condition").Text()+" holds")
		}
	case r.gone:
		it.Action = plan.Create
		it.drifted = []string{""}
		it.Notes = append(it.Notes, "the stack lists it, but it was deleted outside CloudFormation")
	default:
		l.planExisting(it)
	}
	l.members[m.ID] = it
	deployedNested := r != nil && r.nested != nil && m.Type == catalog.StackType
	if m.Nested != nil || deployedNested {
		l.planNested(it, known && !active)
	}
}

func (l *level) planNested(it *item, inactive bool) {
	declared := it.member.Nested
	name := ""
	var live *deployed
	if it.live != nil && it.live.nested != nil {
		live = it.live.nested
		name = aws.ToString(it.live.nested.StackName)
	}
	if declared == nil {
		declared = &template.Stack{Document: live.doc, Members: map[string]*template.Member{}}
		for _, r := range live.resources {
			if r.declaration.Defined() {
				declared.Members[r.id] = &template.Member{ID: r.id, Resource: &lexicon.Resource{
					Name: it.Name + "/" + r.id, Type: r.declaration.Get("Type").Str(), Body: r.declaration.Get("Properties"), Envelope: r.declaration,
				}}
			}
		}
	}
	values := pseudoParameters(l.config.Region, name, live)
	l.nestedValues(declared.Document, it.properties.Get("Parameters"), live, values)
	it.nested = l.newLevel(declared, live, it.Name+"/", it.Ref.Name+"/", values, l.scope.Import)
	it.nested.external = l.external || it.member.Nested == nil
	if it.nested.unread = l.unread; it.live != nil && it.live.unread != nil {
		it.nested.unread = it.live.unread
	}
	start := len(l.items)
	it.nested.plan()
	for _, inner := range l.items[start:] {
		if inactive {
			inner.Action = plan.Noop
			inner.Notes = it.Notes
		}
	}
}
