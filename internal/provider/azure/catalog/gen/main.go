// Gen writes the tables that package catalog embeds, from the Bicep type
// definitions and chant's export names. It keeps facts only.
//
// Usage: go run ./gen <shared folder> [tag-support.csv]
//
// The second is Microsoft's table, from tfitzmac/resource-capabilities. Without it, that table stays as it is.
package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
)

func main() {
	if len(os.Args) != 2 && len(os.Args) != 3 {
		log.Fatal("usage: gen <shared folder> [tag-support.csv]")
	}
	if len(os.Args) == 3 {
		if err := writeTagSupport(os.Args[2]); err != nil {
			log.Fatal(err)
		}
	}
	shared := os.Args[1]
	if err := errors.Join(writeSchemas(shared), writeClasses(shared), writeConstants(shared)); err != nil {
		log.Fatal(err)
	}
}

func write(name string, data []byte) error {
	return os.WriteFile(filepath.Join("data", name), data, 0o644)
}

func readArchive(name string) (map[string][]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	z, err := gzip.NewReader(f)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for r := tar.NewReader(z); ; {
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		if files[path.Clean(h.Name)], err = io.ReadAll(r); err != nil {
			return nil, err
		}
	}
}

func writeSchemas(shared string) error {
	files, err := readArchive(filepath.Join(shared, "schemas", "azure-types.tar.gz"))
	if err != nil {
		return err
	}
	var index map[string]struct {
		APIVersion, File string
		Index            int
	}
	if err := json.Unmarshal(files["index.json"], &index); err != nil {
		return fmt.Errorf("index.json: %w", err)
	}
	var archive schema.Writer
	var rows [][]string
	converters := map[string]*converter{}
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(index)) {
		entry := index[name]
		key := strings.ToLower(name)
		if seen[key] {
			continue
		}
		seen[key] = true
		c := converters[entry.File]
		if c == nil {
			c = &converter{done: map[ref]*schema.Type{}}
			if err := json.Unmarshal(files[entry.File], &c.defs); err != nil {
				return fmt.Errorf("%s: %w", entry.File, err)
			}
			converters[entry.File] = c
		}
		if err := archive.Add(key, c.convert(c.defs[entry.Index].Body), nil); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		rows = append(rows, []string{key, name, entry.APIVersion})
	}
	return errors.Join(write("schemas.bin", archive.Bytes()), write("types.tsv", []byte(schema.NewTable(rows))))
}

func writeTagSupport(name string) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	keeps := map[string]string{}
	for _, record := range records[1:] {
		keeps[strings.ToLower(record[0]+"/"+record[1])] = map[string]string{"TRUE": "yes", "FALSE": "no"}[record[2]]
	}
	var rows [][]string
	for key, answer := range keeps {
		rows = append(rows, []string{key, answer})
	}
	return write("tags.tsv", []byte(schema.NewTable(rows)))
}

// ownClasses are those that chant lacks: the export, the type and the attributes. Each builds the version of its schema.
var ownClasses = [][]string{
	{"ActionGroup", "Microsoft.Insights/actionGroups", "id"},
	{"ApplicationInsights", "Microsoft.Insights/components", "id"},
	{"Budget", "Microsoft.Consumption/budgets", "id"},
	{"DiagnosticSetting", "Microsoft.Insights/diagnosticSettings", "id"},
	{"ManagementLock", "Microsoft.Authorization/locks", "id"},
	{"VirtualMachineExtension", "Microsoft.Compute/virtualMachines/extensions", "id"},
}

func writeClasses(shared string) error {
	text, err := os.ReadFile(filepath.Join(shared, "chant", "names-azure.tsv"))
	if err != nil {
		return err
	}
	classes := slices.Clone(ownClasses)
	var byType [][]string
	for _, line := range strings.Split(strings.TrimRight(string(text), "\n"), "\n")[1:] {
		row := schema.Row(line)
		export := row.Column(0)
		chantType := row.Column(2)
		if row.Column(1) == "property" {
			classes = append(classes, []string{export, chantType})
			continue
		}
		armType := cmp.Or(row.Column(3), chantType)
		version := row.Column(4)
		taggable := row.Column(5)
		classes = append(classes, []string{export, chantType, row.Column(6)})
		byType = append(byType, []string{strings.ToLower(armType), armType, version, taggable})
		if armType != chantType {
			byType = append(byType, []string{strings.ToLower(chantType), armType, version, taggable})
		}
	}
	return errors.Join(write("classes.tsv", []byte(schema.NewTable(classes))), write("defaults.tsv", []byte(schema.NewTable(byType))))
}

func writeConstants(shared string) error {
	text, err := os.ReadFile(filepath.Join(shared, "chant", "constants.json"))
	if err != nil {
		return err
	}
	var all struct {
		Azure  json.RawMessage
		Tables struct{ ArmSchemas, ArmScopesByType json.RawMessage }
	}
	if err := json.Unmarshal(text, &all); err != nil {
		return err
	}
	out, err := json.MarshalIndent(map[string]json.RawMessage{
		"exports": all.Azure, "schemas": all.Tables.ArmSchemas, "scopes": all.Tables.ArmScopesByType,
	}, "", " ")
	if err != nil {
		return err
	}
	return write("constants.json", append(out, '\n'))
}
