package aws_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/awstest"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// A replay is a project beside a seeded stack that was deployed from it.
type replay struct {
	*awstest.Cloud
	source    bytes.Buffer
	resources value.Object
	members   []awstest.Member
}

func newReplay(tb testing.TB) *replay {
	r := &replay{Cloud: awstest.Open(nil)}
	tb.Cleanup(r.Close)
	r.source.WriteString(`import { createResource } from "@intentius/chant";` + "\n")
	return r
}

func (r *replay) add(typeName, physicalID string, properties value.Value) {
	id := fmt.Sprint("r", len(r.members))
	fmt.Fprintf(&r.source, "export const %s = new (createResource(%q, \"aws\", {}))(%s);\n", id, typeName, properties.JSON())
	r.resources.Set(id, value.Record(value.F("Type", value.String(typeName)), value.F("Properties", properties)))
	r.members = append(r.members, awstest.Member{LogicalID: id, Type: typeName, PhysicalID: physicalID})
}

// plan returns the entries of the command's plan.
func (r *replay) plan(tb testing.TB) []value.Value {
	tb.Helper()
	r.Seed(awstest.Seeded{Name: "prod", Template: `{"Resources":` + value.Value{Data: &r.resources}.JSON() + "}", Resources: r.members})
	dir := tb.TempDir()
	for name, text := range map[string]string{"a.ts": r.source.String(), "chant.config.json": `{"lexicons": ["aws"]}`} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(tb.Context(), "cantor", "plan", "prod", "--json", "--no-validate")
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(r.Env(), "HOME="+dir, "PATH="+os.Getenv("PATH")), &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%v: %s", err, &stderr)
	}
	p, err := value.DecodeJSON(out)
	if err != nil || len(p.Get("entries").Items()) != len(r.members) {
		tb.Fatalf("want %d entries in %s (%v)", len(r.members), out, err)
	}
	return p.Get("entries").Items()
}

// TestRecordingsThroughTheCommand replays one recording of each type at a time, as one stack of several pages.
func TestRecordingsThroughTheCommand(t *testing.T) {
	data, err := os.ReadFile(testenv.Shared(t, "cloudcontrol", "reads.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var rounds [][]value.Value
	seen := map[string]int{}
	for line := range bytes.Lines(data) {
		recording, err := value.DecodeJSON(line)
		if err != nil {
			t.Fatal(err)
		}
		if typeName := recording.Get("type").Str(); catalog.Lookup(typeName).Readable {
			if seen[typeName] == len(rounds) {
				rounds = append(rounds, nil)
			}
			rounds[seen[typeName]] = append(rounds[seen[typeName]], recording)
			seen[typeName]++
		}
	}
	var clean, wrong int
	for _, round := range rounds {
		r := newReplay(t)
		for _, recording := range round {
			r.add(recording.Get("type").Str(), recording.Get("physicalId").Str(), recording.Get("declared"))
			r.Replay(recording.Get("type").Str(), "*", recording.Get("live").JSON())
		}
		for _, e := range r.plan(t) {
			i := slices.IndexFunc(r.members, func(m awstest.Member) bool { return m.LogicalID == e.Get("name").Str() })
			switch action := e.Get("action").Str(); {
			case !round[i].Get("drift").Empty():
				if action != "update" {
					t.Errorf("drift is not found in %s", e.JSON())
				}
			case action != "noop":
				wrong++
				t.Logf("%.400s", e.JSON())
				fallthrough
			default:
				clean++
			}
		}
	}
	if t.Logf("%d of %d clean resources are not noop", wrong, clean); wrong*100 > clean {
		t.Fail()
	}
}

// BenchmarkPlan plans 400 resources with 50 ms added to each request. It reports the time as a
// share of one round trip for each resource, and of the time that a limited rate needs.
func BenchmarkPlan(b *testing.B) {
	const resources, latency = 400, 50 * time.Millisecond
	for _, allowed := range []int{30, 100, 0} {
		b.Run(fmt.Sprint("rate=", allowed), func(b *testing.B) {
			r := newReplay(b)
			for i := range resources {
				r.add("AWS::SNS::Topic", fmt.Sprint("arn:aws:sns:us-east-1:1:t", i), value.Record())
			}
			r.Replay("AWS::SNS::Topic", "*", "{}")
			r.Delay(latency)
			if limit := rate.NewLimiter(rate.Limit(allowed), allowed/3); allowed > 0 {
				r.Inject(awstest.Fault{Status: 400, Code: "ThrottlingException", Match: func(q awstest.Request) bool { return q.Action == "GetResource" && !limit.Allow() }})
			}
			for b.Loop() {
				if slices.ContainsFunc(r.plan(b), func(e value.Value) bool { return e.Get("action").Str() != "noop" }) {
					b.Fatal("not every resource was read")
				}
			}
			each := b.Elapsed().Seconds() / float64(b.N)
			b.ReportMetric(each/(resources*latency.Seconds()), "x-round-trips")
			b.ReportMetric(each*float64(allowed)/resources, "x-allowed-rate")
			b.ReportMetric(float64(len(r.Requests()))/float64(b.N), "requests")
		})
	}
}
