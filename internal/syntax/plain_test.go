package syntax

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/corpustest"
)

// checkPlain reports whether the text is a plain chain, which must then have the parser's tree.
func checkPlain(t *testing.T, text string) bool {
	got := plainChain(text, new(nodes))
	if got == nil {
		return false
	}
	if want, err := parseInto(new(Program), text); err != nil || !reflect.DeepEqual(got, want.Chain) {
		t.Errorf("%q is read as another chain than the parser's (error: %v)", text, err)
	}
	return true
}

func recordedChains(tb testing.TB) (chains []string) {
	for _, framework := range []string{"torch", "numpy"} {
		for _, recorded := range corpustest.Read[struct{ Chain string }](tb, corpustest.Path(framework)) {
			if recorded.Chain != "" {
				chains = append(chains, recorded.Chain)
			}
		}
	}
	return chains
}

func TestMostRecordedChainsArePlain(t *testing.T) {
	chains, plain := recordedChains(t), 0
	for _, chain := range chains {
		if checkPlain(t, chain) {
			plain++
		}
	}
	if plain < len(chains)*9/10 {
		t.Errorf("only %d of %d chains are plain", plain, len(chains))
	}
}

func TestAlteredChainsAreReadAsTheParserDoesOrNotAtAll(t *testing.T) {
	pieces := append(strings.Fields("( ) [ ] , : | = - . ... * _ # 0 1 9999999999 x X e B not in if None assert torch shape dtype offset"), " ", " ", "\n", "")
	chains, random := recordedChains(t), rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		text := chains[random.IntN(len(chains))]
		for range 1 + random.IntN(3) {
			at := random.IntN(len(text) + 1)
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(3), len(text)):]
		}
		checkPlain(t, text)
	}
}

func FuzzPlainChain(f *testing.F) {
	for _, chain := range recordedChains(f)[:100] {
		f.Add(chain)
	}
	f.Fuzz(func(t *testing.T, text string) { checkPlain(t, text) })
}
