package azure_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armfake"
)

// BenchmarkApply creates 100 independent resources with 50 ms added to each
// request, and reports how many times faster that is than one at a time.
func BenchmarkApply(b *testing.B) {
	const source = `import { RouteTable } from "@intentius/chant-lexicon-azure";
export const tables = Array.from({ length: 100 }, (_, i) => new RouteTable({ name: "table" + i }));`
	apply := func(setting string) time.Duration {
		s, dir := armfake.Start(), b.TempDir()
		defer s.Close()
		s.Put(armfake.GroupID("prod"), armfake.Object{"location": "westeurope"})
		s.Configure(func(settings *armfake.Settings) { settings.Latency = 50 * time.Millisecond })
		setting += fmt.Sprintf("subscription: %q", armfake.Subscription)
		for name, text := range map[string]string{"chant.config.ts": config(plan.Owner{Stack: "bench", Env: "prod"}, s.URL, setting), "main.ts": source} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
				b.Fatal(err)
			}
		}
		cmd, start := exec.CommandContext(b.Context(), "cantor", "apply", "--yes"), time.Now()
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil || len(s.IDs()) != 101 {
			b.Fatalf("%v\n%s", err, out)
		}
		return time.Since(start)
	}
	var serial, concurrent time.Duration
	for b.Loop() {
		serial += apply("concurrency: 1, ")
		concurrent += apply("")
	}
	b.ReportMetric(serial.Seconds()/concurrent.Seconds(), "speedup")
	b.ReportMetric(concurrent.Seconds()/float64(b.N), "s/apply")
}
