package plan

import (
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A Relation says that one declared resource relies on another. Both go by their entities' names.
type Relation struct {
	From, To string
	Kind     RelationKind
	// Via is the field or option of From that makes the relation.
	Via string
}

// RelationKind is the way in which a resource relies on another. It reads as a verb.
type RelationKind string

// Kinds of relation.
const (
	Selects  RelationKind = "selects"
	RefersTo RelationKind = "refers to"
	WaitsFor RelationKind = "waits for"
)

// HoldBack marks the changes that must not go ahead without one that will be refused: those
// that rely on it, those that come from the same literal, and so on from these. A Service
// must not start selecting pods that will never exist.
//
// relations and body, which gives an entry's declared body, are called only if there is a refusal.
func (p *Plan) HoldBack(c Consent, relations func() []Relation, body func(*Entry) value.Value) {
	var stopped []*Entry
	free := map[string]*Entry{}
	for _, e := range p.Entries {
		e.HeldBack = ""
		on := p.Target(e)
		_, refused := c.Refuses(e, on)
		switch {
		case !e.Declared || e.Action == Delete:
		case refused:
			stopped = append(stopped, e)
		case e.Changes(false):
			free[e.Name] = e
		}
	}
	if len(stopped) == 0 || len(free) == 0 {
		return
	}
	reliantOn := map[string][]Relation{}
	for _, r := range relations() {
		reliantOn[r.To] = append(reliantOn[r.To], r)
	}
	changedBy := map[source.Span][]string{}
	for _, e := range p.Entries {
		if free[e.Name] != nil {
			for _, literal := range editedLiterals(e) {
				changedBy[literal] = append(changedBy[literal], e.Name)
			}
		}
	}
	hold := func(name, why string) {
		if e := free[name]; e != nil {
			delete(free, name)
			e.HeldBack = why + ", which will not be applied"
			stopped = append(stopped, e)
		}
	}
	for i := 0; i < len(stopped); i++ {
		cause := stopped[i]
		for _, r := range reliantOn[cause.Name] {
			hold(r.From, fmt.Sprintf("it %s %s", r.Kind, cause.Ref))
		}
		literals := editedLiterals(cause)
		if cause.Action == Create {
			literals = literalsIn(body(cause), "")
		}
		for _, literal := range literals {
			for _, name := range changedBy[literal] {
				hold(name, fmt.Sprintf("it changes because of %s, as does %s", literal, cause.Ref))
			}
		}
	}
}

// editedLiterals returns the literals whose edit has led to the changes of e. Drift comes from none.
func editedLiterals(e *Entry) (literals []source.Span) {
	for _, f := range e.Fields {
		if !f.Kind.Updates() || f.Cause == CauseLive {
			continue
		}
		// Of `${repo}:${tag}`, the part that the live value already has is not what was edited.
		edited := literalsIn(f.Declared, f.Live.Str())
		if edited == nil {
			edited = literalsIn(f.Declared, "")
		}
		literals = append(literals, edited...)
	}
	return literals
}

// literalsIn returns the user's scalars that v is made of, less those whose text occurs in old.
func literalsIn(v value.Value, old string) (literals []source.Span) {
	for _, leaf := range v.Leaves() {
		if leaf.Container() {
			continue
		}
		leaf.Origin.Resolved().Walk(func(o *value.Origin) bool {
			isWritten := o.How == value.Literal || o.How == value.TemplateText
			isNew := func() bool { return old == "" || !strings.Contains(old, strings.Trim(o.Span.Text(), "\"'`")) }
			if isWritten && o.Span.Own() && isNew() {
				literals = append(literals, o.Span)
			}
			return o.How != value.Added
		})
	}
	return literals
}
