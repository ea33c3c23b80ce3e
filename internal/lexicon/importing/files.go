package importing

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lexicon/importing/ts"
)

// A module may be spread over several files, which import from each other. It is written and
// checked as one text, and only then cut up. No file may come to need one that needs it.

// A File is one file of source.
type File struct {
	Path      string // with slashes, from the output folder
	Text      string
	Resources int
}

// FileOf returns the file of the part of the document under key.
func (m *Module) FileOf(key string) string { return m.files[key] }

// Beside puts d in the file of the part under key.
func (d *Declaration) Beside(key string) *Declaration {
	d.file = d.module.files[key]
	return d
}

// connect notes that the file being written imports from another, and reports whether it may.
func (m *Module) connect(to string) bool {
	if m.current == nil || to == "" || to == m.current.file {
		return true
	}
	from := m.current.file
	if !slices.Contains(m.uses[from], to) {
		if m.leadsTo(to, from, map[string]bool{}) {
			return false
		}
		m.uses[from] = append(m.uses[from], to)
	}
	return true
}

func (m *Module) leadsTo(from, to string, seen map[string]bool) bool {
	seen[from] = true
	return slices.ContainsFunc(m.uses[from], func(next string) bool { return next == to || (!seen[next] && m.leadsTo(next, to, seen)) })
}

// Files returns the source, cut into the files that [Settings.Files] names.
func (s *Source) Files() (files []File) {
	m := s.module
	byFile := map[string][]*Declaration{}
	for _, d := range m.written {
		byFile[d.file] = append(byFile[d.file], d)
	}
	// What belongs to no file is repeated in each that needs it.
	everywhere := slices.Concat(m.preamble, byFile[""])
	delete(byFile, "")

	needs := map[string]map[string]bool{}
	wanted := map[string]bool{} // by another file than its own
	for file, declarations := range byFile {
		names := map[string]bool{}
		for _, d := range declarations {
			noteNames(names, d.text)
		}
		for _, d := range everywhere {
			if names[d.Name] {
				noteNames(names, d.text)
			}
		}
		needs[file] = names
		for _, other := range m.uses[file] {
			for _, d := range byFile[other] {
				wanted[d.Name] = wanted[d.Name] || names[d.Name]
			}
		}
	}

	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		isNeeded := func(local string) bool { return needs[name][local] }
		lines := m.importLines(isNeeded)
		for _, other := range slices.Sorted(slices.Values(m.uses[name])) {
			var names []ts.Expr
			for _, d := range byFile[other] {
				if isNeeded(d.Name) {
					names = append(names, ts.Code(d.Name))
				}
			}
			if len(names) > 0 {
				specifier := Relative(name, strings.TrimSuffix(other, ".ts"))
				lines = append(lines, ts.Object(names...).Between("import ", " from "+ts.Text(specifier).String()+";").String())
			}
		}
		file := File{Path: name}
		blocks := []string{strings.Join(lines, "\n")}
		for _, d := range slices.Concat(everywhere, byFile[name]) {
			switch {
			case d.file == "" && !isNeeded(d.Name):
			case d.private && wanted[d.Name]:
				blocks = append(blocks, "export "+d.text)
			default:
				blocks = append(blocks, d.text)
			}
			if d.resource {
				file.Resources++
			}
		}
		file.Text = strings.Join(blocks, "\n\n") + "\n"
		files = append(files, file)
	}
	return files
}

// noteNames adds the identifiers in a declaration.
func noteNames(names map[string]bool, text string) {
	tree, err := syntax.Parse(&source.File{Text: text})
	if err != nil {
		return // the build of the whole has reported it
	}
	syntax.Inspect(tree, func(node syntax.Node) bool {
		if ident, ok := node.(*syntax.Ident); ok {
			names[ident.Name] = true
		}
		return true
	})
}

// Relative returns the path by which one file names another. Both lead from the same folder.
func Relative(from, to string) string {
	rel, err := filepath.Rel(filepath.FromSlash(path.Dir(filepath.ToSlash(from))), filepath.FromSlash(to))
	if err != nil {
		return filepath.ToSlash(to)
	}
	if rel = filepath.ToSlash(rel); rel != "." && rel != ".." && !strings.HasPrefix(rel, "../") {
		return "./" + rel
	}
	return rel
}

// Package returns the specifier of a lexicon's package.
func Package(lexicon string) string { return corePackage + "-lexicon-" + lexicon }

// Claim returns an identifier like wanted that is not yet in use, and reserves it.
func (n Names) Claim(wanted string) string { return n.claim(wanted) }
