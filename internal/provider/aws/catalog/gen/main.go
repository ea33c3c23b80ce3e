// Command gen writes the AWS catalog from CloudFormation's resource provider
// schemas, given as AWS's CloudformationSchema.zip or as a .tar.gz.
//
//	go run ./internal/provider/aws/catalog/gen -out internal/provider/aws/catalog CloudformationSchema.zip
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
)

func main() {
	out := flag.String("out", ".", "folder of the catalog")
	names := flag.String("names", "", "table of class names to keep (default: the catalog's own)")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: gen [-out dir] [-names file] schemas.zip|schemas.tar.gz")
		os.Exit(2)
	}
	if *names == "" {
		*names = filepath.Join(*out, "classes.tsv")
	}
	if err := generate(flag.Arg(0), *names, *out); err != nil {
		fmt.Fprintln(os.Stderr, "gen:", err)
		os.Exit(1)
	}
}

func generate(input, names, out string) error {
	docs, err := readDocuments(input)
	if err != nil {
		return err
	}
	classes, err := readClasses(names)
	if err != nil {
		return err
	}
	var archive schema.Writer
	for _, doc := range docs {
		if classes.taggable[doc.TypeName] {
			doc.addTags()
		}
		if doc.TypeName == "AWS::CloudFormation::Stack" {
			// The schema is for a stack made through Cloud Control. A nested stack is given no name.
			doc.Required = nil
		}
		t := doc.convert()
		facts := doc.facts(t)
		classes.add(doc.TypeName, facts)
		blob, err := json.Marshal(facts)
		if err != nil {
			return err
		}
		if err := archive.Add(doc.TypeName, t, blob); err != nil {
			return err
		}
	}
	return errors.Join(
		os.WriteFile(filepath.Join(out, "schemas.bin"), archive.Bytes(), 0o644),
		os.WriteFile(filepath.Join(out, "classes.tsv"), []byte(schema.NewTable(classes.rows)), 0o644),
		os.WriteFile(filepath.Join(out, "types.tsv"), []byte(classes.byType()), 0o644),
	)
}

// readDocuments returns the schemas in the archive at path, sorted by type.
func readDocuments(path string) ([]*document, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var docs []*document
	add := func(name string, r io.Reader) error {
		if !strings.HasSuffix(name, ".json") || strings.HasPrefix(filepath.Base(name), ".") {
			return nil
		}
		doc := &document{}
		if err := json.NewDecoder(r).Decode(doc); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if doc.TypeName != "" {
			docs = append(docs, doc)
		}
		return nil
	}
	each := eachInTar
	if strings.EqualFold(filepath.Ext(path), ".zip") {
		each = eachInZip
	}
	if err := each(data, add); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(docs) == 0 {
		return nil, fmt.Errorf("%s holds no resource provider schema", path)
	}
	slices.SortFunc(docs, func(a, b *document) int { return strings.Compare(a.TypeName, b.TypeName) })
	return docs, nil
}

func eachInZip(data []byte, visit func(string, io.Reader) error) error {
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return visit(name, bytes.NewReader(text))
	})
}

func eachInTar(data []byte, visit func(string, io.Reader) error) error {
	plain, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	for files := tar.NewReader(plain); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(header.Name, files); err != nil {
			return err
		}
	}
}
