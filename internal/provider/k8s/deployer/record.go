package deployer

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

const (
	// fluxReleaseNamespaceLabel names the namespace of a HelmRelease, which is where Flux stores its release by default.
	fluxReleaseNamespaceLabel = "helm.toolkit.fluxcd.io/namespace"
	// maxRelease bounds a release once it is unpacked. It holds the whole chart.
	maxRelease = 256 << 20
)

// Records reads what deployers last applied, and each release once. It is safe for concurrent use.
type Records struct {
	releases sync.Map // namespace and name, to a function that reads its objects
}

// LastApplied returns what a live object's deployer last sent. It is undefined if that keeps no copy.
func (r *Records) LastApplied(ctx context.Context, client *cluster.Client, d *Deployer, key object.Key, live value.Value) (value.Value, error) {
	name := object.Annotation(live, ReleaseNameAnnotation)
	if name == "" {
		// Flux applies on the server's side, so an annotation on its object is from before its time.
		if d.Tool != Kubectl && !slices.ContainsFunc(writersOf(live, object.LastAppliedAnnotation), func(m string) bool { return slices.Contains(d.Managers, m) }) {
			return value.Value{}, nil
		}
		body, _ := value.DecodeJSON(object.Annotation(live, object.LastAppliedAnnotation)) // what is no JSON is no record
		return body, nil
	}
	home := object.Annotation(live, ReleaseNamespaceAnnotation)
	for _, namespace := range []string{object.Label(live, fluxReleaseNamespaceLabel), home} {
		if namespace == "" {
			continue
		}
		read, _ := r.releases.LoadOrStore([2]string{namespace, name}, sync.OnceValues(func() ([]value.Value, error) {
			found, err := Histories(ctx, client, namespace, name)
			if len(found) == 0 {
				return nil, err
			}
			return found[0].objectsOf(ctx, client, found[0].deployed())
		}))
		objects, err := read.(func() ([]value.Value, error))()
		if err != nil {
			return value.Value{}, fmt.Errorf("the Helm release %s/%s could not be read: %w", namespace, name, err)
		}
		for _, o := range objects {
			sent := object.KeyOf(o)
			inNamespace := key.Namespace == "" || key.Namespace == cmp.Or(sent.Namespace, home)
			if sent.GroupKind == key.GroupKind && sent.Name == key.Name && inNamespace {
				return o.Clone(), nil
			}
		}
	}
	return value.Value{}, nil
}

// errMalformed stands for any failure to decode a release. A parser's own message could quote a secret.
var errMalformed = errors.New("its record is not in a form that cantor knows")

// objectsOf returns those of one revision's manifest. Helm stores a release as JSON, packed with gzip, in base64.
func (h *History) objectsOf(ctx context.Context, client *cluster.Client, revision value.Value) ([]value.Value, error) {
	stored, err := client.Get(ctx, h.Storage, object.Meta(revision, "namespace"), object.Meta(revision, "name"))
	if err != nil {
		return nil, err
	}
	var text io.Reader = bytes.NewBufferString(stored.Get("data", "release").Str())
	if h.Storage.GroupKind == object.Secret {
		text = base64.NewDecoder(base64.StdEncoding, text)
	}
	unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, text))
	if err != nil {
		return nil, errMalformed
	}
	var release struct {
		Manifest string `json:"manifest"`
	}
	if json.NewDecoder(io.LimitReader(unpacked, maxRelease)).Decode(&release) != nil {
		return nil, errMalformed
	}
	documents, err := codec.ParseYAML(&source.File{Text: release.Manifest}, object.HelmYAML)
	if err != nil {
		return nil, errMalformed
	}
	objects, _ := object.Objects(documents) // what is no object was never applied
	return objects, nil
}
