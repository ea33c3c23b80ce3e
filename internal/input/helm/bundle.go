package helm

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

var _ input.Bundler = Source{}

// Bundle knows a chart's folder, its Chart.yaml and its archive.
func (Source) Bundle(path string) input.Flags {
	if filepath.Base(path) == "Chart.yaml" {
		path = filepath.Dir(path)
	}
	if _, err := os.Stat(filepath.Join(path, "Chart.yaml")); err != nil && !strings.HasSuffix(path, ".tgz") {
		return nil
	}
	return input.Flags{"chart": {path}}
}

// Calls names a release after its chart, unless the flags give it a name.
func (s Source) Calls(given input.Flags, namespace string) ([]value.Value, error) {
	requests, err := s.Requested(given, &input.Context{})
	for i, request := range requests {
		call := value.Record(value.F("name", request.Get("name")))
		if len(given["release"]) == 0 {
			chart := strings.TrimSuffix(filepath.Base(request.Get("chart").Str()), ".tgz")
			call.Object().Set("name", value.String(releaseLike(chart)))
		}
		request.Object().Set("namespace", value.String(namespace))
		for _, key := range []string{"namespace", "chart", "repo", "version", "valuesFiles"} {
			if v := request.Get(key); v.Str() != "" || len(v.Items()) > 0 {
				call.Object().Set(key, v)
			}
		}
		requests[i] = call
	}
	return requests, err
}

var (
	archiveVersion = regexp.MustCompile(`-v?\d+\.\d+.*$`)
	unfitInRelease = regexp.MustCompile(`[^a-z0-9]+`)
)

func releaseLike(chart string) string {
	name := strings.ToLower(archiveVersion.ReplaceAllString(chart, ""))
	return cmp.Or(strings.Trim(unfitInRelease.ReplaceAllString(name, "-"), "-"), offlineRelease)
}
