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
	"strconv"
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
		body, _ := value.DecodeJSON([]byte(object.Annotation(live, object.LastAppliedAnnotation))) // what is no JSON is no record
		return body, nil
	}
	home := object.Annotation(live, ReleaseNamespaceAnnotation)
	for _, namespace := range []string{object.Label(live, fluxReleaseNamespaceLabel), home} {
		if namespace == "" {
			continue
		}
		read, _ := r.releases.LoadOrStore([2]string{namespace, name}, sync.OnceValues(func() ([]value.Value, error) {
			release, err := FindRelease(ctx, client, namespace, name)
			if release == nil {
				return nil, err
			}
			return release.objects(ctx, client)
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

// A Release is the revision of a Helm release that is deployed.
type Release struct {
	Revision int

	storage *cluster.Resource
	key     object.Key
	current bool
}

// FindRelease looks in Helm's Secrets, and then in its ConfigMaps. It returns nil if there is no such release.
func FindRelease(ctx context.Context, client *cluster.Client, namespace, name string) (*Release, error) {
	for _, storage := range []*cluster.Resource{
		{GroupKind: object.Secret, APIVersion: "v1", Plural: "secrets", Namespaced: true},
		{GroupKind: object.GroupKind{Kind: "ConfigMap"}, APIVersion: "v1", Plural: "configmaps", Namespaced: true},
	} {
		stored, err := client.List(ctx, storage, cluster.ListOptions{Namespace: namespace, Selector: "owner=helm,name=" + name, MetadataOnly: true})
		if err != nil {
			return nil, err
		}
		var best *Release
		for _, o := range stored {
			r := &Release{storage: storage, key: storage.Key(o), current: object.Label(o, "status") == "deployed"}
			r.Revision, _ = strconv.Atoi(object.Label(o, "version")) // one without a number comes last
			if best == nil || r.supersedes(best) {
				best = r
			}
		}
		if best != nil {
			return best, nil
		}
	}
	return nil, nil
}

// supersedes prefers the revision that Helm calls deployed to any that failed, and else the later.
func (r *Release) supersedes(other *Release) bool {
	if r.current != other.current {
		return r.current
	}
	return r.Revision > other.Revision
}

// errMalformed stands for any failure to decode a release. A parser's own message could quote a secret.
var errMalformed = errors.New("its record is not in a form that cantor knows")

// objects returns those of the release's manifest. Helm stores a release as JSON, packed with gzip, in base64.
func (r *Release) objects(ctx context.Context, client *cluster.Client) ([]value.Value, error) {
	stored, err := client.Get(ctx, r.storage, r.key.Namespace, r.key.Name)
	if err != nil {
		return nil, err
	}
	var text io.Reader = bytes.NewBufferString(stored.Get("data", "release").Str())
	if r.storage.GroupKind == object.Secret {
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
