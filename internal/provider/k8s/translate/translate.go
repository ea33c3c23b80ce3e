// Package translate writes Kubernetes objects as source.
package translate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/lexicon/importing/ts"
	"github.com/cantor-iac/cantor/internal/lexicon/typings"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

// Parts returns the objects by their IDs. One that is repeated gets a number, which
// goes by its content, since a build has the objects in another order.
func Parts(objects value.Value) value.Value {
	parts := make([]value.Field, len(objects.Items()))
	byID := map[string][]*value.Field{}
	for i, o := range objects.Items() {
		parts[i] = value.F(object.KeyOf(o).ID(), o)
		byID[parts[i].Key] = append(byID[parts[i].Key], &parts[i])
	}
	for _, repeats := range byID {
		slices.SortStableFunc(repeats, func(a, b *value.Field) int {
			return strings.Compare(a.Value.Canonical(), b.Value.Canonical())
		})
		for i, part := range repeats[1:] {
			part.Key += "#" + strconv.Itoa(i+2)
		}
	}
	return value.Record(parts...)
}

type target struct{ kind, namespace, name string }

type translator struct {
	*importing.Module
	propsOf  func(catalog.Class) *schema.Type
	declared map[target]*importing.Declaration
	// names holds the strings that name another object, by their origins.
	names  map[*value.Origin]*importing.Declaration
	shared map[*value.Object]*importing.Declaration // the sets of labels that have a constant
}

// Objects declares a list of objects. propsOf gives what a class takes in an editor.
func Objects(m *importing.Module, objects value.Value, propsOf func(catalog.Class) *schema.Type) {
	t := &translator{
		Module:   m,
		propsOf:  propsOf,
		declared: map[target]*importing.Declaration{},
		names:    map[*value.Origin]*importing.Declaration{},
		shared:   map[*value.Object]*importing.Declaration{},
	}
	for _, part := range Parts(objects).Fields() {
		key := object.KeyOf(part.Value)
		name := importing.Camel(cmp.Or(key.Name, object.Meta(part.Value, "generateName")))
		if key.Name == "" {
			m.Warn("%s %s has only a generateName: it builds, but plan and apply need a name",
				key.Kind, object.Meta(part.Value, "generateName"))
		}
		if !strings.HasSuffix(strings.ToLower(name), strings.ToLower(key.Kind)) || !m.Free(name) {
			name += importing.Pascal(key.Kind)
		}
		if !m.Free(name) {
			name = importing.Camel(key.Namespace + " " + name)
		}
		t.declared[target{key.Kind, key.Namespace, key.Name}] = m.Declare(part.Key, name, func() ts.Expr { return t.object(part.Value) })
		t.withhold(part.Value)
	}
	for _, o := range objects.Items() {
		t.link(o)
	}
	t.shareLabels(objects)
}

func (t *translator) object(o value.Value) ts.Expr {
	kind := object.KindOf(o)
	class, known := catalog.ClassFor(kind)
	var name string
	if known {
		name = t.Class(class.Name)
	} else {
		name = t.CustomClass(catalog.TypeName(kind), kind.Kind, []entity.Attribute{
			{Member: "name", Name: "name"},
			{Member: "namespace", Name: "namespace"},
		})
	}
	fields := slices.DeleteFunc(slices.Clone(o.Fields()), func(f value.Field) bool {
		sameVersion := f.Key == "apiVersion" && f.Value.Str() == class.APIVersion
		sameKind := f.Key == "kind" && f.Value.Str() == class.Kind
		return sameVersion || sameKind
	})
	props := value.Record(fields...)
	if known {
		t.Cast(typings.Fit{}.Misfits(props, t.propsOf(class))...)
	}
	return importing.New(name, t.Properties(props, t.reference), t.Options())
}

func (t *translator) reference(v value.Value) (ts.Expr, bool) {
	if d := t.names[v.Origin]; v.Kind() == value.KindString && d.Use() {
		return ts.Code(d.Name + ".name"), true
	}
	if d := t.shared[v.Object()]; d.Use() {
		return ts.Code(d.Name), true
	}
	return ts.Expr{}, false
}

// withhold keeps a Secret's data out of the source, and the secrets that are in plain view elsewhere.
// In a file, a value that only its name makes suspect is the author's choice, and stays.
func (t *translator) withhold(o value.Value) {
	for _, part := range object.SecretParts(o) {
		t.Withhold(part)
	}
	secret.Suspects(o, func(name string, v value.Value) {
		if strings.Contains(v.Str(), "PRIVATE KEY-----") {
			t.Withhold(v)
		} else if !t.Withheld(v) {
			t.Warn("%s of %s looks like a secret, and is written as the plain value that it was: move it to a Secret",
				cmp.Or(name, "an element"), object.KeyOf(o))
		}
	})
}

// link finds the names of other objects in o.
func (t *translator) link(o value.Value) {
	for _, ref := range relate.References(o) {
		name := ref.Name.Str()
		namespace := cmp.Or(ref.Namespace, object.Meta(o, "namespace"))
		t.names[ref.Name.Origin] = cmp.Or(t.declared[target{ref.Kind, namespace, name}], t.declared[target{ref.Kind, "", name}])
	}
}

// shareLabels makes one constant of each set of labels that a selector and something else both spell out.
func (t *translator) shareLabels(objects value.Value) {
	type set struct {
		owner    string
		selected bool
		uses     []value.Value
	}
	var order []*set
	sets := map[string]*set{}
	var visit func(owner string, v value.Value)
	visit = func(owner string, v value.Value) {
		for _, item := range v.Items() {
			visit(owner, item)
		}
		for _, f := range v.Fields() {
			flat := len(f.Value.Fields()) > 0 && !slices.ContainsFunc(f.Value.Fields(), func(label value.Field) bool {
				return label.Value.Kind() != value.KindString || t.Withheld(label.Value)
			})
			holdsLabels := f.Key == "labels" || f.Key == "matchLabels" || f.Key == "selector"
			if !flat || !holdsLabels {
				visit(owner, f.Value)
				continue
			}
			key := f.Value.Canonical()
			if sets[key] == nil {
				sets[key] = &set{owner: owner}
				order = append(order, sets[key])
			}
			sets[key].uses = append(sets[key].uses, f.Value)
			sets[key].selected = sets[key].selected || f.Key != "labels"
		}
	}
	for _, o := range objects.Items() {
		visit(object.Meta(o, "name"), o)
	}
	for _, s := range order {
		if s.selected && len(s.uses) > 1 {
			d := t.Share(importing.Camel(s.owner+" labels"), func() ts.Expr {
				return ts.Object(t.Fields(s.uses[0].Fields(), t.reference)...)
			})
			for _, use := range s.uses {
				t.shared[use.Object()] = d
			}
		}
	}
}
