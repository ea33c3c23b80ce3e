package workloads

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/workload"
)

// Name is the source's name. The argument of a request is a list of paths.
const Name = "workloads"

const lexiconName = "k8s"

// Source implements [input.Source].
type Source struct{}

var (
	_ input.Claimer  = Source{}
	_ input.Answerer = Source{}
)

// Name returns [Name].
func (Source) Name() string { return Name }

// Lexicon names the lexicon that renders workloads.
func (Source) Lexicon() string { return lexiconName }

// Claims takes workload files.
func (Source) Claims(name string) bool { return IsFile(name) }

// Read returns the resources of workload files, which may refer to each other.
func (Source) Read(ctx context.Context, c *input.Context, r input.Request) (*input.Result, source.Diagnostics) {
	var problems source.Diagnostics
	var files []*source.File
	for _, arg := range r.Args.Items() {
		file, err := c.ReadArgument(r, arg)
		problems.Add(err)
		if err == nil {
			files = append(files, file)
		}
	}
	entities, found := entitiesOf(ctx, c, files)
	return &input.Result{Entities: entities, Proposer: proposer{}, IsTraceable: true}, append(problems, found...)
}

// What a build asks about the cluster.
const (
	// namespaceTopic asks for the namespace of workloads that name none.
	namespaceTopic = "namespace"
	// peerTopic asks for a peer that the build lacks. The subject is the asking workload's namespace, a slash, and the identity.
	peerTopic = "peer"
)

// Answer looks for peers in the cluster.
func (Source) Answer(ctx context.Context, c *lexicon.Context, questions []input.Question) []input.Answer {
	cluster := NewCluster(c, c.Setting(lexiconName, "namespace"))
	answers := make([]input.Answer, len(questions))
	for i, q := range questions {
		if q.Topic == namespaceTopic {
			answers[i].Value = value.String(cluster.namespace)
			continue
		}
		from, identity, _ := strings.Cut(q.Subject, "/")
		peer, err := cluster.peer(ctx, from, identity, true)
		if err != nil {
			answers[i].Failure = err.Error()
		}
		answers[i].Value = value.Of(peer)
	}
	return answers
}

// A directory finds the peers of one workload: in the build, else in the cluster.
type directory struct {
	*mesh
	from *unit
}

func (d directory) Peer(_ context.Context, identity string) (peer *workload.Peer, err error) {
	from := Namespace(d.from.Spec)
	if u := d.byIdentity[identity]; u != nil {
		peer = new(u.Peer())
		peer.Host = ServiceName(identity)
		if home := Namespace(u.Spec); home != from {
			peer.Host = hostOf(peer.Host, home, from, d.usualNamespace())
		}
		return peer, nil
	}
	if d.Facts == nil {
		return nil, nil
	}
	answer, err := d.Know(input.Question{Source: Name, Topic: peerTopic, Subject: from + "/" + identity})
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal([]byte(answer.JSON()), &peer)
	return peer, err
}

// usualNamespace returns the namespace of workloads that name none: the command's, else the context's.
func (m *mesh) usualNamespace() string {
	if given := m.Setting(lexiconName, "namespace"); given != "" {
		return given
	}
	// Offline there is no context, and a question that is still open has the build repeated.
	ofContext, _ := m.Know(input.Question{Source: Name, Topic: namespaceTopic})
	return cmp.Or(ofContext.Str(), "default")
}

// Recognize knows a workload file by its name.
func (Source) Recognize(file *source.File) value.Value {
	if IsFile(filepath.Base(file.Path)) {
		return value.Of([]string{file.Path})
	}
	return value.Value{}
}
