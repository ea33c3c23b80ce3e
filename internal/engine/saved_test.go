package engine_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/source"
)

// storedPlan returns a file that plan --out wrote in the format v1.
func storedPlan(t testing.TB) string {
	data, err := os.ReadFile("testdata/saved-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSavedPlanOpensWhole(t *testing.T) {
	text := storedPlan(t)
	saved, err := engine.ParsePlan(&source.File{Name: "plan.json", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	again, err := json.MarshalIndent(saved, "", "  ")
	if err != nil || string(again)+"\n" != text {
		t.Fatalf("it reads back as (%v):\n%s", err, again)
	}
}

// Any file is refused, or is a plan that asks for the same once it has been stored again.
func FuzzParsePlan(f *testing.F) {
	f.Add(storedPlan(f))
	f.Add(`{"savedPlan":"v1","salt":"s","seals":{"source":"s"},"plan":{"entries":[{"action":"update","fields":[{"path":["a",0,{"key":"b"}],"kind":"changed","live":[1,null]}]}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		saved, err := engine.ParsePlan(&source.File{Name: "plan.json", Text: text})
		if err != nil {
			return
		}
		stored, err := json.Marshal(saved)
		if err != nil {
			t.Fatal(err)
		}
		again, err := engine.ParsePlan(&source.File{Name: "again.json", Text: string(stored)})
		if err != nil {
			t.Fatalf("%v in\n%s", err, stored)
		}
		if moves := again.Plan.Terms(true).Public().Moves(saved.Plan.Terms(true).Public(), false); len(moves) > 0 {
			t.Fatalf("%q in\n%s", moves, stored)
		}
	})
}
