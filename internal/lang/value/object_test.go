package value_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// An object finds its keys by an index only while it is large, so this one grows and shrinks across that size many times.
func TestObjectAgreesWithMap(t *testing.T) {
	const keys = 32
	random := rand.New(rand.NewPCG(1, 2))
	o := &value.Object{}
	want := map[string]float64{}
	for step := 1; step <= 2000; step++ {
		if key := strconv.Itoa(random.IntN(keys)); random.IntN(2) == 0 {
			o.Set(key, value.Number(step))
			want[key] = float64(step)
		} else {
			o.Delete(key)
			delete(want, key)
		}
		for i := range keys {
			if key := strconv.Itoa(i); o.Get(key).Num() != want[key] {
				t.Fatalf("after step %d, %s is %v, want %v", step, key, o.Get(key).Data, want[key])
			}
		}
	}
}
