package project

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/project/sops"
)

var errNotAsked = errors.New("this command decrypts nothing")

// Unseal returns the documents of a file with what SOPS has encrypted in them as secrets. Any
// other documents stay as they are. file is nil for an object that a tool has rewritten since.
func (p *Project) Unseal(file *source.File, documents []value.Value) []value.Value {
	opened := p.unseal(file, documents)
	p.relyOn(opened...)
	return opened
}

// relyOn notes stand-ins whose effect cannot be followed, as that of a chart's values cannot.
func (p *Project) relyOn(values ...value.Value) {
	if p.files.hasSealed.Load() && slices.ContainsFunc(values, p.Secrets.IsStandIn) {
		p.files.isSwayed.Store(true)
	}
}

func (p *Project) unseal(file *source.File, documents []value.Value) []value.Value {
	first := slices.IndexFunc(documents, sops.IsDocument)
	if first < 0 {
		return documents
	}
	var plain []value.Value
	err := errNotAsked
	name := "an encrypted object"
	switch {
	case file != nil:
		name = file.Name
		if p.Decrypt {
			plain, err = p.streams.sops.Documents(p.ctx, file)
		}
	case p.Decrypt:
		plain, err = p.streams.sops.Object(p.ctx, documents[first])
	}
	if err == nil && len(plain) != len(documents) {
		err = errors.New("only some of its documents are encrypted")
		plain = nil
	}
	opened := slices.Clone(documents)
	for i, document := range documents {
		if sops.IsDocument(document) {
			opened[i] = sops.Open(document, value.List(plain...).At(value.Path{}.Index(i)), p.secretOf(name, err))
		}
	}
	return opened
}

// UnsealText implements [input.Files].
func (p *Project) UnsealText(file *source.File) (plain string, ok bool) {
	if !sops.IsEncrypted(file.Text) {
		return file.Text, true
	}
	text := p.unsealText(file, value.String(file.Text).From(value.Written(file.Span(0, len(file.Text)))))
	p.relyOn(text)
	return text.Str(), !p.Secrets.IsStandIn(text)
}

// unsealText is [Project.Unseal] for a file that is imported as text.
func (p *Project) unsealText(file *source.File, text value.Value) value.Value {
	if !sops.IsEncrypted(file.Text) {
		return text
	}
	plain := ""
	err := errNotAsked
	if p.Decrypt {
		plain, err = p.streams.sops.Text(p.ctx, file)
	}
	if err != nil {
		plain = sops.StandIn(file.Text)
	}
	text.Data = plain
	p.secretOf(file.Name, err)(text)
	return text
}

// secretOf returns what records the values of a file: as secrets and, if it could not be decrypted, as stand-ins.
func (p *Project) secretOf(name string, failure error) func(value.Value) {
	if failure != nil {
		p.files.mu.Lock()
		p.files.sealed = append(p.files.sealed, fmt.Errorf("%s could not be decrypted: %w", name, failure))
		p.files.mu.Unlock()
		p.files.hasSealed.Store(true)
	}
	return func(v value.Value) {
		p.Secrets.Add(v)
		if failure != nil {
			p.Secrets.AddStandIn(v)
		}
	}
}

// weigh notes if a decision of source rests on a stand-in.
func (p *Project) weigh(v value.Value) {
	if v.Scalar() {
		p.relyOn(v)
	}
}

// Sealed returns why the build rests on stand-ins for secrets, or nil. Such a build must never be applied.
// A file that it makes no use of, such as another environment's, needs no key.
func (b *Build) Sealed() error {
	if !b.files.hasSealed.Load() || !b.usesStandIn() {
		return nil
	}
	b.files.mu.Lock()
	defer b.files.mu.Unlock()
	return errors.Join(b.files.sealed...)
}

func (b *Build) usesStandIn() bool {
	var emitted []value.Value
	for _, output := range b.Outputs {
		emitted = append(emitted, output.Document, output.Inputs)
		emitted = slices.AppendSeq(emitted, maps.Values(output.Files))
	}
	for _, r := range b.Resources() {
		emitted = append(emitted, r.Body)
		for _, hold := range r.Holds {
			emitted = append(emitted, hold.Initial)
		}
	}
	return b.files.isSwayed.Load() || slices.ContainsFunc(emitted, b.Secrets.IsStandIn)
}

// standInFor returns a value for a required parameter that has none, if the options allow that.
func (p *Project) standInFor(declaration value.Field, missing error) (value.Value, bool) {
	if !p.WithoutSecrets || declaration.Value.Get("type").Str() != "string" {
		return value.Value{}, false
	}
	p.unsupplied = append(p.unsupplied, unsupplied{declaration.Key, missing})
	return value.String(sops.StandIn(declaration.Key)), true
}

// An unsupplied parameter has a stand-in.
type unsupplied struct {
	name    string
	missing error
}

// checkStandIns demands the parameters that have turned out to be no secrets.
func (b *Build) checkStandIns() (problems source.Diagnostics) {
	for _, param := range b.unsupplied {
		if !b.Secrets.ComesFrom(param.name) {
			problems.Add(param.missing)
		}
	}
	return problems
}
