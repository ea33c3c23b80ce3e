package helm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/helm/trace"
)

// A configuration is a chart made ready for some values: the subcharts that take part, and the values that they see.
type configuration struct {
	chart  *chart.Chart
	top    common.Values  // Release, Chart and Capabilities
	values map[string]any // the user's over the defaults
}

func (r *release) configure(given map[string]any) (*configuration, error) {
	c := copyChart(r.chart.root)
	if err := chartutil.ProcessDependencies(c, given); err != nil {
		return nil, err
	}
	options := common.ReleaseOptions{Name: r.name, Namespace: r.namespace, Revision: r.revision, IsInstall: true}
	// Helm's check of the schemas may reach the network, so they are checked apart.
	top, err := commonutil.ToRenderValuesWithSchemaValidation(c, given, options, r.capabilities, true)
	if err != nil {
		return nil, err
	}
	return &configuration{chart: c, top: top, values: top["Values"].(common.Values)}, nil
}

// scope returns what Helm's engine starts from, with a copy of the values.
func (c *configuration) scope() common.Values {
	top := maps.Clone(c.top)
	top["Values"] = common.Values(copyData(c.values).(map[string]any))
	return top
}

// render runs the templates, and reads their objects.
func (r *release) render(ctx context.Context, c *input.Context) (err error) {
	if r.configured, err = r.configure(r.values); err != nil {
		return fmt.Errorf("the values do not fit the chart %s: %w", r.chart.root.Name(), err)
	}
	// CRDs can be megabytes, so they are read meanwhile. They seldom bring the cluster anything new.
	definitions := sync.OnceValues(r.readDefinitions)
	go func() { _, _ = definitions() }()
	objects, err := r.runTemplates(ctx)
	crds, crdErr := definitions()
	if c.Facts != nil && r.serveDefinitions(crds) {
		r.tracing = r.lazyTracing(ctx)
		if r.configured, err = r.configure(r.values); err == nil {
			objects, err = r.runTemplates(ctx)
		}
	}
	r.objects = slices.Concat(crds, objects)
	return cmp.Or(crdErr, err)
}

func (r *release) runTemplates(ctx context.Context) ([]*rendered, error) {
	helm := r.startEngine(ctx)
	r.hashes = map[string]string{}
	first, err := r.interpret(ctx, r.configured, trace.Options{Hashed: func(input, hash string) { r.hashes[hash] = input }})
	// Any other mistake than a passed limit is left to Helm to find and to word.
	refused := cmp.Or(refusal(err), ctx.Err())
	helm.admit(refused)
	if err := cmp.Or(r.checkFit(), refused); err != nil {
		return nil, err
	}
	// Helm's engine nearly always gives the same texts, so they are read while it runs.
	readings := readAll(first.templates, first.texts, nil)
	if r.outputs, err = helm.wait(ctx); err != nil {
		return nil, placeEngineError(err, first.templates)
	}
	objects, err := r.arrange(readAll(first.templates, r.outputs, readings))
	if err == nil && r.chance.used() {
		err = r.findGenerated(ctx, objects, first)
	}
	return objects, err
}

// checkFit checks what a chart demands of the cluster and of its values.
func (r *release) checkFit() error {
	c := r.configured.chart
	problems := r.checkSchemas(c, r.configured.values, nil)
	if wanted := c.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, r.capabilities.KubeVersion.String()) {
		problems.Errorf(lineOf(r.chart.file(c, "Chart.yaml"), "kubeVersion"), "the chart needs Kubernetes %s, not %s", wanted, r.capabilities.KubeVersion.Version)
	}
	return problems.Err()
}

// An interpretation is one run of the templates in package trace.
type interpretation struct {
	templates []trace.Template
	outputs   map[string]*trace.Output // nil if the run failed
	texts     map[string]string        // of the outputs
}

func (r *release) interpret(ctx context.Context, c *configuration, options trace.Options) (in interpretation, err error) {
	if options.Root, err = c.rootScope(ctx); err != nil {
		return in, err
	}
	if options.Functions == nil {
		options.Functions = r.chance.play(false)
	}
	in.templates = r.chart.templates(c.chart, options.Root)
	// Helm's order decides which of two definitions of a name counts.
	slices.SortFunc(in.templates, func(a, b trace.Template) int {
		return cmp.Or(cmp.Compare(strings.Count(b.Name, "/"), strings.Count(a.Name, "/")), cmp.Compare(b.Name, a.Name))
	})
	if in.outputs, err = r.interpreter.Run(ctx, in.templates, options); err != nil {
		in.outputs = nil
	}
	in.texts = map[string]string{}
	for name, output := range in.outputs {
		in.texts[name] = output.String()
	}
	return in, err
}

// rootScope returns the dot that Helm's engine gives to the chart's templates, which leads to those of the subcharts.
// The engine does not export it, so it renders a chart whose one template hands it over.
func (c *configuration) rootScope(ctx context.Context) (scope map[string]any, err error) {
	carrier := withoutTemplates(c.chart)
	carrier.Templates = []*common.File{{Name: "templates/scope", Data: []byte("{{keep .}}")}}
	keep := func(dot common.Values) string {
		scope = dot
		return ""
	}
	_, err = engine.Engine{CustomTemplateFuncs: template.FuncMap{"keep": keep}}.RenderWithContext(ctx, carrier, c.scope())
	return scope, err
}

func withoutTemplates(original *chart.Chart) *chart.Chart {
	c := *original
	c.Templates = nil
	c.SetDependencies()
	for _, subchart := range original.Dependencies() {
		c.AddDependency(withoutTemplates(subchart))
	}
	return &c
}

// templates returns those of a chart and of its subcharts, named as Helm names them.
func (b *bundle) templates(c *chart.Chart, scope map[string]any) (templates []trace.Template) {
	subscopes, _ := scope["Subcharts"].(map[string]any)
	for _, subchart := range c.Dependencies() {
		inner, _ := subscopes[subchart.Name()].(map[string]any)
		templates = append(templates, b.templates(subchart, inner)...)
	}
	folder := c.ChartFullPath()
	for _, file := range c.Templates {
		t := trace.Template{Name: path.Join(folder, file.Name), File: b.files[file]()}
		switch onlyDefines := strings.HasPrefix(path.Base(file.Name), "_"); {
		case onlyDefines:
		case strings.EqualFold(c.Metadata.Type, "library"):
			continue
		default:
			t.Scope = scope
			t.Self = common.Values{"Name": t.Name, "BasePath": path.Join(folder, "templates")}
		}
		templates = append(templates, t)
	}
	return templates
}
