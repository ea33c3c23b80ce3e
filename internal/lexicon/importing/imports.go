package importing

import (
	"bytes"
	"io/fs"
	"maps"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/importing/ts"
)

const corePackage = "@intentius/chant"

// importFrom returns the name that an export has in this module. One whose own
// name is taken gets the lexicon's in front: Secret becomes K8sSecret.
func (m *Module) importFrom(specifier, export string) string {
	if m.imports[specifier] == nil {
		m.imports[specifier] = map[string]string{}
	}
	if m.imports[specifier][export] == "" {
		name := export
		if m.names.taken(name) {
			name = Pascal(m.importer.Name()) + capitalize(export)
		}
		m.imports[specifier][export] = m.names.claim(name)
	}
	return m.imports[specifier][export]
}

func (m *Module) lexiconPackage() string { return Package(m.importer.Name()) }

// Import returns the name, in this module, of an export of the lexicon.
func (m *Module) Import(export string) string { return m.importFrom(m.lexiconPackage(), export) }

// Class is [Module.Import] for a generated class, which another export may shadow.
func (m *Module) Class(export string) string {
	if name := m.classes[export]; name != "" {
		return name
	}
	specifier := m.lexiconPackage()
	exported, _ := m.importer.Export(export).Data.(*entity.Class)
	shadowed := exported != m.importer.Class(export) || defines(lexicon.Library(m.importer), export)
	if shadowed {
		specifier += "/generated/index"
	}
	m.classes[export] = m.importFrom(specifier, export)
	return m.classes[export]
}

// defines reports whether a lexicon's TypeScript exports a name.
func defines(library fs.FS, export string) bool {
	files, _ := fs.Glob(library, "*.ts") // the pattern is valid
	return slices.ContainsFunc(files, func(name string) bool {
		text, _ := fs.ReadFile(library, name) // it is embedded
		return bytes.Contains(text, []byte("export const "+export+" ")) ||
			bytes.Contains(text, []byte("export function "+export+"("))
	})
}

// CustomClass returns a class, named like name, for a type that the lexicon has none for.
func (m *Module) CustomClass(typeName, name string, attributes []entity.Attribute) string {
	if class := m.customClasses[typeName]; class != "" {
		return class
	}
	var members []ts.Expr
	for _, a := range attributes {
		members = append(members, ts.Field(a.Member, ts.Text(a.Name)))
	}
	class := m.names.claim(Pascal(name))
	createResource := m.importFrom(corePackage, "createResource")
	create := ts.Call(createResource, ts.Text(typeName), ts.Text(m.importer.Name()), ts.Object(members...))
	m.preamble = append(m.preamble, &Declaration{Name: class, text: create.Between("const "+class+" = ", ";").String()})
	m.customClasses[typeName] = class
	return class
}

func (m *Module) importLines(isNeeded func(local string) bool) (lines []string) {
	for _, specifier := range slices.Sorted(maps.Keys(m.imports)) {
		var names []ts.Expr
		for _, export := range slices.SortedFunc(maps.Keys(m.imports[specifier]), value.Collate) {
			local := m.imports[specifier][export]
			if local != export {
				export += " as " + local
			}
			if isNeeded(local) {
				names = append(names, ts.Code(export))
			}
		}
		if len(names) > 0 {
			lines = append(lines, ts.Object(names...).Between("import ", ` from "`+specifier+`";`).String())
		}
	}
	return lines
}
