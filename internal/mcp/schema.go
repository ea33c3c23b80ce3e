package mcp

import (
	"context"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lexicon/typings"
	"github.com/cantor-iac/cantor/internal/report"
)

type schemaArguments struct {
	Type    string `json:"type,omitempty" jsonschema:"a class, such as Deployment, or its type, such as AWS::S3::Bucket"`
	Path    string `json:"path,omitempty" jsonschema:"with type, the dotted path of the object whose fields are wanted, such as spec.template.spec.containers"`
	Search  string `json:"search,omitempty" jsonschema:"without type, text that the names of the classes contain"`
	Lexicon string `json:"lexicon,omitempty" jsonschema:"k8s, aws or azure; the default is those that the project uses"`
	Dir     string `json:"dir,omitempty" jsonschema:"the folder of another project in the repository"`
	Paging
}

type schemaAnswer struct {
	Classes []report.Class       `json:"classes"`
	Fields  []report.SchemaField `json:"fields,omitempty"`
	Page
}

func (c *call) schema(_ context.Context, in schemaArguments) (*schemaAnswer, error) {
	r, err := c.request(Scope{Dir: in.Dir})
	if err != nil {
		return nil, err
	}
	r.Only = in.Lexicon
	classes, err := c.Classes(r.Options, in.Type)
	if err != nil {
		return nil, err
	}
	out := &schemaAnswer{}
	if in.Type == "" {
		classes = slices.DeleteFunc(classes, func(class typings.Class) bool {
			return !strings.Contains(strings.ToLower(class.Name+" "+class.Type), strings.ToLower(in.Search))
		})
		out.Classes, out.Page, err = cut(report.Classes(classes), func(class report.Class) string { return class.Name }, in.Paging)
		return out, err
	}
	out.Classes = report.Classes(classes[:1])
	fields, err := report.SchemaFields(classes[0].Props, in.Path)
	if err != nil {
		return nil, err
	}
	out.Fields, out.Page, err = cut(fields, func(f report.SchemaField) string { return f.Name }, in.Paging)
	return out, err
}
