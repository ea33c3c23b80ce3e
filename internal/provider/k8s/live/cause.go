package live

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/deployer"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// The digest says whether source has changed since the last apply. To say which of its fields
// have, an apply also stamps a print of each: a short hash of its path, and one of its value.

const (
	printsVersion = "1:"
	hashSize      = 3 // bytes
	// mostPrints bounds the annotation, at 16 KB. A larger object goes by its digest alone.
	mostPrints = 2000
)

type hash [hashSize]byte

// undisclosed stands for the value of a secret.
var undisclosed hash

func hashOf(text string) hash {
	sum := sha256.Sum256([]byte(text))
	return hash(sum[:hashSize])
}

// prints hold the hash of each value, by that of its path.
type prints map[hash]hash

// eachPrint calls found for each scalar at or below node, and for each list, whose print is that of its keys in their order.
func (t *target) eachPrint(path value.Path, node value.Value, shape *schema.Type, found func(place, content hash)) {
	switch {
	case node.Kind() == value.KindArray:
		key := listRule(shape).Key
		keys := make([]string, len(node.Items()))
		for i, item := range node.Items() {
			if key != nil {
				keys[i] = key(item)
			}
			t.eachPrint(path.Keyed(keys[i], i), item, shape.Element(), found)
		}
		// The members of a set are their own keys, and may be secret.
		if shape != nil && shape.Unordered {
			clear(keys)
		}
		found(hashOf(path.String()), hashOf(strconv.Itoa(len(keys))+strings.Join(keys, "\n")))
	case len(node.Fields()) > 0:
		for _, f := range node.Fields() {
			t.eachPrint(path.Key(f.Key), f.Value, shape.Child(f.Key), found)
		}
	case t.secrets.Holds(node), t.key.GroupKind == object.Secret && object.IsSecretPath(path):
		found(hashOf(path.String()), undisclosed)
	default:
		found(hashOf(path.String()), hashOf(node.JSON()))
	}
}

// printed returns the annotation with the prints of the desired body, or "" if it has too many.
func (t *target) printed() string {
	var data []byte
	t.eachPrint(nil, t.desired.Without("apiVersion", "kind"), t.shape, func(place, content hash) {
		data = append(append(data, place[:]...), content[:]...)
	})
	if len(data) > mostPrints*2*hashSize {
		return ""
	}
	return printsVersion + base64.RawURLEncoding.EncodeToString(data)
}

// printsOn returns those that an apply has stamped on o, or nil.
func printsOn(o value.Value) prints {
	text, isKnown := strings.CutPrefix(object.Annotation(o, object.FieldsAnnotation), printsVersion)
	data, err := base64.RawURLEncoding.DecodeString(text)
	if !isKnown || err != nil || len(data)%(2*hashSize) != 0 {
		return nil
	}
	all := prints{}
	for pair := range slices.Chunk(data, 2*hashSize) {
		all[hash(pair[:hashSize])] = hash(pair[hashSize:])
	}
	return all
}

// A likeness is how a value compares with what was last applied in its place.
type likeness uint8

const (
	asApplied likeness = iota
	otherwise
	untold // it is a secret
)

func (v *view) likenessOf(last prints, path value.Path, node value.Value, shape *schema.Type) (result likeness) {
	v.eachPrint(path, node, shape, func(place, content hash) {
		switch applied, wasApplied := last[place]; {
		case wasApplied && (applied == undisclosed || content == undisclosed):
			result = cmp.Or(result, untold)
		case !wasApplied || applied != content:
			result = otherwise
		}
	})
	return result
}

