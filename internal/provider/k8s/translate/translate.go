// Package translate writes Kubernetes objects as source.
package translate

import (
	"cmp"
	"path"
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

// A declared object has a constant in some file.
type declared struct {
	*importing.Declaration
	object    value.Value
	key, file string
}

type translator struct {
	*importing.Module
	propsOf func(catalog.Class) *schema.Type
	named   map[target][]*declared
	// names holds the strings that name another object, by their origins.
	names  map[*value.Origin]*importing.Declaration
	shared map[*value.Object]*labelSet // the labels that hold a constant
}

// Objects declares a list of objects. propsOf gives what a class takes in an editor.
func Objects(m *importing.Module, objects value.Value, propsOf func(catalog.Class) *schema.Type) {
	t := &translator{
		Module:  m,
		propsOf: propsOf,
		named:   map[target][]*declared{},
		names:   map[*value.Origin]*importing.Declaration{},
		shared:  map[*value.Object]*labelSet{},
	}
	var all []*declared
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
		d := &declared{object: part.Value, key: part.Key, file: m.FileOf(part.Key)}
		d.Declaration = m.Declare(part.Key, name, func() ts.Expr { return t.object(part.Value) })
		id := target{key.Kind, key.Namespace, key.Name}
		t.named[id] = append(t.named[id], d)
		all = append(all, d)
		t.withhold(part.Value)
	}
	for _, d := range all {
		t.link(d)
	}
	t.shareLabels(all)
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
	if set := t.shared[v.Object()]; set != nil && set.Use() {
		return t.labels(v, set), true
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

// link finds the names of other objects in one.
func (t *translator) link(from *declared) {
	for _, ref := range relate.References(from.object) {
		name := ref.Name.Str()
		namespace := cmp.Or(ref.Namespace, object.Meta(from.object, "namespace"))
		to := cmp.Or(nearest(from, t.named[target{ref.Kind, namespace, name}]), nearest(from, t.named[target{ref.Kind, "", name}]))
		if to != nil {
			t.names[ref.Name.Origin] = to.Declaration
		}
	}
}

// nearest returns the one candidate in from's own file, else in its folder, else anywhere. Of several, none is meant for sure.
func nearest(from *declared, candidates []*declared) *declared {
	for _, isFar := range []func(*declared) bool{
		func(d *declared) bool { return d.file != from.file },
		func(d *declared) bool { return path.Dir(d.file) != path.Dir(from.file) },
		func(*declared) bool { return false },
	} {
		switch near := slices.DeleteFunc(slices.Clone(candidates), isFar); len(near) {
		case 0:
		case 1:
			return near[0]
		default:
			return nil
		}
	}
	return nil
}
