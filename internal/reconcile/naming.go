package reconcile

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
)

// environmentOf guesses which environment a site is for, from the nearest name around it that speaks of one.
// The guess only orders the candidates. It is empty if there is no such name.
func (s *solver) environmentOf(place site) string {
	file, _ := filepath.Rel(s.build.Repository, place.at.File.Path) // both are absolute
	names := slices.Concat([]string{file}, s.namesAround(place.at), []string{place.keys})
	// This environment comes first, for a name that speaks of several.
	known := append([]string{s.build.Environment}, s.build.KnownEnvironments()...)
	for _, name := range slices.Backward(names) {
		for _, env := range known {
			if env != "" && strings.Contains(words(name), words(env)) {
				return env
			}
		}
	}
	return ""
}

var word = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z0-9]+`)

// words turns prodSettings, PROD_SETTINGS and prod/settings alike into " prod settings ".
func words(name string) string {
	return " " + strings.ToLower(strings.Join(word.FindAllString(name, -1), " ")) + " "
}

// treeOf returns the syntax of the user's own TypeScript file in which a span lies, or nil.
func (s *solver) treeOf(at source.Span) *syntax.Module {
	if !at.Own() || !s.editors.IsScript(at) {
		return nil
	}
	if _, isParsed := s.trees[at.File]; !isParsed {
		s.trees[at.File], _ = syntax.Parse(at.File) // it has been built
	}
	return s.trees[at.File]
}

// namesAround returns the keys, declarations and conditions under which a span stands, the outermost first.
func (s *solver) namesAround(at source.Span) (names []string) {
	tree := s.treeOf(at)
	if tree == nil {
		// A file of data has only its keys.
		for c, i := s.editors.Enclosing(at); c != nil && len(names) < maxCandidates; c, i = s.editors.Enclosing(c.Span) {
			names = slices.Insert(names, 0, c.Items[i].Key)
		}
		return names
	}
	note := func(scope, name syntax.Node) {
		if scope != nil && name != nil && scope.Pos().Contains(at) {
			names = append(names, name.Pos().Text())
		}
	}
	syntax.Inspect(tree, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.ObjectLit:
			for _, p := range n.Props {
				if p.Contains(at) {
					names = append(names, p.Key)
				}
			}
		case *syntax.VarDecl:
			for _, d := range n.Decls {
				note(d.Init, d.Target)
			}
		case *syntax.FuncDecl:
			note(n, n.Func.Name)
		case *syntax.Conditional:
			note(n.Then, n.Test)
		case *syntax.If:
			note(n.Then, n.Test)
		case *syntax.Switch:
			for _, c := range n.Cases {
				if c.Test != nil && c.Contains(at) {
					names = append(names, c.Test.Pos().Text())
				}
			}
		}
		return node.Pos().Contains(at) || node == syntax.Node(tree)
	})
	return names
}
