package helm

import (
	"slices"
	"strconv"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// elementKeys are the fields by which the elements of Kubernetes' lists are told apart, the surest first.
var elementKeys = []string{"mountPath", "name", "containerPort", "port"}

// A flat is the scalars of an object, by names that stay the same when an element is added before them.
type flat map[string]leaf

type leaf struct {
	value.Value
	path value.Path
}

func flatten(body value.Value) flat {
	f := flat{}
	f.add("", nil, body)
	return f
}

func (f flat) add(name string, path value.Path, node value.Value) {
	if node.Scalar() && !node.Nullish() {
		f[name] = leaf{node, path}
	}
	for _, field := range node.Fields() {
		f.add(name+"\x00"+field.Key, path.Key(field.Key), field.Value)
	}
	seen := map[string]int{}
	for i, item := range node.Items() {
		if id := identify(item); !item.Nullish() {
			seen[id]++
			f.add(name+"\x00"+id+"#"+strconv.Itoa(seen[id]), path.Index(i), item)
		}
	}
}

// identify returns what tells an element from the others in its list, or "" if only its position does.
func identify(element value.Value) string {
	for _, key := range elementKeys {
		if id := element.Get(key).Text(); id != "" {
			return id
		}
	}
	return ""
}

// same reports whether two leaves mean the same to a cluster. It stores amounts in a form of its own, and drops empty texts.
func (l leaf) same(other leaf) bool {
	if !l.Defined() || !other.Defined() {
		return l.Text() == other.Text()
	}
	isAmount := slices.ContainsFunc(l.path, func(step value.Step) bool { return step.Key == "resources" })
	return value.Equal(l.Value, other.Value) || isAmount && object.SameQuantity(l.Value, other.Value)
}

// differences returns the leaves of now that f lacks or has otherwise, and an undefined one for each that now lacks.
func (f flat) differences(now flat) flat {
	found := flat{}
	for name, l := range now {
		if !l.same(f[name]) {
			found[name] = l
		}
	}
	for name, l := range f {
		if !now[name].Defined() && !l.same(leaf{}) {
			found[name] = leaf{path: l.path}
		}
	}
	return found
}

// has reports whether f agrees with all of the wanted leaves.
func (f flat) has(wanted flat) bool {
	for name, l := range wanted {
		if !l.same(f[name]) {
			return false
		}
	}
	return f != nil
}
