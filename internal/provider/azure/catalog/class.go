package catalog

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// exportsByType holds the class of each resource type, by the type in lower case. Of several, it has the shortest name.
var exportsByType = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	for row := range classes.Rows() {
		if !slices.Contains(strings.Split(row.Column(2), ","), "id") {
			continue
		}
		known, _ := defaults.Lookup(strings.ToLower(row.Column(1)))
		name := strings.ToLower(cmp.Or(known.Column(1), row.Column(1)))
		if all[name] == "" || len(row.Key()) < len(all[name]) {
			all[name] = row.Key()
		}
	}
	return all
})

// ClassOf returns the name of the class that builds t, or "".
func ClassOf(t Type) string {
	export := exportsByType()[strings.ToLower(t.Name)]
	if class, ok := FindClass(export); !ok || Find(class.Type).Name != t.Name {
		return ""
	}
	return export
}
