package gitops

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/manifests"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

const fluxSourceGroup = "source.toolkit.fluxcd.io"

// keyOf returns the object that a reference within h names.
func (h *holder) keyOf(group string, reference value.Value) object.Key {
	return object.Key{
		GroupKind: object.GroupKind{Group: group, Kind: reference.Get("kind").Str()},
		Namespace: cmp.Or(reference.Get("namespace").Str(), h.key().Namespace),
		Name:      reference.Get("name").Str(),
	}
}

// find returns an object among the sources. Without one it returns nil, or [errLater] while one may still come.
func (f *follower) find(key object.Key) (*holder, error) {
	if h := f.known[key]; h != nil {
		return h, nil
	}
	// One that names no namespace gets it when it is applied.
	if h := f.known[object.Key{GroupKind: key.GroupKind, Name: key.Name}]; h != nil {
		return h, nil
	}
	if f.patient {
		return nil, errLater
	}
	return nil, nil
}

// store returns the ConfigMap or Secret of a reference: from the sources, else from the cluster.
// It is nil if the reference is optional and there is none.
func (f *follower) store(h *holder, reference value.Value) (*holder, error) {
	key := h.keyOf("", reference)
	found, err := f.find(key)
	if err != nil || (found != nil && !isEncrypted(found.Props)) {
		return found, err
	}
	live, err := f.Know(input.Question{Source: Name, Topic: key.Kind, Subject: key.Namespace + "/" + key.Name})
	isOptional := reference.Get("optional").True()
	switch {
	case errors.Is(err, input.ErrUnanswered):
		return nil, err
	case errors.Is(err, input.ErrOffline) && isOptional:
		return nil, nil
	case errors.Is(err, input.ErrOffline):
		return nil, unfollowed("%s is not among the sources in the clear, and only a live command reads it from the cluster", key)
	case err != nil:
		return nil, unfollowed("%s could not be read: %v", key, err)
	case !live.Defined() && isOptional:
		return nil, nil
	case !live.Defined():
		return nil, unfollowed("%s is neither among the sources nor in the cluster", key)
	}
	origin := value.Outside(reference.Span(), key.String()+" in the cluster", h.site())
	props := live.Clone().Rewrite(func(node value.Value) value.Value { return node.From(origin) })
	return &holder{Entity: manifests.Entity(props, h.site())}, nil
}

// A datum is one key of a ConfigMap or a Secret, or some other text that an object holds.
type datum struct {
	holder *holder
	path   value.Path
	text   value.Value
}

// data returns the keys of a ConfigMap or a Secret, which may be nil.
func (f *follower) data(store *holder) map[string]datum {
	data := map[string]datum{}
	if store == nil {
		return data
	}
	isSecret := store.key().GroupKind == object.Secret
	for _, section := range []string{"data", "stringData"} {
		for _, entry := range store.Props.Get(section).Fields() {
			text := entry.Value
			if isSecret && section == "data" {
				decoded, _ := base64.StdEncoding.DecodeString(text.Str()) // the server refuses anything else
				text = value.String(string(decoded)).From(text.Origin)
			}
			if isSecret {
				f.Secrets.AddText(text.Str())
			}
			data[entry.Key] = datum{holder: store, path: value.Keys(section, entry.Key), text: text}
		}
	}
	return data
}

func (d datum) isSecret() bool { return d.holder.key().GroupKind == object.Secret }

// lent returns the text for something to be made from.
func (d datum) lent() value.Value { return d.text.From(d.holder.lend(d.path).Origin) }

var plurals = map[string]string{"ConfigMap": "configmaps", object.Secret.Kind: "secrets"}

// Answer reads ConfigMaps and Secrets. A question's topic is the kind, and its subject namespace/name.
func (Source) Answer(ctx context.Context, c *lexicon.Context, questions []input.Question) []input.Answer {
	client, unreachable := cluster.Connect(c.Setting(manifests.Lexicon, "context"))
	answers := make([]input.Answer, len(questions))
	for i, q := range questions {
		err := unreachable
		if plurals[q.Topic] == "" {
			err = errors.New("only a ConfigMap or a Secret can hold values")
		}
		if err == nil {
			namespace, name, _ := strings.Cut(q.Subject, "/")
			kind := &cluster.Resource{GroupKind: object.GroupKind{Kind: q.Topic}, APIVersion: "v1", Plural: plurals[q.Topic], Namespaced: true}
			answers[i].Value, err = client.Get(ctx, kind, cmp.Or(namespace, client.Namespace), name)
		}
		if err != nil {
			answers[i].Failure = err.Error()
		}
	}
	return answers
}
