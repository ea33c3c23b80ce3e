package kustomize

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/imageref"
)

// A reading finds the origins of the real objects from their twins in the run with tokens.
type reading struct {
	*tokenizer
	failed bool // the run did
	gave   map[*value.Origin]*scalar
	// names holds where the objects that have a name were given it.
	names map[string][]naming

	object *built // being read
}

// A naming is the name with which an object of some kind was declared.
type naming struct {
	kind string
	name value.Value
}

// A place is one node of the real object, with what stands for it elsewhere.
type place struct {
	path value.Path
	real value.Value
	twin value.Value // undefined if the runs differ in shape here
	// written holds the nodes that the object's writers have here, in their order.
	written []value.Value
}

func (r *reading) readAll(objects []*built, twins map[string]value.Value) {
	r.names = map[string][]naming{}
	for _, o := range objects {
		o.writers = r.writersOf(twins[o.lastingID()])
		if len(o.writers) == 0 {
			continue
		}
		declared := o.writers[0].document.Get("metadata", "name")
		for _, name := range slices.Compact([]string{declared.Str(), o.lastingName()}) {
			r.names[name] = append(r.names[name], naming{o.Get("kind").Str(), declared})
		}
	}
	for _, o := range objects {
		r.object = o
		top := place{real: o.Value, twin: twins[o.lastingID()]}
		for _, w := range o.writers {
			top.written = append(top.written, w.document)
		}
		r.read(top)
	}
}

// read adds the origins of p and of all below it, and returns p's.
func (r *reading) read(p place) *value.Origin {
	o := r.object
	own := len(o.origins)
	o.origins = append(o.origins, nil)
	var firstChild *value.Origin
	for _, child := range p.children() {
		if origin := r.read(child); firstChild == nil && origin.How != value.Unknown {
			firstChild = origin
		}
	}
	var origin *value.Origin
	if p.real.Container() && !p.real.Empty() {
		origin = containerOrigin(p, firstChild)
	} else {
		origin = r.leafOrigin(p)
	}
	if origin == nil {
		origin = value.Unknowable(o.site, r.whyUnknown())
	} else if r.isSecret(p) {
		origin.Site().Mask()
	}
	o.origins[own] = origin
	return origin
}

func (r *reading) isSecret(p place) bool {
	if p.real.Container() {
		return false
	}
	isData := object.KindOf(r.object.Value) == object.Secret && object.IsSecretPath(p.path)
	return isData || r.Secrets.Holds(p.real.From(nil))
}

func (r *reading) whyUnknown() string {
	if r.failed {
		return "this kustomization depends on its values in a way that cantor cannot trace"
	}
	return "kustomize made this field in a way that cantor cannot trace"
}

// children returns the places below p, in the order in which [value.Value.Rewrite] visits them.
func (p place) children() (children []place) {
	sameLength := len(p.twin.Items()) == len(p.real.Items())
	for i, item := range p.real.Items() {
		child := place{path: p.path.Index(i), real: item}
		if sameLength {
			child.twin = p.twin.Items()[i]
		}
		for _, list := range p.written {
			if j := counterpart(list, p.real, i); j >= 0 {
				child.written = append(child.written, list.Items()[j])
			}
		}
		children = append(children, child)
	}
	for _, f := range p.real.Fields() {
		child := place{path: p.path.Key(f.Key), real: f.Value, twin: p.twin.Get(f.Key)}
		if f.Key == "binaryData" && !child.twin.Defined() {
			child.twin = p.twin.Get("data") // a token is text
		}
		for _, parent := range p.written {
			if node := parent.Get(f.Key); node.Defined() {
				child.written = append(child.written, node)
			}
		}
		children = append(children, child)
	}
	return children
}

// counterpart returns the position, in a list as somebody wrote it, of element i of the built list, or -1.
func counterpart(written, list value.Value, i int) int {
	element := list.Items()[i]
	key := keyOfElement(element)
	matches := func(other value.Value) bool {
		if key == "" {
			return value.Equal(other, element)
		}
		return value.Equal(other.Get(key), element.Get(key))
	}
	sameLength := len(written.Items()) == len(list.Items())
	if sameLength && matches(written.Items()[i]) {
		return i
	}
	if j := slices.IndexFunc(written.Items(), matches); j >= 0 {
		return j
	}
	// A JSON patch writes into an element without saying its key.
	if at := written.At(value.Path{}.Index(i)); at.Origin == nil && at.Container() {
		return i
	}
	// The engine may have changed it, as it does a name that refers to another object.
	isRenamed := sameLength && key != "" && isRelated(element.Get(key).Text(), written.Items()[i].Get(key).Text())
	if isRenamed || (sameLength && key == "") {
		return i
	}
	return -1
}

