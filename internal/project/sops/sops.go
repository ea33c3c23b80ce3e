// Package sops reads files that SOPS has encrypted. It leaves the decrypting to the user's own
// sops program, whose library would link every cloud's key service. Plain text goes through a
// pipe, and never to disk.
//
// Such a file keeps its keys and its shape in the clear, so without the key it still builds:
// each encrypted value then has a stand-in of the same type.
package sops

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

const (
	metadataKey = "sops"
	cipherStart = "ENC[AES256_GCM,"
	// patience covers a key service that is slow, or a key that waits for a touch.
	patience = 2 * time.Minute
)

// checksum matches the line that each of SOPS's formats has: YAML, JSON, dotenv and INI.
var checksum = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`mac"?\s*[:=]\s*["']?` + regexp.QuoteMeta(cipherStart))
})

// IsEncrypted reports whether text is a file of SOPS, in any of its formats.
func IsEncrypted(text string) bool {
	return strings.Contains(text, cipherStart) && checksum().MatchString(text)
}

// IsDocument reports whether v is a document that SOPS has encrypted.
func IsDocument(v value.Value) bool { return isCipher(v.Get(metadataKey, "mac")) }

func isCipher(v value.Value) bool { return strings.HasPrefix(v.Str(), cipherStart) }

func isOfType(cipher value.Value, name string) bool {
	return isCipher(cipher) && strings.HasSuffix(cipher.Str(), "type:"+name+"]")
}

// A Program runs sops, once for each text. It is safe for concurrent use.
type Program struct{ results sync.Map }

func (p *Program) run(ctx context.Context, text, stdin string, args ...string) (string, error) {
	once, _ := p.results.LoadOrStore(strings.Join(append(args, text), "\x00"), sync.OnceValues(func() (string, error) {
		ctx, cancel := bounded.Context(ctx, patience)
		defer cancel()
		var stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, "sops", append([]string{"--decrypt"}, args...)...)
		cmd.Stdin = strings.NewReader(stdin)
		cmd.Stderr = &stderr
		cmd.WaitDelay = time.Second
		out, err := cmd.Output()
		complaint, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		switch {
		case err == nil:
			return string(out), nil
		case errors.Is(err, exec.ErrNotFound):
			return "", errors.New("sops is not on the PATH")
		case ctx.Err() != nil:
			return "", fmt.Errorf("sops: %w", context.Cause(ctx))
		}
		return "", errors.New("sops: " + cmp.Or(complaint, err.Error()))
	}))
	return once.(func() (string, error))()
}

// Text returns a file as it was before it was encrypted.
func (p *Program) Text(ctx context.Context, file *source.File) (string, error) {
	return p.run(ctx, file.Text, "", file.Path)
}

// Documents returns the plain form of each document of a YAML or JSON file.
func (p *Program) Documents(ctx context.Context, file *source.File) ([]value.Value, error) {
	// JSON is YAML to sops too, but for its tabs.
	format := "yaml"
	if strings.HasPrefix(strings.TrimSpace(strings.TrimPrefix(file.Text, source.BOM)), "{") {
		format = "json"
	}
	args := []string{"--input-type", format, "--output-type", "yaml"}
	if file.Path != "" && !strings.HasPrefix(file.Text, source.BOM) {
		return parsed(p.run(ctx, file.Text, "", append(args, file.Path)...))
	}
	return parsed(p.run(ctx, file.Text, strings.TrimPrefix(file.Text, source.BOM), append(args, standardInput)...))
}

const standardInput = "/dev/stdin"

// Object returns the plain form of an object that a tool has rewritten since it was encrypted, as
// kustomize does. The checksum no longer holds for that, so it is passed over, as Flux does.
func (p *Program) Object(ctx context.Context, o value.Value) ([]value.Value, error) {
	return parsed(p.run(ctx, o.JSON(), o.JSON(), "--ignore-mac", "--input-type", "json", "--output-type", "yaml", standardInput))
}

func parsed(text string, err error) ([]value.Value, error) {
	if err != nil {
		return nil, err
	}
	documents, err := codec.ParseYAML(&source.File{Text: text}, codec.YAMLOptions{})
	if err != nil {
		return nil, errors.New("what sops printed is not YAML") // the parser's own message could quote a secret
	}
	return documents, nil
}

// Open returns an encrypted document with the values of its plain form, and without SOPS's own part.
// Each keeps the origin of its cipher, and is passed to found. Without a plain form, they are stand-ins.
func Open(document, plain value.Value, found func(value.Value)) value.Value {
	return open(document.Without(metadataKey), plain, found)
}

func open(node, plain value.Value, found func(value.Value)) value.Value {
	switch {
	case isCipher(node):
		if !plain.Defined() || plain.Container() {
			plain = standIn(node)
		}
		plain = plain.From(node.Origin)
		found(plain)
		return plain
	case node.Kind() == value.KindArray:
		// A comment in a list is stored as one more element.
		items := slices.DeleteFunc(slices.Clone(node.Items()), func(item value.Value) bool { return isOfType(item, "comment") })
		for i, item := range items {
			items[i] = open(item, plain.At(value.Path{}.Index(i)), found)
		}
		return value.List(items...).From(node.Origin)
	case node.Kind() == value.KindObject:
		fields := slices.Clone(node.Fields())
		for i, f := range fields {
			fields[i].Value = open(f.Value, plain.Get(f.Key), found)
		}
		return value.Record(fields...).From(node.Origin)
	}
	return node
}

func standIn(cipher value.Value) value.Value {
	switch {
	case isOfType(cipher, "bool"):
		return value.Bool(false)
	case isOfType(cipher, "int"), isOfType(cipher, "float"):
		const highestPort = 65535
		sum := sha256.Sum256([]byte(cipher.Str()))
		return value.Number(1 + int(binary.BigEndian.Uint16(sum[:]))%highestPort)
	}
	return value.String(StandIn(cipher.Str()))
}

// StandIn returns a text to use in place of one that is not known. It differs whenever seed does, and is valid as base64.
func StandIn(seed string) string {
	sum := sha256.Sum256([]byte(seed))
	return base64.StdEncoding.EncodeToString([]byte(hex.EncodeToString(sum[:12])))
}
