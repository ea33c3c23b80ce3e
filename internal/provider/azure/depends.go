package azure

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/deploy"
)

// A linker finds the resources that a template's strings refer to.
type linker struct {
	*renderer
	byExport map[string]*declaration
	byID     map[string][]*declaration // by the expression of the ID, in lower case
	byName   map[string][]*declaration // by the name as an expression
}

// link gives every resource its dependsOn.
func (r *renderer) link() {
	l := linker{r, map[string]*declaration{}, map[string][]*declaration{}, map[string][]*declaration{}}
	for _, d := range r.declarations {
		id := strings.ToLower(armexpr.Operand(d.id))
		name := armexpr.Operand(r.nameOf(d))
		if others := l.byID[id]; len(others) > 0 && r.Validate && !d.resource.Unchecked {
			r.diagnostics.Errorf(d.resource.Span, "%s has the same type and name as %s", d.Name, others[0].Name).
				WithNote(others[0].resource.Span, "%s is declared here", others[0].Name)
		}
		l.byExport[d.Name] = d
		l.byID[id] = append(l.byID[id], d)
		l.byName[name] = append(l.byName[name], d)
	}
	for _, d := range r.declarations {
		dependsOn := l.explicit(d)
		for _, other := range l.inferred(d) {
			if other != d && !slices.ContainsFunc(dependsOn, func(v value.Value) bool { return v.Str() == other.id }) {
				d.after = append(d.after, other)
				dependsOn = append(dependsOn, value.String(other.id))
			}
		}
		for _, other := range d.after {
			d.resource.After = append(d.resource.After, other.Name)
		}
		if len(dependsOn) > 0 {
			origin := value.AddedFor(d.Instance.Span, "the resources that it refers to")
			d.resource.Envelope.Object().Set("dependsOn", entity.Stamp(value.List(dependsOn...), origin))
		}
	}
	cycle := deploy.Cycle(r.declarations, func(d *declaration) []*declaration { return d.after })
	if cycle != nil && r.Validate && !cycle[0].resource.Unchecked {
		var names []string
		for _, d := range cycle {
			names = append(names, d.Name)
		}
		r.diagnostics.Errorf(cycle[0].resource.Span, "dependency cycle: %s", strings.Join(names, " -> "))
	}
}

func (l *linker) explicit(d *declaration) (dependsOn []value.Value) {
	for _, item := range d.Instance.Options.Get("DependsOn").AsList() {
		if in, ok := item.Data.(*entity.Instance); ok && !in.Exported() {
			l.diagnostics.Warningf(item.Span().Or(d.resource.Span), "%s: DependsOn names a %s that is not exported, so it is left out",
				d.Name, in.Class.Name)
			continue
		}
		flat := l.flatten(d.Entity, item)
		if other := l.byExport[item.Str()]; other != nil && !lexicon.Off(d.Entity, lexicon.InferOption) {
			flat = value.String(other.id).From(flat.Origin)
		}
		if flat.Kind() == value.KindString {
			dependsOn = append(dependsOn, flat)
			d.after = append(d.after, l.byID[strings.ToLower(armexpr.Operand(flat.Str()))]...)
		} else if flat.Defined() {
			l.diagnostics.Errorf(flat.Span().Or(d.resource.Span), "%s: DependsOn takes resources and names, not %s",
				d.Name, entity.Describe(flat))
		}
	}
	return dependsOn
}

// inferred returns the resources that d refers to, then its outermost parent.
func (l *linker) inferred(d *declaration) (found []*declaration) {
	if lexicon.Off(d.Entity, lexicon.InferOption) {
		return nil
	}
	body := d.resource.Body
	parts := []value.Value{body.Get("properties")}
	for _, f := range body.Fields() {
		if f.Key != "properties" && f.Key != "name" {
			parts = append(parts, f.Value)
		}
	}
	for _, leaf := range value.List(append(parts, d.resource.Envelope.Get("scope"), body.Get("name"))...).Leaves() {
		if !armexpr.Is(leaf.Str()) {
			continue
		}
		if e, err := armexpr.Parse(leaf.Str()); err == nil { // check reports the others
			e.Walk(func(e *armexpr.Expr) { found = append(found, l.named(e)...) })
		}
	}
	if segments := nameSegments(l.nameOf(d), d.kind.Segments()); len(segments) > 1 {
		for _, other := range l.byName[segments[0]] {
			if strings.HasPrefix(strings.ToLower(d.kind.Name), strings.ToLower(other.kind.Name)+"/") {
				found = append(found, other)
			}
		}
	}
	return found
}

// named returns the resources that one call names. A namesake of another type is
// not among them, since waiting for it could close a cycle.
func (l *linker) named(e *armexpr.Expr) []*declaration {
	switch {
	case e.Calls("reference") && len(e.Args) == 1:
		return l.byName[e.Args[0].Text]
	case e.Calls("resourceId") || e.Calls("extensionResourceId"):
		var args []string
		for _, arg := range e.Args {
			args = append(args, arg.Text)
		}
		return l.byID[strings.ToLower(call(e.Func, args...))]
	}
	return nil
}
