package mcp

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/input"
)

// Scope is the arguments that say what to build. With none, it is the project in which the server was started.
type Scope struct {
	Env       string            `json:"env,omitempty" jsonschema:"the environment; the default is the config's"`
	Dir       string            `json:"dir,omitempty" jsonschema:"the folder of another project in the repository"`
	Params    map[string]string `json:"params,omitempty" jsonschema:"build parameters"`
	Namespace string            `json:"namespace,omitempty" jsonschema:"the namespace of Kubernetes objects that name none"`
	Filename  string            `json:"filename,omitempty" jsonschema:"a manifest, a template or a folder of them, in place of the project's source"`
	Kustomize string            `json:"kustomize,omitempty" jsonschema:"the folder of a kustomization, in place of the project's source"`
	Chart     string            `json:"chart,omitempty" jsonschema:"the folder of a Helm chart, in place of the project's source"`
	Release   string            `json:"release,omitempty" jsonschema:"the name of the chart's release"`
	Values    []string          `json:"values,omitempty" jsonschema:"files of values for the chart"`
}

// request lays a scope over what the command line says.
func (c *call) request(s Scope) (r engine.Request, err error) {
	r = c.given
	r.Env = cmp.Or(s.Env, r.Env)
	r.Params = slices.Clone(r.Params)
	for _, name := range slices.Sorted(maps.Keys(s.Params)) {
		r.Params = append(r.Params, name+"="+s.Params[name])
	}
	if s.Namespace != "" {
		r.Settings = maps.Clone(r.Settings)
		r.Settings["k8s.namespace"] = s.Namespace
	}
	if s.Dir != "" {
		if r.WorkDir, err = c.Confine(c.given.Options, s.Dir); err != nil {
			return r, err
		}
	}
	flags := input.Flags{}
	for name, paths := range map[string][]string{"filename": {s.Filename}, "kustomize": {s.Kustomize}, "chart": {s.Chart}, "values": s.Values} {
		for _, path := range paths {
			if path == "" {
				continue
			}
			// The protocol is on standard input, and Helm's flag would take a comma for the start of another path.
			if path == input.StandardInput || strings.Contains(path, ",") {
				return r, fmt.Errorf("%s cannot be %q", name, path)
			}
			if _, err := c.Confine(c.given.Options, inFolder(s.Dir, path)); err != nil {
				return r, err
			}
			flags[name] = append(flags[name], path)
		}
	}
	if s.Release != "" {
		flags["release"] = []string{s.Release}
	}
	if len(flags) > 0 {
		r.SourceFlags = flags
	}
	return r, nil
}

func inFolder(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
