package schema

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// An archive is the magic, the size of its index in four bytes, the index (a
// Table of name, offset and size), and then the entries, each deflated alone.
const (
	magic      = "cantor-schema-1\n"
	headerSize = len(magic) + 4
)

// An Entry is the schema of one resource type.
type Entry struct {
	Type *Type
	Meta []byte // whatever else its lexicon keeps
}

// A Writer builds an archive. The zero Writer is empty. The same entries give the same bytes.
type Writer struct {
	entries map[string][]byte
	deflate *flate.Writer
}

// Add stores t, every type that it reaches, and meta under name.
func (w *Writer) Add(name string, t *Type, meta []byte) error {
	if name == "" || strings.ContainsAny(name, "\t\n") {
		return fmt.Errorf("schema name %q cannot be stored", name)
	}
	if _, ok := w.entries[name]; ok {
		return fmt.Errorf("schema %s is added twice", name)
	}
	var packed bytes.Buffer
	if w.entries == nil {
		deflate, err := flate.NewWriter(nil, flate.BestCompression)
		if err != nil {
			return err
		}
		w.entries = map[string][]byte{}
		w.deflate = deflate
	}
	w.deflate.Reset(&packed)
	_, err := w.deflate.Write(encodeEntry(t, meta))
	if err = errors.Join(err, w.deflate.Close()); err != nil {
		return fmt.Errorf("compress schema %s: %w", name, err)
	}
	w.entries[name] = packed.Bytes()
	return nil
}

// Bytes returns the archive. Entries with equal contents are stored once.
func (w *Writer) Bytes() []byte {
	var rows [][]string
	var body []byte
	offsets := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(w.entries)) {
		packed := w.entries[name]
		offset, ok := offsets[string(packed)]
		if !ok {
			offset = len(body)
			body = append(body, packed...)
			offsets[string(packed)] = offset
		}
		rows = append(rows, []string{name, strconv.Itoa(offset), strconv.Itoa(len(packed))})
	}
	index := NewTable(rows)
	out := binary.BigEndian.AppendUint32([]byte(magic), uint32(len(index)))
	return append(append(out, index...), body...)
}

// An Archive reads what a [Writer] wrote, decoding each entry when it is first
// asked for. It is safe for concurrent use.
type Archive struct {
	data  string
	cache sync.Map // name to func() (*Entry, error)
}

// Open returns the archive in data. It reads nothing yet.
func Open(data string) *Archive { return &Archive{data: data} }

var errDamaged = errors.New("schema archive is damaged or from another version of cantor")

func (a *Archive) parts() (index Table, body string, err error) {
	if len(a.data) < headerSize || !strings.HasPrefix(a.data, magic) {
		return "", "", errDamaged
	}
	size := int(binary.BigEndian.Uint32([]byte(a.data[len(magic):headerSize])))
	rest := a.data[headerSize:]
	if size > len(rest) {
		return "", "", errDamaged
	}
	return Table(rest[:size]), rest[size:], nil
}

// Names yields the name of every entry, sorted.
func (a *Archive) Names() iter.Seq[string] {
	index, _, _ := a.parts()
	return index.Keys()
}

// Lookup returns the entry called name, or nil. It is for embedded archives,
// which only a faulty build can damage: it panics where [Archive.Load] fails.
func (a *Archive) Lookup(name string) *Entry {
	e, err := a.Load(name)
	if err != nil {
		panic(err)
	}
	return e
}

// Load returns the entry called name, or nil if there is none.
func (a *Archive) Load(name string) (*Entry, error) {
	load, ok := a.cache.Load(name)
	if !ok {
		load, _ = a.cache.LoadOrStore(name, sync.OnceValues(func() (*Entry, error) { return a.decode(name) }))
	}
	return load.(func() (*Entry, error))()
}

func (a *Archive) decode(name string) (*Entry, error) {
	index, body, err := a.parts()
	if err != nil {
		return nil, err
	}
	row, ok := index.Lookup(name)
	if !ok {
		return nil, nil
	}
	offset, _ := strconv.Atoi(row.Column(1))
	size, _ := strconv.Atoi(row.Column(2))
	if offset < 0 || size <= 0 || size > len(body)-offset {
		return nil, errDamaged
	}
	var text strings.Builder
	if _, err := io.Copy(&text, flate.NewReader(strings.NewReader(body[offset:offset+size]))); err != nil {
		return nil, fmt.Errorf("%s: %w", name, errDamaged)
	}
	return decodeEntry(name, text.String())
}
