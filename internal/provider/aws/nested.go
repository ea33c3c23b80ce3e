package aws

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// nested adds the resource of a nestedStack, and builds its folder into a file of its own.
func (r *renderer) nested(f *entity.Flattener, e *entity.Entity) {
	site := e.Instance.Site()
	options := e.Props.Get("options")
	file := e.Props.Get("name").Str() + ".template.json"
	switch {
	case strings.ContainsAny(file, `/\$`) || strings.HasPrefix(file, "."):
		r.found.Errorf(site, "the name of a nested stack becomes that of a file, so it cannot begin with a dot or hold /, \\ or $")
		return
	case slices.Contains(r.parents, file):
		r.found.Errorf(site, "nested stack %s contains itself", r.ids[e])
		return
	case r.out.Files[file].Defined():
		r.found.Errorf(site, "two nested stacks are written to %s", file).WithHint("give each its own name")
		return
	}

	added := value.AddedFor(site, "nestedStack")
	parameters := entity.Stamp(value.Record(value.F(template.BasePath, template.Ref(template.BasePath))), added)
	for _, given := range plain(f, options.Get("parameters")).Fields() {
		parameters.Object().Put(given)
	}
	url := template.Call("Fn::Sub", value.String("${"+template.BasePath+"}/"+file))
	member := r.resource(f, e, entity.Stamp(value.Record(value.F("TemplateURL", url), value.F("Parameters", parameters)), added), options)
	if !r.doc.Get("Parameters").Get(template.BasePath).Defined() {
		r.doc.Child("Parameters", nil).Set(template.BasePath, value.Record(value.F("Type", value.String("String")),
			value.F("Default", value.String(".")), value.F("Description", value.String("Base URL/path for nested stack templates"))))
	}

	entities, found := r.Build(e.Props.Get("path").Str(), e.Instance.Span)
	*r.found = append(*r.found, found...)
	if found.Err() != nil {
		return
	}
	child := &renderer{
		Context:   r.Context,
		out:       r.out,
		found:     r.found,
		artifacts: r.artifacts,
		prefix:    member.Name + "/",
		paths:     member.Path + "/",
		parents:   append(slices.Clip(r.parents), file),
	}
	member.Nested = child.render(entities)
	member.Nested.File = file
	if r.out.Files == nil {
		r.out.Files = map[string]value.Value{}
	}
	r.out.Files[file] = member.Nested.Document
}
