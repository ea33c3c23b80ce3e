package live

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// isServerMetadata reports whether the server fills in a key of metadata. Exported manifests carry such keys.
func isServerMetadata(key string) bool {
	switch key {
	case "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink", "deletionTimestamp", "deletionGracePeriodSeconds":
		return true
	}
	return false
}

func dropServerMetadata(o value.Value) {
	metadata := o.Get("metadata").Object()
	for _, key := range slices.Collect(metadata.Keys()) {
		if isServerMetadata(key) {
			metadata.Delete(key)
		}
	}
}

// desire derives from a target's body what is compared and sent.
func (s *session) desire(t *target) {
	t.desired = t.Body.Clone()
	t.holds = slices.Clone(t.Holds)
	metadata := t.desired.Get("metadata")
	// To a built-in kind null means "not given". A custom kind may store it.
	if catalog.IsBuiltIn(t.write.APIVersion, t.write.Kind) {
		dropNulls(t.desired)
		dropPlaceholders(t.key.GroupKind, t.desired)
	} else {
		dropNulls(metadata)
	}
	dropServerMetadata(t.desired)
	for _, key := range append([]string{object.LastAppliedAnnotation}, ourAnnotations...) {
		metadata.Get("annotations").Object().Delete(key)
	}
	if metadata.Get("name").Str() == "" {
		metadata.Object().Set("name", value.String(t.key.Name).From(value.AddedFor(t.Span, "a name for this version of the hook")))
	}
	if t.write.HasStatus {
		t.desired.Object().Delete("status")
	}
	if t.key.Namespace == "" {
		metadata.Object().Delete("namespace")
	} else if metadata.Get("namespace").Str() == "" {
		metadata.Object().Set("namespace", value.String(t.key.Namespace).From(value.AddedFor(t.Span, "the default namespace")))
	}
	if t.key.GroupKind == object.Secret {
		foldStringData(t)
	}
	// A manifest applied without a stack goes as it is.
	if !t.Native || s.Owner.Stack != "" {
		t.digest = t.digestOf(t.public())
	}
}

func dropNulls(v value.Value) {
	for _, item := range v.Items() {
		dropNulls(item)
	}
	for i := len(v.Fields()) - 1; i >= 0; i-- {
		if f := v.Fields()[i]; f.Value.Nullish() {
			v.Object().Delete(f.Key)
		} else {
			dropNulls(f.Value)
		}
	}
}

// foldStringData moves a Secret's stringData into data. The server never stores
// stringData, so a key applied through it could never be compared or removed.
func foldStringData(t *target) {
	encode := func(v value.Value) value.Value {
		return v.Map(func(text value.Value) value.Value {
			if text.Nullish() {
				return text
			}
			return value.String(base64.StdEncoding.EncodeToString([]byte(text.Text()))).From(text.Origin)
		})
	}
	if plain := t.desired.Get("stringData"); plain.Object() != nil {
		t.desired.Object().Delete("stringData")
		data := t.desired.Object().Child("data", plain.Origin)
		for _, f := range encode(plain).Fields() {
			data.Put(f)
		}
	}
	for i, hold := range t.holds {
		if hold.Path[0].Key == "stringData" {
			t.holds[i].Path = append(value.Keys("data"), hold.Path[1:]...)
			t.holds[i].Initial = encode(hold.Initial)
		}
	}
}

// hasDigest reports whether a live digest is that of t. The first release hid no guessed secrets from its own.
func (t *target) hasDigest(digest string) bool {
	if digest == "" || t.digest == "" {
		return false
	}
	return digest == t.digest || (t.secrets.HasGuesses() && digest == t.digestOf(t.secrets.HideKnown(t.desired)))
}

// public returns the desired body with its secrets hidden. Most have none, and are not copied.
func (t *target) public() value.Value {
	if t.secrets.Within(t.desired) {
		return t.secrets.HideDeclared(t.desired)
	}
	return t.desired
}

