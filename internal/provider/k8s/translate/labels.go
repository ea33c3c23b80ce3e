package translate

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/lexicon/importing/ts"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

// A selector and the labels that it selects must change together, so they share a constant.
// Labels that merely look alike do not.

// A labelSet is a constant, and the labels in it.
type labelSet struct {
	*importing.Declaration
	labels value.Value
}

// shareLabels goes through the workloads' own selectors first, since those can never change.
func (t *translator) shareLabels(all []*declared) {
	byLabel := map[[2]string][]*declared{}
	for _, d := range all {
		for _, f := range selectable(d.object).Fields() {
			key := [2]string{f.Key, f.Value.Text()}
			byLabel[key] = append(byLabel[key], d)
		}
		if relate.Template(d.object).Defined() {
			t.tie(d.object.Get("spec", "selector", "matchLabels"), d)
		}
	}
	for _, from := range all {
		for _, selector := range selectorsOf(from.object) {
			if len(selector.Fields()) == 0 {
				continue
			}
			first := selector.Fields()[0]
			candidates := slices.DeleteFunc(slices.Clone(byLabel[[2]string{first.Key, first.Value.Text()}]), func(d *declared) bool {
				picksServices := object.KindOf(from.object).Kind == "ServiceMonitor"
				isApart := object.Meta(d.object, "namespace") != object.Meta(from.object, "namespace")
				return isApart || picksServices != (object.KindOf(d.object) == object.Service) || !includes(selectable(d.object), selector)
			})
			if to := nearest(from, candidates); to != nil {
				t.tie(selector, to)
			}
		}
	}
}

// selectable returns the labels by which o, or its pods, are selected.
func selectable(o value.Value) value.Value {
	if object.KindOf(o) == object.Service {
		return o.Get("metadata", "labels")
	}
	return relate.Template(o).Get("metadata", "labels")
}

// selectorsOf returns the labels by which o selects what other objects make.
func selectorsOf(o value.Value) []value.Value {
	spec := o.Get("spec")
	switch {
	case relate.Template(o).Defined():
		return nil
	case object.KindOf(o) == object.Service:
		return []value.Value{spec.Get("selector")}
	}
	selectors := []value.Value{spec.Get("selector", "matchLabels"), spec.Get("podSelector", "matchLabels")}
	for _, rule := range slices.Concat(spec.Get("ingress").Items(), spec.Get("egress").Items()) {
		for _, peer := range slices.Concat(rule.Get("from").Items(), rule.Get("to").Items()) {
			if !peer.Get("namespaceSelector").Defined() {
				selectors = append(selectors, peer.Get("podSelector", "matchLabels"))
			}
		}
	}
	return selectors
}

func includes(labels, part value.Value) bool {
	return !slices.ContainsFunc(part.Fields(), func(f value.Field) bool { return !value.Equal(labels.Get(f.Key), f.Value) })
}

// tie has a selector use the constant of the labels that it selects. The first selector of some labels says what that holds.
func (t *translator) tie(selector value.Value, to *declared) {
	labels := selectable(to.object)
	isUnfit := func(f value.Field) bool { return f.Value.Kind() != value.KindString || t.Withheld(f.Value) }
	if len(selector.Fields()) == 0 || slices.ContainsFunc(selector.Fields(), isUnfit) || !includes(labels, selector) {
		return
	}
	set := t.shared[labels.Object()]
	if set == nil {
		name := object.Meta(to.object, "name")
		if object.KindOf(to.object) == object.Service {
			name += " service"
		}
		constant := t.Share(importing.Camel(name+" labels"), func() ts.Expr { return ts.Object(t.Fields(selector.Fields(), t.reference)...) })
		set = &labelSet{constant.Beside(to.key), selector}
		t.shared[labels.Object()] = set
	}
	if includes(selector, set.labels) {
		t.shared[selector.Object()] = set
	}
}

// labels writes some that hold all of a set.
func (t *translator) labels(v value.Value, set *labelSet) ts.Expr {
	rest := v.Without(slices.Collect(set.labels.Object().Keys())...)
	if rest.Empty() {
		return ts.Code(set.Name)
	}
	return ts.Object(append([]ts.Expr{ts.Code("..." + set.Name)}, t.Fields(rest.Fields(), t.reference)...)...)
}
