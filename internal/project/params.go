package project

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// ResolveParams gives each build parameter its value: from --param, else the
// file, else its environment variable, else its default. Messages never quote a
// value, which may be a secret.
func (p *Project) ResolveParams() error {
	if p.params != nil {
		return nil
	}
	declared := p.Config.Get("buildParams").Object()
	given, err := p.givenParams()
	if err != nil {
		return err
	}
	var problems source.Diagnostics
	for _, f := range given.Fields() {
		if declared.Find(f.Key) < 0 {
			problems.Errorf(f.Span(), "unknown build parameter %q: buildParams in the config does not declare it", f.Key).
				WithHint(source.DidYouMean(f.Key, declared.Keys()))
		}
	}
	params := &value.Object{}
	for _, f := range declared.Fields() {
		chosen := p.chooseParam(f.Value, given.Get(f.Key))
		origin := value.Outside(f.Span(), "the build parameter "+f.Key, f.Value.Get("default").Span())
		v, err := checkParam(f, chosen)
		if err != nil && chosen.Nullish() {
			if standIn, allowed := p.standInFor(f, err); allowed {
				v = standIn
				err = nil
				p.Secrets.AddStandIn(v.From(origin))
			}
		}
		problems.Add(err)
		params.Set(f.Key, v.From(origin))
	}
	if problems == nil {
		p.params = params
	}
	return problems.Err()
}

func (p *Project) givenParams() (*value.Object, error) {
	given := &value.Object{}
	if p.ParamsFile != "" {
		file, err := source.Read(p.Path(p.ParamsFile), p.ParamsFile)
		if err != nil {
			return nil, err
		}
		file.Span(0, len(file.Text)).Mask() // any of it may be a secret
		all, err := codec.ParseJSON(file)
		if err != nil {
			return nil, err
		}
		given = all.Object()
		if given == nil {
			return nil, fmt.Errorf("%s must hold a JSON object of parameter names and values", p.ParamsFile)
		}
	}
	for _, pair := range p.Params {
		name, text, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("--param takes name=value")
		}
		given.Set(name, value.String(text))
	}
	return given, nil
}

// chooseParam returns the first value that a parameter has: the given one, its variable's, or its default.
func (p *Project) chooseParam(spec, given value.Value) value.Value {
	if !given.Nullish() {
		return given
	}
	variable := spec.Get("env").Str()
	if text, set := p.Variables[variable]; set {
		return value.String(text)
	}
	if text, set := os.LookupEnv(variable); set {
		return value.String(text)
	}
	return spec.Get("default")
}

// checkParam returns v in the type that a parameter declares.
func checkParam(declaration value.Field, v value.Value) (value.Value, error) {
	name := declaration.Key
	spec := declaration.Value
	if v.Nullish() {
		if required := spec.Get("required"); required.Defined() && !required.True() {
			return value.Value{}, nil
		}
		return v, source.Errorf(declaration.Span(), "build parameter %q has no value", name).
			WithHint("pass --param " + name + "=…, or give it a default")
	}
	at := v.Span().Or(declaration.Span())
	kind := spec.Get("type").Str()
	converted, ok := convertParam(v, kind)
	switch allowed := spec.Get("enum"); {
	case !slices.Contains([]string{"string", "number", "boolean"}, kind):
		return v, source.Errorf(declaration.Span(), `build parameter %q needs a type: "string", "number" or "boolean"`, name)
	case !ok && kind == "boolean":
		return v, source.Errorf(at, "build parameter %q must be a boolean: true or false", name)
	case !ok:
		return v, source.Errorf(at, "build parameter %q must be a %s", name, kind)
	case allowed.Defined() && !slices.ContainsFunc(allowed.Items(), func(a value.Value) bool { return value.Equal(a, converted) }):
		return v, source.Errorf(at, "build parameter %q must be one of %s", name, allowed.JSON())
	}
	return converted, nil
}

func convertParam(v value.Value, kind string) (value.Value, bool) {
	text := v.Text()
	switch kind {
	case "number":
		n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		return value.Number(n), err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
	case "boolean":
		return value.Bool(text == "true"), text == "true" || text == "false"
	}
	return value.String(text), !v.Container()
}