// digestOf hashes the desired body with its secrets hidden, whatever the order of its keys.
func (t *target) digestOf(public value.Value) string {
	if data := public.Get("data"); t.key.GroupKind == object.Secret && data.Defined() {
		public = public.Without("data")
		public.Object().Set("data", data.Map(func(value.Value) value.Value { return value.String(source.Masked) }))
	}
	sum := sha256.Sum256(value.AppendJSON(make([]byte, 0, 1024), public, value.JSONStyle{Sort: strings.Compare}))
	return "sha256:" + hex.EncodeToString(sum[:])
}

// sealed returns a copy of the desired body with our bookkeeping.
func (t *target) sealed() value.Value {
	body := t.desired.Clone()
	if t.digest == "" {
		return body
	}
	stamp := func(annotation, text string) {
		if text != "" {
			body.Put(value.Keys("metadata", "annotations", annotation), value.String(text))
		}
	}
	stamp(object.DigestAnnotation, t.digest)
	stamp(object.FieldsAnnotation, t.printed())
	stamp(object.SecretFieldsAnnotation, strings.Join(t.secretPaths(), "\n"))
	return body
}

// secretPaths returns where source puts a secret in an object that is no Secret.
func (t *target) secretPaths() (paths []string) {
	if t.key.GroupKind == object.Secret {
		return nil
	}
	v := view{target: t}
	for path, leaf := range t.desired.Leaves() {
		if t.secrets.Holds(leaf) {
			paths = append(paths, v.keyed(path).String())
		}
	}
	return paths
}

// wasSecret reports whether the last apply put a secret at, above or below path.
func (v *view) wasSecret(path value.Path) bool {
	for former := range strings.Lines(object.Annotation(v.live, object.SecretFieldsAnnotation)) {
		if value.Overlap(strings.TrimSpace(former), path.String()) {
			return true
		}
	}
	return false
}

// sharesMarkers reports whether path is a map in which our markers lie beside whatever else it holds.
func sharesMarkers(path value.Path) bool {
	return len(path) == 2 && path[0].Key == "metadata" && (path[1].Key == "labels" || path[1].Key == "annotations")
}

// heldPaths returns where the held fields are in the live object.
func (v *view) heldPaths() (paths []value.Path) {
	for _, hold := range v.holds {
		if !sharesMarkers(hold.Path) {
			paths = append(paths, v.keyed(hold.Path))
			continue
		}
		for key := range v.live.At(hold.Path).Object().Keys() {
			if path := hold.Path.Key(key); !isOurBookkeeping(key) && !v.desired.At(path).Defined() {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// firstBody returns what creates the object, and whether it sets held fields.
// They get the values that they have in previous, if there is one, else their initial ones.
func (t *target) firstBody(previous *view) (body value.Value, setsHeld bool) {
	body = t.sealed()
	for _, hold := range t.holds {
		first := hold.Initial
		if previous != nil {
			if kept := previous.locate(previous.keyed(hold.Path)).live; kept.Defined() {
				first = kept
			}
		}
		if sharesMarkers(hold.Path) {
			for _, f := range first.Fields() {
				if at := hold.Path.Key(f.Key); !body.At(at).Defined() {
					setsHeld = body.Put(at, f.Value) || setsHeld
				}
			}
		} else if first.Defined() {
			setsHeld = body.Put(hold.Path, first) || setsHeld
		}
	}
	return body, setsHeld
}

// body returns what updates the object. Accepted fields keep their live values.
// So do held fields, where leaving them out would reset them: inside what is
// written as a whole, and anywhere before they have been handed over.
func (v *view) body(fields []plan.Field, handedOver bool) value.Value {
	body := v.sealed()
	for _, f := range fields {
		keepsLiveValue := f.Kind == plan.Accepted || f.Kind == plan.Held
		if !keepsLiveValue || sharesMarkers(f.Path) {
			continue
		}
		p := v.locate(f.Path)
		declared := f.Kind == plan.Accepted && f.Declared.Defined()
		isStillOurs := f.Kind == plan.Held && !handedOver
		if p.live.Defined() && (p.inside || declared || isStillOurs) {
			body.Put(f.Path, p.live.Clone())
		}
	}
	keepBinding(v.key.GroupKind, body, v.live)
	keepMetricOrder(v, body)
	v.settleAccount(body, fields)
	return body
}
