package deploy

import (
	"errors"
	"iter"
	"path"
	"slices"
	"strings"
)

// fold returns the form in which IDs, types and tag names are compared.
func fold(s string) string { return strings.ToLower(s) }

func lastSegment(id string) string { return id[strings.LastIndex(id, "/")+1:] }

func isID(s string) bool {
	s = fold(s[:min(len(s), len("/subscriptions/"))])
	return s == "/subscriptions/" || strings.HasPrefix(s, "/providers/")
}

// checkID refuses an ID that a server could read as that of another resource.
func checkID(id string) error {
	if !isID(id) || strings.Contains(id, `\`) || slices.ContainsFunc(strings.Split(id[1:], "/"), func(s string) bool { return strings.Trim(s, ". ") == "" }) {
		return errors.New("it does not give a valid resource ID")
	}
	return nil
}

// splitID returns the type and the name of the resource that id stands for.
func splitID(id string) (resourceType, name string) {
	parts := strings.Split(strings.Trim(id, "/"), "/")
	var types, names []string
	for i := 0; i+1 < len(parts); i += 2 {
		if strings.EqualFold(parts[i], "providers") {
			types = []string{parts[i+1]}
			names = nil
		} else if types != nil {
			types = append(types, parts[i])
			names = append(names, parts[i+1])
		}
	}
	if types == nil {
		return groupType, lastSegment(id)
	}
	return strings.Join(types, "/"), strings.Join(names, "/")
}

// ancestors yields the folded prefixes of id that may be IDs, innermost first.
func ancestors(id string) iter.Seq[string] {
	return func(yield func(string) bool) {
		parts := strings.Split(fold(id), "/")
		for n := (len(parts)-2)/2*2 + 1; n > 1; n -= 2 {
			if !yield(strings.Join(parts[:n], "/")) {
				return
			}
		}
	}
}

func isBelow(id, ancestor string) bool { return strings.HasPrefix(fold(id), fold(ancestor)+"/") }

// family returns the folded ID of the top-level resource that id is or lies within.
func family(id string) string {
	scope, rest, _ := strings.Cut(fold(id), "/providers/")
	parts := strings.Split(rest, "/")
	return scope + "/providers/" + strings.Join(parts[:min(len(parts), 3)], "/")
}

// parentID returns the ID of the resource that a child lies directly within.
func parentID(id string) string { return path.Dir(path.Dir(id)) }
