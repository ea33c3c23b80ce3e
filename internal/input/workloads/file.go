// Package workloads turns workload files into Kubernetes resources. Every value
// keeps the place in the file that it came from, so drift can be written back.
package workloads

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/workload"
)

// Labels that place a workload in the mesh.
const (
	nameLabel      = "app.kubernetes.io/name"
	identityLabel  = "chant.intentius.io/mesh-identity"
	tenantLabel    = "chant.intentius.io/tenant"
	namespaceLabel = "chant.intentius.io/mesh-namespace"
	tierLabel      = "chant.intentius.io/tier"
)

// IsFile reports whether a file's name makes it part of a build.
func IsFile(name string) bool {
	name = strings.ToLower(name)
	return name == "workload.toml" || strings.HasSuffix(name, ".workload.toml")
}

// Diagnostics returns the problems of a report, placed in their file.
func Diagnostics(file *source.File, report workload.Report) (found source.Diagnostics) {
	for i, problems := range [][]workload.Problem{report.Errors, report.Warnings} {
		for _, p := range problems {
			d := &source.Diagnostic{Severity: source.Severity(i), Span: file.Span(p.Position.Start, p.Position.End), Message: p.Error()}
			if p.Layer == workload.LayerSemantic || p.Layer == workload.LayerContext {
				d.Message = string(p.Layer) + ": " + d.Message
			}
			found = append(found, d)
		}
	}
	return found
}

// A unit is one container workload on its way to Kubernetes.
type unit struct {
	*workload.Spec
	document *workload.Document
	file     *source.File
	implied  *value.Origin // of what no field of the file gives
	problems source.Diagnostics
}

// read parses and checks a file. The unit is nil if it cannot run.
func read(file *source.File) (*unit, source.Diagnostics) {
	document, report := workload.Parse(file.Name, []byte(file.Text))
	if document != nil {
		report = document.Shape()
	}
	problems := Diagnostics(file, report)
	if !report.OK() {
		return nil, problems
	}
	u := &unit{Spec: document.Container, document: document, file: file}
	switch {
	case document.Recipe != nil:
		problems.Errorf(u.span("build"), "field build: a recipe cannot run on Kubernetes").WithHint("build and push the image, then name it under image")
	case document.StaticAssets != nil:
		problems.Errorf(u.span("kind"), "field kind: static assets cannot run on Kubernetes").WithHint("keep this file outside the source folder")
	default:
		u.implied = value.AddedFor(u.span("name"), "follows from the workload")
		return u, problems
	}
	return nil, problems
}

func (u *unit) span(path ...any) source.Span {
	at, _ := u.document.Locate(path...)
	return u.file.Span(at.Start, at.End)
}

func pathText(path []any) string {
	var b strings.Builder
	for _, step := range path {
		if _, index := step.(int); index {
			fmt.Fprintf(&b, "[%d]", step)
		} else {
			fmt.Fprintf(&b, ".%s", step)
		}
	}
	return b.String()[1:]
}

func at(path ...any) []any { return path }

func (u *unit) fail(path []any, format string, args ...any) *source.Diagnostic {
	return u.problems.Errorf(u.span(path...), "field %s: %s", pathText(path), fmt.Sprintf(format, args...))
}

// lacks warns of a field that Kubernetes has nothing for.
func (u *unit) lacks(given bool, path []any, consequence string) {
	if given {
		u.problems.Warningf(u.span(path...), "field %s has no equivalent on Kubernetes: %s", pathText(path), consequence)
	}
}

// Namespace returns the Kubernetes namespace of a workload. The default one is left to --namespace.
func Namespace(s *workload.Spec) string {
	if s.Namespace == "default" {
		return ""
	}
	return s.Namespace
}

// ServiceName maps a mesh identity to a Service's name, which has no dots and starts with a letter.
func ServiceName(identity string) string {
	name := strings.ReplaceAll(identity, ".", "-")
	if name != "" && name[0] <= '9' {
		return "w-" + name
	}
	return name
}

// hostOf returns how a Service is reached from a namespace. An empty namespace is the fallback.
func hostOf(service, namespace, from, fallback string) string {
	if namespace = cmp.Or(namespace, fallback); namespace == cmp.Or(from, fallback) {
		return service
	}
	return service + "." + namespace
}
