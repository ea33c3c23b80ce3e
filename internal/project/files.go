package project

import (
	"path/filepath"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// addClaimedFiles adds the entities of the files that lexicons read themselves.
func (b *Build) addClaimedFiles() (problems source.Diagnostics) {
	for _, lex := range b.Lexicons {
		reader, ok := lex.(lexicon.FileReader)
		if !ok || b.Only != "" && b.Only != lex.Name() {
			continue
		}
		var files []*source.File
		for _, path := range b.Files {
			if !reader.Claims(filepath.Base(path)) {
				continue
			}
			file, err := b.Read(path)
			if problems.Add(err); err == nil {
				files = append(files, file)
			}
		}
		if len(files) > 0 {
			entities, found := reader.ReadFiles(files, b.Context)
			problems = append(append(problems, found...), b.addEntities(entities)...)
		}
	}
	return problems
}

func (b *Build) addEntities(entities []*entity.Entity) (problems source.Diagnostics) {
	taken := make(map[string]*entity.Entity, len(b.Entities)+len(entities))
	for _, e := range b.Entities {
		taken[e.Name] = e
	}
	for _, e := range entities {
		if first := taken[e.Name]; first != nil {
			problems = append(problems, nameClash(e, first))
		} else {
			taken[e.Name], b.Entities = e, append(b.Entities, e)
		}
	}
	return problems
}

func nameClash(e, first *entity.Entity) *source.Diagnostic {
	return source.Errorf(e.Instance.Site(), "two different entities are named %q", e.Name).
		WithHint("rename one of them").WithNote(first.Instance.Site(), "the other is here")
}