// keyOfElement returns the field that identifies an element of a list, or "".
func keyOfElement(element value.Value) string {
	for _, key := range mergeKeys {
		if v := element.Get(key); v.Defined() && v.Scalar() {
			return key
		}
	}
	return ""
}

// containerOrigin is where a container is first written, else where something in it is.
func containerOrigin(p place, firstChild *value.Origin) *value.Origin {
	for _, node := range p.written {
		if node.Origin != nil {
			return node.Origin.Resolved()
		}
	}
	return computedFrom(value.Value{Origin: firstChild})
}

func (r *reading) leafOrigin(p place) *value.Origin {
	real := p.real.Text()
	s := r.scalarIn(p.twin.Text())
	if decoded := decodeBase64(p.twin.Str()); s == nil && r.scalarIn(decoded) != nil {
		s = r.scalarIn(decoded)
		real = decodeBase64(real)
	}
	isExact := s != nil && s.text == real
	switch {
	case isExact:
		return r.given(s)
	case p.path.Last() == "namespace" && len(p.path) > 2 && r.namespaceOrigin(real) != nil:
		return r.namespaceOrigin(real)
	case s == nil:
		return r.steeringOrigin(p)
	case p.path.Last() == "image":
		return r.imageOrigin(s, imageref.Split(real))
	case isRelated(real, s.text), strings.Contains(s.text, "$("), r.cuts, s.write == nil:
		// The engine has put a prefix or a suffix on it, cut it at a delimiter, or filled in a variable.
		return computedFrom(value.Value{Origin: s.origin})
	}
	return nil
}

// given notes that a field has the origin of s.
func (r *reading) given(s *scalar) *value.Origin {
	r.gave[s.origin] = s
	return s.origin
}

func decodeBase64(text string) string {
	// The engine breaks long data into lines, which the decoder passes over.
	decoded, _ := base64.StdEncoding.DecodeString(text)
	return string(decoded)
}

func isRelated(a, b string) bool {
	return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}

// imageOrigin is the entry that gave an image its tag or digest, else the one that gave it its name.
func (r *reading) imageOrigin(s *scalar, real imageref.Parts) *value.Origin {
	if s.text == real.Tag || s.text == real.Digest {
		return r.given(s)
	}
	written := imageref.Split(s.text)
	if written.Tag != real.Tag && !strings.Contains(s.text, "$(") {
		return nil
	}
	for _, name := range slices.Backward(r.newNames) {
		if name.Str() == real.Name {
			return computedFrom(name)
		}
	}
	return computedFrom(value.Value{Origin: s.origin})
}

// namespaceOrigin is the last kustomization that gave the object a namespace, if it is that one.
func (r *reading) namespaceOrigin(namespace string) *value.Origin {
	for _, w := range slices.Backward(r.object.writers) {
		if given := w.document.Get("metadata", "namespace"); w.kind == transforms && given.Str() == namespace {
			return given.Origin.Resolved()
		}
	}
	return nil
}

// steeringOrigin places a leaf that has no token, by what the object's writers have there.
func (r *reading) steeringOrigin(p place) *value.Origin {
	written := slices.Clone(p.written)
	switch {
	case p.path.String() == "metadata.namespace" && r.namespaceOrigin(p.real.Str()) != nil:
		return r.namespaceOrigin(p.real.Str())
	case !isIdentity(p.path):
		// A patch repeats an object's identity only to find it. Of anything else, the last writer counts.
		slices.Reverse(written)
	}
	for _, node := range written {
		if value.Equal(node, p.real) {
			return r.given(new(scalarOf(node)))
		}
	}
	for _, node := range written {
		if isRelated(p.real.Text(), node.Text()) || strings.Contains(node.Str(), "$(") {
			return computedFrom(node)
		}
	}
	if len(r.object.writers) == 0 {
		return nil
	}
	// A generator gives the kind, and a Secret's type. A Namespace takes its name from the kustomization.
	if first := r.object.writers[0]; first.kind == generates && len(p.path) == 1 {
		return value.AddedFor(first.entry.Span(), "follows from the generator")
	}
	if origin := r.namespaceOrigin(p.real.Str()); origin != nil {
		return origin
	}
	return r.copiedName(p.twin.Str())
}

// copiedName is the origin of an object's name that a replacement has copied, if only one object can be its source.
func (r *reading) copiedName(name string) *value.Origin {
	var found []*value.Origin
	for _, declared := range r.names[name] {
		if slices.Contains(r.copiedKinds, declared.kind) || slices.Contains(r.copiedKinds, anyKind) {
			found = append(found, computedFrom(declared.name))
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}