// judgeCauses says of each field whose cause the digest leaves unknown which side of it has moved.
func (s *session) judgeCauses(ctx context.Context, j *verdict) {
	v := j.view
	isInDoubt := func(f plan.Field) bool { return f.Cause == plan.CauseUnknown && f.Kind != plan.Held }
	if v.deployer != nil || !slices.ContainsFunc(j.Fields, isInDoubt) {
		return
	}
	if v.predecessor != nil && !appliedBy(v.live, s.manager) && (s.TakeOver || v.predecessor.Tool != deployer.Kubectl) {
		s.judgeByPredecessor(ctx, j, isInDoubt)
		return
	}
	last := printsOn(v.live)
	// kubectl rollout undo brings back the annotations of the old revision along with its pods.
	stamp := v.locate(value.Keys("metadata", "annotations", object.DigestAnnotation))
	isRolledBack := stamp.roles() == foreign && (last != nil || v.key.GroupKind == deployment)
	if isRolledBack {
		before := s.beforeRollback(ctx, v)
		if last == nil && printsOn(before) == nil {
			return // the first release applied both
		}
		last = printsOn(before)
	}
	for i := range j.Fields {
		f := &j.Fields[i]
		switch {
		case !isInDoubt(*f):
		case last != nil:
			f.Cause = v.causeByPrints(last, f)
		case isRolledBack:
			f.Cause = plan.CauseLive // there is no telling whether source has moved too, but this side has
		}
	}
}

// judgeByPredecessor goes by the record of the tool that has deployed an object so far. Our markers were never there.
func (s *session) judgeByPredecessor(ctx context.Context, j *verdict, isInDoubt func(plan.Field) bool) {
	watched := *j.view
	watched.watch = s.watchOf(ctx, j.view, j.view.predecessor)
	for i := range j.Fields {
		switch f := &j.Fields[i]; {
		case !isInDoubt(*f):
		case f.Marker:
			f.Cause = plan.CauseSource
		default:
			f.Cause = watched.recordedCause(f)
		}
	}
}

func (v *view) causeByPrints(last prints, f *plan.Field) plan.Cause {
	p := v.locate(f.Path)
	declared := f.Declared
	if f.Reordered {
		declared = v.desired.At(f.Path)
	}
	if !declared.Defined() {
		return plan.CauseLive // it is somebody's addition
	}
	switch v.likenessOf(last, f.Path, declared, p.shape) {
	case asApplied:
		return plan.CauseLive
	case untold:
		return plan.CauseUnknown
	}
	if f.Reordered && onlyNewMoved(last, f) {
		return plan.CauseSource
	}
	wasApplied := false
	v.eachPrint(f.Path, declared, p.shape, func(place, _ hash) {
		_, found := last[place]
		wasApplied = wasApplied || found
	})
	// What nobody owns, or we and others alike, is as we left it or as the server filled it in.
	isUntouched := (p.roles()&foreign == 0 || p.roles()&ours != 0) && !f.Reordered
	switch {
	case !p.live.Defined() && !wasApplied:
		return plan.CauseSource
	case p.live.Defined() && (isUntouched || v.likenessOf(last, f.Path, p.live, p.shape) == asApplied):
		return plan.CauseSource
	}
	return plan.CauseUnknown
}

// onlyNewMoved reports whether a list differs only in where source has put elements that it did not have at the last apply.
func onlyNewMoved(last prints, f *plan.Field) bool {
	isNew := func(key string) bool {
		_, wasApplied := last[hashOf(f.Path.Keyed(key, 0).Key("name").String())]
		return !wasApplied
	}
	return slices.Equal(slices.DeleteFunc(f.Declared.Strings(), isNew), slices.DeleteFunc(f.Live.Strings(), isNew))
}

// beforeRollback returns the ReplicaSet that still bears the annotations of our last apply, or undefined.
func (s *session) beforeRollback(ctx context.Context, v *view) (newest value.Value) {
	kind := s.api.Preferred(object.GroupKind{Group: "apps", Kind: "ReplicaSet"})
	if kind == nil || v.key.GroupKind != deployment {
		return newest
	}
	revisionOf := func(o value.Value) int {
		number, _ := strconv.Atoi(object.Annotation(o, revisionAnnotation))
		return number
	}
	sets, _ := s.client.List(ctx, kind, cluster.ListOptions{Namespace: v.key.Namespace, MetadataOnly: true}) // they only refine a cause
	for _, o := range sets {
		isOwn := slices.ContainsFunc(o.Get("metadata", "ownerReferences").Items(), func(ref value.Value) bool { return ref.Get("uid").Str() == uidOf(v.live) })
		digest := object.Annotation(o, object.DigestAnnotation)
		isOther := digest != "" && digest != object.Annotation(v.live, object.DigestAnnotation)
		if isOwn && isOther && revisionOf(o) > revisionOf(newest) {
			newest = o
		}
	}
	return newest
}
