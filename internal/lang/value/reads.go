package value

import "slices"

// Reads remembers the origins that reading composites' arguments has made. A composite reads
// the same few keys again and again, and most of them are missing. The zero value is ready.
type Reads struct {
	recent []read
	// paths holds for each key of an argument a basis that says nothing but that path.
	paths map[string]*Basis
}

// A read is one key of a container, whose value had an origin of its own or none.
type read struct {
	container, own *Origin
	key            string
	result         *Origin
}

// Bounds of what is remembered. They are far above what a composite has in props.
const (
	mostRecent = 48
	mostPaths  = 1024
)

// Forget drops the reads of a call that has ended.
func (r *Reads) Forget() {
	clear(r.recent)
	r.recent = r.recent[:0]
}

// Field is [Origin.Through] for the field of an object.
func (r *Reads) Field(o *Origin, key string, child Value) Value {
	if child.Origin == nil || !isWholeArgument(o) {
		return o.Through(Step{Key: key}, child)
	}
	if child.Origin.IsParameter() && child.Origin.Call == o.Call {
		return child
	}
	found := r.find(o, key, child.Origin)
	if found == nil {
		found = r.add(o, key, child.Origin, child.Origin, r.basis(key).Makings)
	}
	return child.From(found)
}

// Lacking is [Origin.Lacking] for the key of an object.
func (r *Reads) Lacking(o *Origin, key string, spread *Origin) *Origin {
	isProp := isWholeArgument(o)
	if spread != nil || (!isProp && !isMissingProp(o)) {
		return o.Lacking(Step{Key: key}, spread)
	}
	if found := r.find(o, key, nil); found != nil {
		return found
	}
	var basis *Basis
	if isProp {
		basis = r.basis(key)
	} else {
		basis = &Basis{Makings: o.below(Step{Key: key})}
	}
	return r.add(o, key, nil, &Origin{Span: o.From.Span, How: Missing, weight: 1, Basis: basis}, basis.Makings)
}

// isMissingProp reports whether o is that of a key which a composite's own argument lacks, as in defaults?.service.
func isMissingProp(o *Origin) bool {
	if !o.IsParameter() || o.From == nil || o.From.How != Missing {
		return false
	}
	return len(o.Path) == 1 && !o.Path[0].Element && slices.Equal(o.Path, o.From.Path)
}

// isWholeArgument reports whether o is that of a composite's argument, written as a literal.
func isWholeArgument(o *Origin) bool {
	return o.IsParameter() && len(o.Path) == 0 && o.From != nil && o.From.How == Literal
}

func (r *Reads) find(container *Origin, key string, own *Origin) *Origin {
	for i := range r.recent {
		if seen := &r.recent[i]; seen.own == own && seen.container == container && seen.key == key {
			return seen.result
		}
	}
	return nil
}

func (r *Reads) add(container *Origin, key string, own, from *Origin, path *Makings) *Origin {
	result := parameter(from.Span, Basis{From: from, Call: container.Call, Makings: path})
	if len(r.recent) < mostRecent {
		r.recent = append(r.recent, read{container: container, own: own, key: key, result: result})
	}
	return result
}

func (r *Reads) basis(key string) *Basis {
	if r.paths == nil || len(r.paths) == mostPaths {
		r.paths = map[string]*Basis{}
	}
	basis := r.paths[key]
	if basis == nil {
		basis = &Basis{Makings: &Makings{Path: Path{{Key: key}}, Remarks: &noRemarks}}
		r.paths[key] = basis
	}
	return basis
}
