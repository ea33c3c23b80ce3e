package deploy

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

const (
	tagLegacy   = "managed-by"
	tagID       = "chant-id"
	tagDigest   = "chant-digest"
	tagFields   = "chant-fields"
	tagChildren = "chant-children"
	tagDigests  = "chant-digests"
	tagValues   = "chant-values"
	tagSettled  = "chant-settled"
	tagProtect  = "chant-protect"
)

// MarkerKeys are the ownership tags that a build emits.
var MarkerKeys = plan.MarkerKeys{ManagedBy: "chant-managed-by", Stack: "chant-stack", Env: "chant-env"}

// SetTag puts f in tags, in place of any whose name differs only in case.
func SetTag(tags value.Value, f value.Field) {
	if key := armexpr.Key(tags, f.Key); key != f.Key {
		tags.Object().Delete(key)
	}
	tags.Object().Put(f)
}

func tag(resource value.Value, name string) string { return armexpr.Get(resource, "tags", name).Text() }

func isMarker(f value.Field) bool {
	name := fold(f.Key)
	// Other tools write managed-by too, so it is ours only with our value.
	legacy := name == tagLegacy && f.Value.Str() == plan.Tool
	return legacy || isLedger(name) || isRecordTag(name) || MarkerKeys.Has(name)
}

// markersOn returns our tags among those of live.
func markersOn(live value.Value) value.Value {
	return value.Record(slices.DeleteFunc(slices.Clone(live.Get("tags").Fields()), func(f value.Field) bool { return !isMarker(f) })...)
}

// withoutMarkers returns a shallow copy of a resource that lacks our tags and the given keys.
func withoutMarkers(resource value.Value, keys ...string) value.Value {
	out := resource.Without(keys...)
	if tags := out.Get("tags"); tags.Kind() == value.KindObject {
		out.Object().Set("tags", value.Record(slices.DeleteFunc(slices.Clone(tags.Fields()), isMarker)...).From(tags.Origin))
	}
	return out
}

func marksOf(live value.Value) plan.Marks {
	marks := MarkerKeys.Read(func(key string) string { return tag(live, key) })
	marks.Managed = marks.Managed || tag(live, tagLegacy) == plan.Tool
	return marks
}

// judge decides about a live resource as if source did not declare it.
func (s *session) judge(id string, live value.Value) (action plan.Action, listed bool) {
	marks := marksOf(live)
	bound := tag(live, tagID)
	if marks.Env == "" { // it is enough that no other is named
		marks.Env = s.owner.Env
	}
	// Tags get copied, by policy or by a service onto what it makes. The hash of the ID tells a copy.
	copied := bound != "" && bound != digest(fold(id))
	controlled := live.Get("managedBy").Str() != ""
	// Without a ledger there is no telling whether source wrote that tag.
	_, hasRival := rival(id, live, value.Value{})
	handedOver := hasRival && tag(live, tagFields) != ""
	return s.owner.Undeclared(marks, !copied && !controlled && !handedOver)
}

func (s *session) proven(id string, live value.Value) bool {
	action, _ := s.judge(id, live)
	return action == plan.Delete
}

func isProtected(live value.Value) bool { return strings.EqualFold(tag(live, tagProtect), "true") }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// markers returns the tags that apply stamps on r.
func (s *session) markers(r *resource, c *comparison) value.Value {
	if !r.kind.KeepsTags() {
		return value.Record()
	}
	// Without a stack of our own, the resource stays in the one that it has.
	tags := value.Record(MarkerKeys.For(plan.Owner{Stack: cmp.Or(s.owner.Stack, c.stack), Env: s.owner.Env}, nil)...)
	set := func(name, text string) { tags.Object().Set(name, value.String(text)) }
	// Where the user's tags leave no room, the two that prove nothing go first.
	if declared := tag(c.want, tagLegacy); (declared == "" && r.room >= 0) || declared == plan.Tool {
		set(tagLegacy, plan.Tool)
	}
	set(tagID, digest(fold(r.id)))
	if r.room >= -1 {
		set(tagDigest, c.digest)
	}
	for _, f := range r.ledgerTags(c) {
		tags.Object().Put(f)
	}
	return tags
}

// stamped reports whether live has exactly these markers. The first release recorded no prints, and that alone is no reason to write.
func stamped(live, markers value.Value) bool {
	if markers.Empty() {
		return true
	}
	if tag(live, tagValues) == "" {
		markers = withoutPart(markers, tagValues)
	}
	set, remove := retagging(live, markers, isLedger)
	return set.Empty() && remove.Empty()
}

// withoutPart returns markers without one part of the ledger.
func withoutPart(markers value.Value, name string) value.Value {
	return value.Record(slices.DeleteFunc(slices.Clone(markers.Fields()), func(f value.Field) bool { return baseName(f.Key) == name })...)
}
