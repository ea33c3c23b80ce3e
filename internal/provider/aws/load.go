package aws

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// Recognizes reports whether file is a CloudFormation template.
func (Lexicon) Recognizes(file *source.File) bool {
	if !strings.Contains(file.Text, "Resources") {
		return false
	}
	doc, err := template.Parse(file)
	if err != nil {
		// It is for Load to say what is wrong with a file that is clearly meant as a template.
		namesTypes := strings.Contains(file.Text, "AWS::") && !strings.Contains(file.Text, "apiVersion")
		return namesTypes || strings.Contains(file.Text, "AWSTemplateFormatVersion")
	}
	return doc.Get("Resources").Defined()
}

// Load reads one template, which is deployed as it is written.
func (Lexicon) Load(files []*source.File, c *lexicon.Context) (*lexicon.Output, source.Diagnostics) {
	out := &lexicon.Output{Lexicon: name}
	var found source.Diagnostics
	if len(files) != 1 {
		found.Errorf(source.Span{}, "a stack has one template, and %d were given", len(files))
		return out, found
	}
	var artifacts []*template.Artifact
	if s := (packer{Context: c, out: out, found: &found, artifacts: &artifacts}).load(files[0], "", ""); s != nil {
		s.Artifacts = artifacts
		out.Document = s.Document
		out.Info = s
		out.Generates = template.HasLoops(s.Document.Get("Resources"))
	}
	return out, found
}

// load reads and packs a template, or returns nil. names and paths begin those of its resources.
func (p packer) load(file *source.File, names, paths string) *template.Stack {
	found := p.found
	doc, err := template.Parse(file)
	found.Add(err)
	if err != nil {
		return nil
	}
	doc = doc.Untraced("it comes from a template file")
	s := &template.Stack{Document: doc, Members: map[string]*template.Member{}}
	places := map[entryKey]source.Span{}
	for _, section := range doc.Fields() {
		for _, f := range section.Value.Fields() {
			places[keyOf(section.Key, f.Key)] = f.Span()
		}
	}
	if len(doc.Get("Resources").Fields()) == 0 {
		found.Errorf(doc.Get("Resources").Span().Or(doc.Span()), "Resources must be an object with at least one resource")
	}
	for _, f := range doc.Get("Resources").Fields() {
		properties := f.Value.Get("Properties")
		switch {
		case strings.HasPrefix(f.Key, "Fn::"):
			continue
		case f.Value.Get("Type").Str() == "":
			found.Errorf(f.Span(), "resource %s has no Type", f.Key)
			continue
		case properties.Nullish():
			properties = value.Record().From(f.Value.Origin)
		}
		m := &template.Member{ID: f.Key, Path: paths + f.Key, Resource: &lexicon.Resource{
			Name:     names + f.Key,
			Type:     f.Value.Get("Type").Str(),
			Body:     properties,
			Envelope: f.Value.Without("Properties"),
			Span:     f.Span(),
		}}
		m.Info = m
		s.Members[f.Key] = m
		p.out.Resources = append(p.out.Resources, m.Resource)
	}
	p.file = file
	p.around = append(slices.Clip(p.around), file.Path)
	p.pack(s)
	finish(s, p.Context, places, found)
	return s
}
