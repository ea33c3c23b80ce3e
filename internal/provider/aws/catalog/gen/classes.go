package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog/meta"
)

// classes are rows of export, kind, type, taggable and attributes. Projects
// import these names, so a row is never renamed or dropped.
type classes struct {
	rows     [][]string
	exports  map[string]bool
	types    map[string]bool
	taggable map[string]bool
}

func readClasses(path string) (*classes, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c := &classes{exports: map[string]bool{}, types: map[string]bool{}, taggable: map[string]bool{}}
	number := 0
	for line := range strings.Lines(string(text)) {
		number++
		row := strings.Split(strings.TrimRight(line, "\t\r\n"), "\t")
		if len(row) < 3 {
			return nil, fmt.Errorf("%s:%d: a class needs an export, a kind and a type", path, number)
		}
		if row[1] != "kind" {
			c.put(row)
		}
	}
	return c, nil
}

func (c *classes) put(row []string) {
	c.rows = append(c.rows, row)
	c.exports[row[0]] = true
	c.types[row[2]] = true
	c.taggable[row[2]] = len(row) > 3 && row[3] == "yes"
}

// add names a type that has no class yet after its service and resource.
func (c *classes) add(typeName string, facts meta.Facts) {
	if c.types[typeName] {
		return
	}
	export := strings.ReplaceAll(strings.TrimPrefix(typeName, "AWS::"), "::", "")
	for c.exports[export] {
		export += "Resource"
	}
	row := []string{export, "resource", typeName, "no"}
	if facts.TagProperty != "" {
		row[3] = "yes"
	}
	if len(facts.Attributes) > 0 {
		row = append(row, strings.ReplaceAll(strings.Join(facts.Attributes, ","), ".", "_"))
	}
	c.put(row)
}

// byType returns the table from each resource type to its export.
func (c *classes) byType() schema.Table {
	var rows [][]string
	for _, row := range c.rows {
		if row[1] == "resource" {
			rows = append(rows, []string{row[2], row[0]})
		}
	}
	return schema.NewTable(rows)
}
