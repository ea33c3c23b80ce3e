// Package helm reads Helm charts. A chart is a composite, and its values are its parameters.
//
// The objects come from Helm's own loader and engine, so they are those of helm
// template. Everything else comes from running the same templates again in package
// trace, which counts their steps and can follow values:
//
//   - before Helm's engine, to refuse a template that would never end;
//   - with other random numbers, to find the generated fields;
//   - following values, when somebody asks for an origin;
//   - with other values, to try a guess at what would give a live value.
//
// Every run of one release replays the same random numbers (see [tape]), so that
// their texts can be compared.
package helm

import (
	"context"
	"errors"
	"io"
	"log"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/helm/trace"
	"github.com/cantor-iac/cantor/internal/input/manifests"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Name is the source's name. The argument of a request is that of HelmRender.
const Name = "helm"

// Source implements [input.Source].
type Source struct{}

var (
	_ input.Flagged  = Source{}
	_ input.Callable = Source{}
	_ input.Answerer = Source{}
)

// Name returns [Name].
func (Source) Name() string { return Name }

// Lexicon returns the name of the Kubernetes lexicon.
func (Source) Lexicon() string { return manifests.Lexicon }

// Function returns HelmRender.
func (Source) Function() input.Function {
	return input.Function{Package: Name, Name: "HelmRender", Declaration: declaration}
}

// A release is one chart with one set of values.
type release struct {
	input.Request
	name, namespace string
	revision        int
	capabilities    *common.Capabilities
	call            *value.Call

	secrets *secret.Set // of the build

	chart  *bundle
	given  []layer        // the user's values, the strongest first
	values map[string]any // those, merged

	configured  *configuration
	chance      tape
	interpreter trace.Interpreter
	hashes      map[string]string // the input of each hash that a template took, by the hash
	outputs     map[string]string // of Helm's engine, by template
	objects     []*rendered

	// tracing follows the values through the templates, the first time that it is called.
	tracing func() *tracing
}

// Helm's packages write warnings to the standard logger, and some quote values.
var silenceHelm = sync.OnceFunc(func() { log.SetOutput(io.Discard) })

// Read renders a chart, and returns an entity for each object.
func (Source) Read(ctx context.Context, c *input.Context, request input.Request) (*input.Result, source.Diagnostics) {
	silenceHelm()
	problems := checkArguments(request)
	if problems.Err() != nil {
		return nil, problems
	}
	r := &release{Request: request, name: request.Args.Get("name").Str(), secrets: c.Secrets}
	r.tracing = r.lazyTracing(ctx)
	result := &input.Result{}
	err := r.read(ctx, c, result, &problems)
	if !errors.Is(err, input.ErrUnanswered) {
		problems.Add(err)
	}
	for _, problem := range problems {
		problem.Span = problem.Span.Or(request.Span)
		problem.Message = c.Secrets.Redact(problem.Message)
	}
	return result, problems
}

func (r *release) read(ctx context.Context, c *input.Context, result *input.Result, problems *source.Diagnostics) error {
	if err := r.askCluster(c, problems); err != nil {
		return err
	}
	if err := r.readValues(c); err != nil {
		return err
	}
	loader := &chartLoader{Context: c, request: r.Request}
	var err error
	r.chart, err = loader.loadRequested()
	result.Missing = loader.missing
	if err != nil {
		return err
	}
	r.call = &value.Call{Composite: r.chart.root.Name(), Instance: r.name, Span: r.Span, ShowsDefaults: true}
	if err := r.askRevision(c); err != nil {
		return err
	}
	if err := r.render(ctx, c); err != nil {
		return err
	}
	r.hideSecrets(c.Secrets)
	result.Entities = r.entities(c)
	result.Proposer = r
	result.Bookkeeping = r.bookkeeping()
	result.Advice = r.idleKeys
	return nil
}
