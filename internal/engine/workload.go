package engine

import (
	"context"
	"path/filepath"

	"github.com/cantor-iac/cantor/internal/engine/lookup"
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/workloads"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/workload"
)

// A ValidatedWorkload is the verdict on one workload file.
type ValidatedWorkload struct {
	Name   string
	Report workload.Report

	file     *source.File       // nil if it could not be read
	document *workload.Document // nil if it could not be parsed
}

// Diagnostics returns the report's problems with their places in the file.
func (w *ValidatedWorkload) Diagnostics() source.Diagnostics {
	return workloads.Diagnostics(w.file, w.Report)
}

// ValidateWorkloads checks the shape of files. If an environment is named, it also checks what they refer to there.
func (e *Engine) ValidateWorkloads(ctx context.Context, options project.Options, paths []string) ([]*ValidatedWorkload, error) {
	var all []*ValidatedWorkload
	var batch []*workload.Spec // they may refer to each other before any is deployed
	for _, path := range paths {
		w := checkShape(path)
		all = append(all, w)
		if w.document != nil && w.document.Container != nil {
			batch = append(batch, w.document.Container)
		}
	}
	if options.Env == "" {
		return all, nil
	}
	p, err := e.Open(options)
	if err != nil {
		return nil, err
	}
	lookups := lookup.New(ctx, p.NewContext())
	for _, w := range all {
		if w.document != nil {
			w.Report = w.document.Validate(ctx, lookups, batch...)
		}
	}
	return all, nil
}

func checkShape(path string) *ValidatedWorkload {
	w := &ValidatedWorkload{Name: filepath.ToSlash(path)}
	var err error
	if w.file, err = source.Read(path, w.Name); err != nil {
		w.Report.Errors = []workload.Problem{{Layer: workload.LayerParse, Message: err.Error()}}
		return w
	}
	w.document, w.Report = workload.Parse(w.Name, []byte(w.file.Text))
	if w.document != nil {
		w.Report = w.document.Shape()
	}
	return w
}

// RenderWorkloads returns the objects of workload files.
func (e *Engine) RenderWorkloads(ctx context.Context, options project.Options, paths []string) (*lexicon.Output, error) {
	options.Requests = []input.Request{{Source: workloads.Name, Args: value.Of(paths)}}
	b, err := e.Build(ctx, Source{Options: options})
	if err != nil {
		return nil, err
	}
	// A workload file that is valid gives objects, and all are of one lexicon.
	return b.Outputs[0], nil
}
