package value

import "slices"

// Reads remembers the origins that reading composites' arguments has made. A composite reads
// the same few keys again and again, and most of them are missing. The zero value is ready.
type Reads struct {
	recent []read
	// paths holds the details of missing keys, which say nothing but their path.
	paths map[keyPath]*Detail
}

// A keyPath is a key of an argument, or a key below that one.
type keyPath struct {
	key, below string
	isBelow    bool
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
		found = r.add(o, key, child.Origin, child.Origin, r.detail(keyPath{key: key}).Path)
	}
	return child.From(found)
}

// Lacking is [Origin.Lacking] for the key of an object.
func (r *Reads) Lacking(o *Origin, key string, spread *Origin) *Origin {
	var path keyPath
	switch {
	case spread == nil && isWholeArgument(o):
		path = keyPath{key: key}
	case spread == nil && isMissingProp(o):
		path = keyPath{key: o.Path[0].Key, below: key, isBelow: true}
	default:
		return o.Lacking(Step{Key: key}, spread)
	}
	if found := r.find(o, key, nil); found != nil {
		return found
	}
	missing := &Origin{Span: o.From.Span, How: Missing, weight: 1, Detail: r.detail(path)}
	return r.add(o, key, nil, missing, missing.Path)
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

func (r *Reads) add(container *Origin, key string, own, from *Origin, path Path) *Origin {
	result := Wrap(Parameter, from.Span, Detail{From: from, Call: container.Call, Path: path})
	if len(r.recent) < mostRecent {
		r.recent = append(r.recent, read{container: container, own: own, key: key, result: result})
	}
	return result
}

func (r *Reads) detail(path keyPath) *Detail {
	if r.paths == nil || len(r.paths) == mostPaths {
		r.paths = map[keyPath]*Detail{}
	}
	detail := r.paths[path]
	if detail == nil {
		detail = &Detail{Path: Path{{Key: path.key}}, Remarks: &noRemarks}
		if path.isBelow {
			detail.Path = Path{{Key: path.key}, {Key: path.below}}
		}
		r.paths[path] = detail
	}
	return detail
}
