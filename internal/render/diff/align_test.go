package diff

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// A sequence with some elements deleted and others inserted must pair up in
// order, and lose little of what it kept, on both sides of the exact method's limit.
func TestAlign(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, test := range []struct{ length, alphabet, percent int }{
		{0, 1, 100}, {30, 3, 100}, {400, 5, 100}, {20_000, 1 << 30, 100}, {20_000, 20_000, 95}, {20_000, 500, 25}, {20_000, 2, 25},
	} {
		var a, b []int
		kept := 0
		for range test.length {
			switch v := random.IntN(test.alphabet); random.IntN(20) {
			case 0:
				a = append(a, v)
			case 1:
				b = append(b, v)
			default:
				a, b, kept = append(a, v), append(b, v), kept+1
			}
		}
		matches, last := align(a, b), match{-1, -1}
		for _, m := range matches {
			if m.a <= last.a || m.b <= last.b || a[m.a] != b[m.b] {
				t.Fatalf("%+v: %v cannot follow %v", test, m, last)
			}
			last = m
		}
		if len(matches)*100 < kept*test.percent {
			t.Errorf("%+v: %d of %d kept elements were paired", test, len(matches), kept)
		}
		if got := align(a, slices.Clone(a)); len(got) != len(a) {
			t.Errorf("%+v: %d elements of a copy were paired", test, len(got))
		}
	}
}
