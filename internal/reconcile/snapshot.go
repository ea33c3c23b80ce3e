package reconcile

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
)

// A snapshot is a build, looked up by entity name.
type snapshot struct {
	// resources count a template's inputs as one, since editing them moves their users.
	resources map[string]*lexicon.Resource
	// entities and results are those that sources gave.
	entities map[string]*entity.Entity
	results  map[string]*input.Result
	// digests takes the [input.Result.Digests] out of a text.
	digests *strings.Replacer
	files   []string // the paths that were read, in order
}

func snapshotOf(b *project.Build) *snapshot {
	s := &snapshot{resources: map[string]*lexicon.Resource{}, entities: map[string]*entity.Entity{}, results: map[string]*input.Result{}}
	for _, r := range b.Resources() {
		s.resources[r.Name] = r
	}
	for _, output := range b.Outputs {
		s.resources["("+output.Lexicon+" template)"] = &lexicon.Resource{Body: output.Inputs}
	}
	var replacements []string
	for _, result := range b.Results {
		for _, e := range result.Entities {
			s.entities[e.Name] = e
			s.results[e.Name] = result
		}
		for _, digest := range result.Digests {
			replacements = append(replacements, digest, "\x00")
		}
	}
	s.digests = strings.NewReplacer(replacements...)
	s.files = b.FilesRead()
	return s
}

// byLastingName returns the resources by their names without digests, which stay through an edit.
func (s *snapshot) byLastingName() map[string]*lexicon.Resource {
	resources := make(map[string]*lexicon.Resource, len(s.resources))
	for name, r := range s.resources {
		resources[s.digests.Replace(name)] = r
	}
	return resources
}
