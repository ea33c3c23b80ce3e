package stack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/aws/catalog"
	"github.com/cantor-iac/cantor/internal/lexicon/aws/drift"
	"github.com/cantor-iac/cantor/internal/lexicon/aws/template"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/value"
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
}

func (s *session) newLevel(declared *template.Stack, live *deployed, names, paths string, values map[string]value.Value, imports func(string) value.Value) *level {
	l := &level{session: s, declared: declared, deployed: live, names: names, paths: paths, members: map[string]*item{}}
	l.scope = &template.Scope{Template: declared.Document, Values: values, Resource: l.lookup, Import: imports}
	return l
}

// lookup returns the Ref or an attribute that a resource will have after the next deployment.
func (l *level) lookup(id, attribute string) value.Value {
	it := l.members[id]
	later := func(why string) value.Value {
		return template.Unknown{Why: fmt.Sprintf("known after the apply: %s is %s", id, why), Pending: true}.Value()
	}
	switch output, isOutput := strings.CutPrefix(attribute, "Outputs."); {
	case it == nil || l.unread != nil:
	case it.live == nil:
		return later("created")
	case it.Action == plan.Replace:
		return later("replaced")
	case isOutput && it.nested != nil && it.live.nested != nil:
		next := it.nested.scope.Resolve(it.nested.declared.Document.Get("Outputs", output, "Value"))
		if last := it.live.nested.scope.Resolve(it.live.nested.doc.Get("Outputs", output, "Value")); len(drift.Edits(catalog.Lookup(""), boxed(next), boxed(last), nil)) > 0 {
			return next
		}
	case slices.ContainsFunc(it.Fields, func(f plan.Field) bool { return f.Cause == plan.CauseSource && f.Path.String() == attribute }):
		return it.properties.Get(strings.Split(attribute, ".")...)
	}
	return l.deployed.lookup(id, attribute)
}

func boxed(v value.Value) value.Value { return value.Record(value.F("Value", v)) }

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
		if l.members[r.id] == nil && (r.declaration.Defined() || !macros) {
			l.pointOutRename(l.planRemoval(r, l.names, l.paths, false))
		}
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
		e.Exists, e.Status, e.PhysicalID, e.LastUpdated = !r.gone, r.status, r.physicalID, r.updated
		if r.physicalID != "" {
			e.ID += "/" + r.physicalID
		}
	}
	s.items = append(s.items, it)
	return it
}

func (l *level) planMember(m *template.Member) {
	r, declaration := l.deployed.resource(m.ID), l.declared.Document.Get("Resources", m.ID)
	active, known := isActive(l.scope, declaration)
	if known && !active && r != nil {
		it := l.planRemoval(r, l.names, l.paths, false)
		it.Name, it.Declared, l.members[m.ID] = m.Name, !l.external, it
		it.Notes = append(it.Notes, "condition "+declaration.Get("Condition").Text()+" no longer holds")
		return
	}
	it := l.add(l.newEntry(m.Name, l.paths+m.ID, m.Type), r)
	it.member, it.level, it.Declared, it.properties = m, l, !l.external, resolved(l.scope, m.Body)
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
		if it.Action = plan.Create; !known {
			it.Notes = append(it.Notes, "only if condition "+declaration.Get("Condition").Text()+" holds")
		}
	case r.gone:
		it.Action, it.drifted = plan.Create, []string{""}
		it.Notes = append(it.Notes, "the stack lists it, but it was deleted outside CloudFormation")
	default:
		l.planExisting(it)
	}
	l.members[m.ID] = it
	if m.Nested != nil || r != nil && r.nested != nil && m.Type == catalog.StackType {
		l.planNested(it, known && !active)
	}
}

