package template

import (
	"path/filepath"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// Untraced is why the values of a template's file have no known origin.
const Untraced = "it was read from a template"

// MaxNesting is how deep deployments may nest. It stops a template that links to itself.
const MaxNesting = 20

// Folder returns the folder of the file in which v is written, or "".
func Folder(v value.Value) string {
	if file := v.Span().File; file != nil && file.Path != "" {
		folder, _ := filepath.Abs(filepath.Dir(file.Path)) // it fails only without a working folder
		return folder
	}
	return ""
}

// Read reads the template at path, which the value link names.
func Read(path string, link value.Value) (value.Value, error) {
	name := filepath.Base(path)
	if relative, err := filepath.Rel(Folder(link), path); err == nil {
		name = filepath.ToSlash(filepath.Join(filepath.Dir(link.Span().File.Name), relative))
	}
	file, err := source.Read(path, name)
	if err != nil {
		return value.Value{}, err
	}
	document, err := Parse(file)
	if err == nil && !armexpr.Get(document, "resources").Container() {
		err = source.Errorf(document.Span(), "the template has no list of resources")
	}
	return document.Untraced(Untraced), err
}

// EachNested visits the templates below some resources that can be found without evaluating anything: those
// that are written in place, and those at a relativePath. Each resource is named as a plan names it.
func EachNested(resources []*lexicon.Resource, visit func(document value.Value, resources []*lexicon.Resource)) {
	visited := map[string]bool{}
	var descend func([]*lexicon.Resource)
	descend = func(resources []*lexicon.Resource) {
		for _, deployment := range resources {
			if !IsDeployment(deployment.Type) {
				continue
			}
			document := armexpr.Get(deployment.Body, "properties", "template")
			link := armexpr.Get(deployment.Body, "properties", "templateLink", "relativePath")
			if path := filepath.Join(Folder(link), link.Str()); link.Str() != "" && !armexpr.Is(link.Str()) && !visited[path] {
				visited[path] = true
				document, _ = Read(path, link) // a plan says what is wrong with it
			}
			inner, _ := Resources(document) // likewise
			for _, r := range inner {
				r.Name = deployment.Name + "/" + r.Name
			}
			visit(document, inner)
			descend(inner)
		}
	}
	descend(resources)
}
