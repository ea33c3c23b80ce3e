package helm

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Recognize knows the files of a chart, and values that lie in a chart's folder or beside it.
func (Source) Recognize(file *source.File) value.Value {
	dir := filepath.Dir(file.Path)
	own := input.Above(dir, isChartFolder)
	candidates := []string{own}
	if own == "" {
		entries, _ := os.ReadDir(dir) // a folder that cannot be read has no chart to offer
		candidates = nil
		for _, entry := range entries {
			candidates = append(candidates, filepath.Join(dir, entry.Name()))
		}
	}
	request := map[string]any{"name": offlineRelease, "chart": own}
	for _, chart := range candidates {
		if isChartFolder(chart) && overridesDefaults(file, chart) {
			request["chart"] = chart
			request["valuesFiles"] = []string{file.Path}
			break
		}
	}
	if request["chart"] == "" {
		return value.Value{}
	}
	return value.Of(request)
}

func isChartFolder(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "Chart.yaml"))
	return err == nil
}

// overridesDefaults reports whether file is no part of a chart, and sets a key that the chart has a default for.
func overridesDefaults(file *source.File, chart string) bool {
	defaultsPath := filepath.Join(chart, "values.yaml")
	isPartOfChart := file.Path == defaultsPath || file.Path == filepath.Join(chart, "Chart.yaml") || input.Within(filepath.Join(chart, "templates"), file.Path)
	defaults, err := source.Read(defaultsPath, defaultsPath)
	if isPartOfChart || err != nil {
		return false
	}
	known := topOf(defaults)
	given := topOf(file)
	isManifest := given.Get("apiVersion").Defined() && given.Get("kind").Defined()
	return !isManifest && slices.ContainsFunc(given.Fields(), func(f value.Field) bool { return known.Get(f.Key).Defined() })
}

// topOf returns the first document of a file, or undefined if it has none.
func topOf(file *source.File) value.Value {
	documents, _ := parseValues(file)
	return value.List(documents...).At(value.Path{}.Index(0))
}