func (l *level) planNested(it *item, inactive bool) {
	declared, name := it.member.Nested, ""
	var live *deployed
	if it.live != nil && it.live.nested != nil {
		live, name = it.live.nested, aws.ToString(it.live.nested.StackName)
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
	nestedValues(declared.Document, it.properties.Get("Parameters"), live, values)
	it.nested = l.newLevel(declared, live, it.Name+"/", it.Ref.Name+"/", values, l.scope.Import)
	it.nested.external = l.external || it.member.Nested == nil
	if it.nested.unread = l.unread; it.live != nil && it.live.unread != nil {
		it.nested.unread = it.live.unread
	}
	start := len(l.items)
	it.nested.plan()
	for _, inner := range l.items[start:] {
		if inactive {
			inner.Action, inner.Notes = plan.Noop, it.Notes
		}
	}
}

// planExisting compares a resource that is both declared and in the stack.
func (l *level) planExisting(it *item) {
	m, r, kind := it.member, it.live, catalog.Lookup(it.member.Type)
	if was := r.declaration.Get("Type").Str(); was != "" && was != m.Type {
		it.Action, it.Blocked = plan.Replace, fmt.Sprintf("CloudFormation cannot change the type of %s from %s; give it another name", m.ID, was)
		return
	}
	var edits []plan.Field
	if r.declaration.Defined() {
		edits = slices.Concat(drift.Edits(kind, it.properties, r.properties(), m.Holds),
			drift.Edits(catalog.Lookup(""), attributes(l.scope, m.Envelope), attributes(r.stack.scope, r.declaration), nil))
		// An apply writes an accepted value into the template, which is no edit to undo.
		edits = slices.DeleteFunc(edits, func(f plan.Field) bool { return l.wasAccepted(it, f) })
	}
	why := r.unread
	if why == nil && r.kind.Name != m.Type {
		why = &unreadError{plan.UnsupportedKind, fmt.Sprintf("a macro turns it into %s, so its drift is not known", r.kind.Name)}
	}
	it.Fields = edits
	if why == nil && r.nested == nil {
		l.addDrift(it, kind)
	}
	for i := range it.Fields {
		f := &it.Fields[i]
		f.Secret = f.Secret || l.Secrets.Within(f.Declared)
		if same := f.Same; same != nil {
			f.Same = func(declared value.Value) bool { return same(l.scope.Resolve(declared)) }
		}
	}
	if why == nil {
		l.Baseline.Accept(it.Entry)
	}
	it.drifted = slices.DeleteFunc(it.drifted, func(path string) bool {
		return !slices.ContainsFunc(it.Fields, func(f plan.Field) bool { return f.Kind.Updates() && overlap(f.Path.String(), path) })
	})
	it.Settle()
	l.weighReplacement(it, kind)
	switch {
	case why == nil:
	case it.Action == plan.Noop:
		it.Unread(why.reason, why.detail)
	default:
		it.Unobserved, it.UnobservedDetail = why.reason, why.detail
	}
}

func (l *level) wasAccepted(it *item, edit plan.Field) bool {
	for path, accepted := range l.Baseline[it.Name] {
		if path == edit.Path.String() && drift.SameAsDeployed(accepted, edit.Live) {
			return true
		}
		if edit.Kind == plan.Removed && value.Within(path, edit.Path.String()) && onlyAccepted(edit, l.Baseline[it.Name]) {
			return true
		}
	}
	return false
}

// onlyAccepted reports whether all that source no longer sets at edit is accepted values.
func onlyAccepted(edit plan.Field, accepted map[string]value.Value) bool {
	var covered func(path value.Path, v value.Value) bool
	covered = func(path value.Path, v value.Value) bool {
		if was, ok := accepted[path.String()]; ok {
			return drift.SameAsDeployed(was, v)
		}
		for _, item := range v.Items() {
			found := false
			for other, was := range accepted {
				found = found || value.Within(other, path.String()) && drift.SameAsDeployed(was, item)
			}
			if !found {
				return false
			}
		}
		return v.Container() && !slices.ContainsFunc(v.Fields(), func(f value.Field) bool { return !covered(path.Key(f.Key), f.Value) })
	}
	return covered(edit.Path, edit.Live)
}

// attributes returns the keys beside Properties that bear on the resource itself, resolved.
func attributes(scope *template.Scope, declaration value.Value) value.Value {
	var fields []value.Field
	for _, key := range template.ResourceAttributes() {
		if v := scope.Resolve(declaration.Get(key)); !v.Nullish() && key != "DependsOn" && key != "Condition" {
			fields = append(fields, value.F(key, v))
		}
	}
	return value.Record(fields...)
}

func overlap(a, b string) bool { return value.Within(a, b) || value.Within(b, a) }

// addDrift joins the edits in it.Fields with how the live model differs. Where
// both name one place, the edit stands, and shows the live value.
func (l *level) addDrift(it *item, kind *catalog.Type) {
	r, edits := it.live, it.Fields
	sides := drift.Resource{Type: kind, Declared: it.properties, Live: r.model, Holds: it.member.Holds, PhysicalID: r.physicalID, StackTags: r.stack.tags()}
	for _, a := range l.attached {
		if a.To(kind.Name, r.physicalID) {
			sides.Attached = append(sides.Attached, a)
		}
	}
	differences := drift.Compare(sides)
	fromTemplate := differences
	if len(edits) > 0 {
		sides.Declared, sides.Holds = r.properties(), nil
		fromTemplate = drift.Compare(sides)
	}
	for _, f := range fromTemplate {
		// Where the live value has moved to what source says, nothing is left to revert.
		if f.Kind.Updates() && slices.ContainsFunc(differences, func(d plan.Field) bool { return d.Kind.Updates() && overlap(d.Path.String(), f.Path.String()) }) {
			it.drifted = append(it.drifted, f.Path.String())
		}
	}
	explained := make([]bool, len(edits))
	var rest []plan.Field
	for _, d := range differences {
		path, own := d.Path.String(), true
		for i := range edits {
			edit := &edits[i]
			if !overlap(path, edit.Path.String()) || d.Kind == plan.Held {
				continue
			}
			explained[i], own = true, own && len(d.Path) < len(edit.Path) && slices.Contains(it.drifted, path)
			if path == edit.Path.String() && d.Kind != plan.Unverifiable {
				edit.Live, edit.Secret, edit.Same = d.Live, edit.Secret || d.Secret, d.Same
				if d.Kind.Updates() {
					edit.Kind = d.Kind
				}
				if slices.Contains(it.drifted, path) {
					edit.Detail = "the live value has drifted too"
				}
			}
		}
		if own {
			rest = append(rest, d)
		}
		// A held or accepted value that an apply wrote into the template hides this drift from it.
		if own && d.Kind.Updates() && !slices.Contains(it.drifted, path) {
			it.drifted = append(it.drifted, path)
		}
	}
	var due []plan.Field
	for i, f := range edits {
		switch {
		case explained[i] || !it.alreadyLive(f, fromTemplate):
		case f.Replaces || drift.MayReplace(kind, f):
			f.Detail = "the live value is this already, but CloudFormation goes by the stack's template"
		default:
			continue
		}
		due = append(due, f)
	}
	if len(due) < len(edits) {
		it.Notes = append(it.Notes, "the stack's template is behind a value that source and the live resource share; apply refreshes it")
	}
	it.Fields = slices.Concat(due, rest)
}

// alreadyLive reports whether the live model shows an edit to be in effect. That it
// does not differ from source is too little, since a rule may accept both the old value and the new.
func (it *item) alreadyLive(edit plan.Field, fromTemplate []plan.Field) bool {
	moved := func(kinds ...plan.Kind) bool {
		return slices.ContainsFunc(fromTemplate, func(f plan.Field) bool {
			return slices.Contains(kinds, f.Kind) && overlap(f.Path.String(), edit.Path.String())
		})
	}
	if edit.Kind == plan.Removed {
		return moved(plan.Absent)
	}
	if declared := it.properties.At(edit.Path); !declared.Defined() || template.UnknownIn(declared) != nil {
		return false
	}
	// A position in the declared list says nothing about the live one.
	inList := slices.ContainsFunc(edit.Path, func(step value.Step) bool { return step.Element })
	return moved(plan.Changed, plan.Unclaimed) || !inList && value.Equal(edit.Declared, it.live.model.At(edit.Path))
}

// planOutputs adds an entry for the stack itself when its outputs change.
func (s *session) planOutputs() {
	if !s.live.created() || len(s.source.Members) == 0 {
		return
	}
	outputs := func(doc value.Value) value.Value {
		if all := doc.Get("Outputs"); all.Defined() {
			return value.Record(value.F("Outputs", all))
		}
		return value.Record()
	}
	edits := drift.Edits(catalog.Lookup(""), outputs(s.source.Document), outputs(s.live.doc), nil)
	// Beside other changes they go without saying.
	if len(edits) > 0 && !slices.ContainsFunc(s.items, func(it *item) bool { return it.Changes(false) }) {
		it := s.add(s.stackEntry(), nil)
		it.Exists, it.Action, it.Fields = true, plan.Update, edits
	}
}
