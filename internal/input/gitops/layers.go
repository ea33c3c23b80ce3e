package gitops

import (
	"context"
	"errors"
	"slices"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// A layer is one place where a release's values are given: a file, or something that an object holds.
type layer struct {
	file string // a real path

	// datum is a mapping of values, unless one of the following is set.
	datum
	isText bool   // it is their YAML
	sets   string // it is the one value of this key, as helm --set takes them
	// asString keeps that value from being read as a number or a boolean.
	asString bool

	values value.Value
	top    source.Span // of a file that holds nothing else
}

// load reads a layer, and lays it over the release's values.
func (r *release) load(l *layer) (err error) {
	switch {
	case l.file != "":
		var file *source.File
		if file, err = r.Read(l.file); err == nil {
			err = l.readFile(file)
		}
	case l.sets != "":
		return r.loadSetting(l)
	case l.isText:
		err = l.readText()
	default:
		l.values = l.holder.lend(l.path)
	}
	if err != nil {
		return err
	}
	if !l.values.Nullish() && l.values.Object() == nil {
		return source.Errorf(l.values.Span(), "values must be a mapping of keys, not %s", entity.Describe(l.values))
	}
	if l.holder != nil && l.isSecret() {
		r.hideSecret(l.values)
	}
	if l.values.Object() != nil {
		r.values = merged(r.values, l.values.Clone())
	}
	return nil
}

// hideSecret records the texts among values that come from a Secret. A number or a switch would match far too much.
func (r *release) hideSecret(values value.Value) {
	for _, leaf := range values.Leaves() {
		if leaf.Kind() == value.KindString {
			r.Secrets.Add(leaf)
		}
	}
}

func (l *layer) readFile(file *source.File) (err error) {
	l.top = edit.Top(file)
	l.values, err = valuesIn(file)
	return err
}

func (l *layer) readText() error {
	text := l.lent()
	// A generator may have taken the text from a file of its own.
	if at := text.Span(); !at.IsZero() && at.File.Text == text.Str() {
		return l.readFile(at.File)
	}
	if text.Span().IsZero() {
		return errors.New("the place of its values is not known")
	}
	documents, err := codec.ParseEmbeddedYAML(text, object.HelmYAML)
	if len(documents) > 0 {
		l.values = documents[0]
	}
	return err
}

// loadSetting applies one key=value. It may lead into a list that an earlier layer gave.
func (r *release) loadSetting(l *layer) error {
	text := l.lent()
	parse := strvals.ParseInto
	if l.asString {
		parse = strvals.ParseIntoString
	}
	assign := l.sets + "=" + escapeCommas(text.Text())
	alone := map[string]any{}
	all := r.values.Any().(map[string]any)
	if errors.Join(parse(assign, alone), parse(assign, all)) != nil {
		return source.Errorf(text.Span(), "the value of %s cannot be set", l.sets)
	}
	l.values = entity.Stamp(value.Of(alone), text.Origin)
	r.values = withOrigins(value.Of(all), r.values, l.values, text.Origin)
	return nil
}

// escapeCommas keeps a comma from starting another assignment. A value in braces is a list, and keeps its own.
func escapeCommas(text string) string {
	if len(text) > 1 && text[0] == '{' && text[len(text)-1] == '}' {
		return text
	}
	var escaped []byte
	for i := range len(text) {
		if text[i] == ',' && (i == 0 || text[i-1] != '\\') {
			escaped = append(escaped, '\\')
		}
		escaped = append(escaped, text[i])
	}
	return string(escaped)
}

// withOrigins gives v, in place, the origins that it had in old. What was set gets another.
func withOrigins(v, old, set value.Value, origin *value.Origin) value.Value {
	items := v.Items()
	for i := range items {
		step := value.Path{}.Index(i)
		items[i] = withOrigins(items[i], old.At(step), set.At(step), origin)
	}
	fields := v.Fields()
	for i, f := range fields {
		fields[i].Value = withOrigins(f.Value, old.Get(f.Key), set.Get(f.Key), origin)
	}
	isSet := !set.Nullish() && !set.Container()
	if isSet || !old.Defined() {
		return v.From(origin)
	}
	return v.From(old.Origin)
}

// merged lays over on under, as Helm does: mappings key by key, and anything else as a whole.
func merged(under, over value.Value) value.Value {
	if under.Object() == nil || over.Object() == nil {
		return over
	}
	for _, f := range over.Fields() {
		f.Value = merged(under.Get(f.Key), f.Value)
		under.Object().Put(f)
	}
	return under.From(over.Origin)
}

// deciding returns the layer in which a key must be set: the strongest that has it, or the list that it lies in.
// For any other key it is the target, which also overrides what the weaker layers say, since others may share those.
func (r *release) deciding(key value.Path) *layer {
	whole := key
	if i := slices.IndexFunc(key, func(s value.Step) bool { return s.Element }); i >= 0 {
		whole = key[:i]
	}
	for i := range slices.Backward(r.layers) {
		l := &r.layers[i]
		if l.sets != "" && !l.values.At(key).Nullish() {
			return l
		}
		isOverridable := i < r.target && l.file != "" && len(whole) == len(key)
		if l.sets == "" && l.values.At(whole).Defined() && !isOverridable {
			return l
		}
	}
	return &r.layers[r.target]
}

var errCopiesSecret = errors.New("values with a secret among them would have to be copied; make the change where they are kept")

// write returns the ways to make an assignment in l.
func (l *layer) write(ctx context.Context, editors *edit.Editors, secrets *secret.Set, a assignment) ([]edit.Patch, error) {
	switch {
	case secrets.Within(a.now):
		return nil, errCopiesSecret
	case l.holder != nil && l.isSecret():
		return nil, errors.New("the value comes from " + l.holder.key().String() + ", and secrets are never written")
	case l.sets != "":
		return l.holder.change(ctx, editors, l.path, value.String(a.now.Text()))
	case l.file != "", !l.top.IsZero() && l.holder.owns(l.top):
		return one(setInFile(editors, l.top, a))
	case !l.isText:
		return l.holder.change(ctx, editors, slices.Concat(l.path, a.key), a.now)
	case l.values.Origin != nil && l.values.Origin.How == value.Literal && l.holder.owns(l.values.Span()):
		return one(setByOrigins(editors, l.values, a.key, a.now))
	}
	// The text cannot be edited where it stands, so the object gets another.
	if secrets.Within(l.values) {
		return nil, errCopiesSecret
	}
	text := &source.File{Name: "values.yaml", Path: "values.yaml", Text: l.text.Str()}
	patch, err := setInFile(&edit.Editors{}, edit.Top(text), a)
	if err != nil {
		return nil, err
	}
	return l.holder.change(ctx, editors, l.path, value.String(patch.Files()[0].Text()))
}

func setInFile(editors *edit.Editors, top source.Span, a assignment) (edit.Patch, error) {
	if !a.now.Defined() {
		return editors.Delete(top, a.key)
	}
	return editors.Set(top, a.key, a.now)
}
