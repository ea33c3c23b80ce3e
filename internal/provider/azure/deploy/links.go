package deploy

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/template"
)

// A template finds the files beside it by its own address. That is a local one, unless the profile's
// templateUri says where it is published, for the sake of what Azure fetches, such as a machine's scripts.
// Linked templates are read from the local folder either way.

// fileURL returns the address of the file in which v is written, or "".
func fileURL(v value.Value) string {
	folder := template.Folder(v)
	if folder == "" {
		return ""
	}
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(folder, filepath.Base(v.Span().File.Path)))}).String()
}

func folderOf(link string) string {
	link, _, _ = strings.Cut(link, "?")
	return strings.TrimSuffix(link, lastSegment(link))
}

func (s *session) published() string { return s.Profile(lexiconName).Get("templateUri").Str() }

// addressOf returns the link of a template, or "".
func (s *session) addressOf(document value.Value) string {
	link := fileURL(document)
	root := fileURL(s.root.document)
	below, isBelow := strings.CutPrefix(link, folderOf(root))
	switch {
	case s.published() == "" || !isBelow:
		return link
	case link == root:
		return s.published()
	}
	return folderOf(s.published()) + below
}

// localCopyOf returns the file that is published at link, or "".
func (s *session) localCopyOf(link string) string {
	link, _, _ = strings.Cut(link, "?")
	below, isBelow := strings.CutPrefix(link, folderOf(s.published()))
	path, err := url.PathUnescape(below)
	if s.published() == "" || !isBelow || err != nil {
		return ""
	}
	return filepath.Join(template.Folder(s.root.document), filepath.FromSlash(path))
}

// namesLocalFile reports whether v holds an address within the folder of the template.
func (s *session) namesLocalFile(v value.Value) bool {
	for _, leaf := range v.Leaves() {
		if text := leaf.Str(); strings.Contains(text, "file:///") {
			if link := fileURL(s.root.document); link != "" && strings.Contains(text, folderOf(link)) {
				return true
			}
		}
	}
	return false
}
