package helm

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/cantor-iac/cantor/internal/input/helm/trace"
	"github.com/cantor-iac/cantor/internal/lang/source"
)

// gateName is that of a template that holds Helm's engine back. The engine runs the deepest path first.
var gateName = "templates/" + strings.Repeat("gate/", 8*maxChartDepth) + "gate"

// An engineRun is one render by Helm's engine. That cannot be stopped once it runs the templates,
// so it only parses them until it is admitted: until they are known to stay within the limits.
type engineRun struct {
	admission chan error
	done      chan struct{}
	outputs   map[string]string
	err       error
	chartFile *source.File
}

func (r *release) startEngine(ctx context.Context) *engineRun {
	run := &engineRun{admission: make(chan error, 1), done: make(chan struct{}), chartFile: r.chart.file(r.chart.root, "Chart.yaml")}
	configured := r.configured
	gated := *configured.chart
	gated.Templates = append(slices.Clip(gated.Templates), &common.File{Name: gateName, Data: []byte("{{awaitAdmission}}")})
	functions := r.chance.play(false)
	functions["awaitAdmission"] = func() (string, error) { return "", <-run.admission }
	go func() {
		defer close(run.done)
		run.outputs, run.err = engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(ctx, &gated, configured.scope())
		delete(run.outputs, path.Join(gated.Name(), gateName))
	}()
	return run
}

// admit lets the engine go on, or with a refusal makes it give up.
func (run *engineRun) admit(refusal error) {
	run.admission <- refusal
	close(run.admission)
}

// wait returns what each template gave, by its name.
func (run *engineRun) wait(ctx context.Context) (map[string]string, error) {
	select {
	case <-run.done:
		return run.outputs, run.err
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(trace.MaxTime):
		return nil, source.Errorf(run.chartFile.Span(0, 0), "the templates take longer than the limit of %d s", int(trace.MaxTime.Seconds()))
	}
}
