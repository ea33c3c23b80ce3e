// Package component reads *.component.ts files, turns them into Ops that deploy
// them, and compares their release records with the live system.
package component

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/project"
)

// All stands for every component that is enabled.
const All = "all"

const suffix = ".component.ts"

// A Component is a unit of release.
type Component struct {
	Name      string
	DependsOn []string
	LiveNames []string
	Enabled   bool

	props value.Value
	span  source.Span
}

// Discover returns the components under the source folder, each after those that it depends on.
func Discover(p *project.Project) ([]*Component, error) {
	if err := p.ResolveParams(); err != nil {
		return nil, err
	}
	files, err := p.Discover(p.Dir)
	if err != nil {
		return nil, err
	}
	var found []*Component
	var problems source.Diagnostics
	seen := map[*value.Object]bool{}
	for _, path := range files {
		stem, ok := strings.CutSuffix(strings.TrimPrefix(path, p.Dir), suffix)
		if !ok || !project.IsScript(stem+".ts") || strings.Contains(filepath.ToSlash(filepath.Dir(stem)), "/.") {
			continue
		}
		exports, err := p.Exports(path)
		problems.Add(err)
		for _, export := range exports {
			v := export.Value
			isComponent := v.Get("name").Str() != "" && v.Get("dependsOn").Kind() == value.KindArray && v.Get("deploy").Kind() == value.KindArray
			if !isComponent || seen[v.Object()] {
				continue
			}
			seen[v.Object()] = true
			parser := &op.Parser{Site: v.Span()}
			found = append(found, parse(parser, parser.Flatten(v)))
			problems = append(problems, parser.Problems...)
		}
	}
	if err := problems.Sorted().Err(); err != nil {
		return nil, err
	}
	return op.Order("component", found, func(c *Component) (string, []string, source.Span) { return c.Name, c.DependsOn, c.span })
}

func parse(p *op.Parser, props value.Value) *Component {
	enabled := props.Get("enabled")
	c := &Component{Name: props.Get("name").Str(), LiveNames: props.Get("liveNames").Strings(), Enabled: enabled.Nullish() || enabled.True(), props: props, span: p.Site}
	for _, name := range props.Get("dependsOn").Items() {
		c.DependsOn = append(c.DependsOn, name.Str())
		if name.Str() == "" {
			p.Errorf(name, "dependsOn lists the names of components")
		}
	}
	if len(c.LiveNames) == 0 {
		c.LiveNames = []string{c.Name}
	}
	if c.Name == All {
		p.Errorf(props.Get("name"), "a component cannot be named %s, which stands for every one", All)
	}
	return c
}

// Select returns the component of a name, or all that are enabled.
func Select(components []*Component, name string) ([]*Component, error) {
	var names []string
	var chosen []*Component
	for _, c := range components {
		names = append(names, c.Name)
		if c.Enabled && (name == All || name == c.Name) {
			chosen = append(chosen, c)
		}
	}
	switch {
	case len(components) == 0:
		return nil, fmt.Errorf("unknown component %q: no *%s file under the source folder exports one", name, suffix)
	case len(chosen) > 0 || name == All:
		return chosen, nil
	case slices.Contains(names, name):
		return nil, fmt.Errorf("the component %s is not enabled", name)
	}
	return nil, source.Errorf(source.Span{}, "unknown component %q: the project has %s", name, strings.Join(names, ", ")).
		WithHint(source.DidYouMean(name, slices.Values(names)))
}
