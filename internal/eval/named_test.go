package eval_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/dim/dimtest"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

var namedChains = flag.Int("named-chains", 400, "how many random chains with named sizes to check in each framework")

func explainChain(framework ops.Framework, chain string) *graph.Graph {
	return eval.Explain(&diag.Source{Text: chain}, eval.Options{Framework: framework})
}

// namedOps are templates of the ops that take or change sizes. namedChain.fill says what the holes mean.
func namedOps(framework ops.Framework) []string {
	both := []string{
		"T", "reshape {shape}", "reshape {shape}", "ravel", "squeeze", "squeeze {dim}", "moveaxis {dim} {dim}",
		"[{index}]", "[{index}]", "broadcast_to {wider}", "diagonal {signed} {dim} {dim}", "flip {dim}", "tile {counts}",
		"rearrange 'a b ... -> (b a) ...'", "rearrange '... (a b) -> b ... a' a={size}", "repeat 'a ... -> (a r) ...' r={size}",
		"reduce '... (a b) -> ... a' 'sum' b={size}", "roll {signed} {dim}", "sum {dim}",
	}
	if framework == ops.NumPy {
		return append(both,
			"transpose {order}", "transpose {order}", "reshape {shape} order=F", "reshape {shape} copy=False", "ravel K",
			"flatten F", "expand_dims {dim}", "rot90", "[::-1]", "[..., {size}::-2]", "sliding_window_view {size} {dim}",
			"as_strided ({size},) ({size},)", "copy K", "ascontiguousarray", "asfortranarray", "astype float32", "view float32",
			"view complex128", "repeat {size} {dim}")
	}
	return append(both,
		"permute {order}", "permute {order}", "transpose {dim} {dim}", "view {shape}", "view {shape}", "flatten {dim}",
		"unflatten {dim} ({size}, -1)", "unsqueeze {dim}", "expand {wider}", "narrow {dim} {signed} {size}",
		"select {dim} {signed}", "unfold {dim} {size} {size}", "as_strided ({size}, {size}) ({size}, 1)",
		"split {size} {dim} pick={pick}", "chunk {size} {dim} pick={pick}", "unbind {dim} pick={pick}", "contiguous",
		"contiguous channels_last", "clone", "to float16", "repeat {counts}", "view float64", "view float16", "view_as_complex",
		"pad ({signed}, {size})", "repeat_interleave B {dim}", "relu", "softmax {dim}")
}

// A namedChain grows a random chain whose arguments mostly suit the shape so far.
type namedChain struct {
	*rand.Rand
	shape []string
}

func (c *namedChain) oneOf(choices ...string) string { return choices[c.IntN(len(choices))] }

func (c *namedChain) size() string { return c.oneOf("B", "N", "H", "S", "S", "1", "2", "2", "3") }

func (c *namedChain) source() string {
	var sizes []string
	for _, name := range []string{"B", "N", "H", "W"}[:1+c.IntN(4)] {
		sizes = append(sizes, c.oneOf(name, name, name, name, name, name, "2*"+name, name+"*H", name+"+1", "1", "4"))
	}
	sizes[0] = c.oneOf("B", "B", "B*N")
	return tupleOf(sizes)
}

func tupleOf(items []string) string { return "(" + strings.Join(items, ", ") + ",)" }

func (c *namedChain) fill(hole string) string {
	switch hole {
	case "{size}":
		return c.size()
	case "{signed}":
		return c.oneOf("0", "1", "-1", "S", "-S", "2")
	case "{pick}":
		return c.oneOf("0", "0", "1")
	case "{dim}":
		return strconv.Itoa(c.IntN(len(c.shape)))
	case "{order}":
		return strings.Trim(fmt.Sprint(c.Perm(len(c.shape))), "[]")
	case "{shape}":
		return tupleOf(c.newShape())
	case "{wider}":
		return tupleOf(append([]string{c.size()}, c.each(func(size string) string { return c.oneOf(size, size, size, "S") })...))
	case "{counts}":
		return tupleOf(c.each(func(string) string { return c.oneOf("1", "1", "2", "S") }))
	}
	return strings.Join(c.each(func(string) string {
		return c.oneOf(":", ":", ":", ":", ":", "1:", ":-1", ":S", "S:", "-S:", "::2", "1::2", "::S", ":4", "0", "-1", "None, :")
	}), ", ")
}

func (c *namedChain) each(item func(size string) string) []string {
	items := make([]string, len(c.shape))
	for i, size := range c.shape {
		items[i] = item(size)
	}
	return items
}

// newShape merges, splits or reorders the sizes.
func (c *namedChain) newShape() []string {
	shape := c.each(func(size string) string { return "(" + size + ")" })
	i, j := c.IntN(len(shape)), c.IntN(len(shape))
	switch part := c.size(); c.IntN(6) {
	case 0:
		shape[i], shape[j] = shape[j], shape[i]
	case 1:
		shape = slices.Replace(shape, i, i+1, part, shape[i]+"//"+part)
	case 2:
		shape = slices.Replace(shape, i, i+1, part, "-1")
	case 3:
		shape = slices.Replace(shape, min(i, j), max(i, j)+1, "-1")
	default:
		if i > 0 {
			shape = slices.Replace(shape, i-1, i+1, shape[i-1]+"*"+shape[i])
		}
	}
	return shape
}

// randomNamedChain returns a chain and the templates of its ops.
func randomNamedChain(r *rand.Rand, framework ops.Framework) (chain string, templates []string) {
	c, holes, all := namedChain{Rand: r}, regexp.MustCompile(`\{\w+\}`), namedOps(framework)
	chain = c.source()
	for range 1 + r.IntN(4) {
		g := explainChain(framework, chain)
		if g.Failure != nil || g.Final().Tensor.Rank() == 0 {
			break
		}
		c.shape = nil
		for _, size := range g.Final().Tensor.Shape() {
			c.shape = append(c.shape, g.Env.Simplify(size).String())
		}
		templates = append(templates, c.oneOf(all...))
		chain += " | " + holes.ReplaceAllStringFunc(templates[len(templates)-1], c.fill)
	}
	return chain, templates
}

func TestNamedSizesAgreeWithNumbers(t *testing.T) {
	for _, framework := range []ops.Framework{ops.Torch, ops.NumPy} {
		t.Run(string(framework), func(t *testing.T) {
			t.Parallel()
			succeeded := map[string]bool{}
			for seed := range uint64(*namedChains) {
				r := rand.New(rand.NewPCG(seed, 6))
				chain, templates := randomNamedChain(r, framework)
				g := explainChain(framework, chain)
				if g.Named == nil {
					t.Errorf("%s: no answer: %v", chain, g.Failure)
					continue
				}
				checkNamedAnswer(t, r, chain, g)
				for _, template := range templates[:len(g.Steps)-1] {
					succeeded[template] = true
				}
			}
			for _, template := range namedOps(framework) {
				if !succeeded[template] {
					t.Errorf("%s never succeeded, so it is untested", template)
				}
			}
		})
	}
}

// A claim is something that the named answer says, as text, and the same as a number from a concrete report.
type claim struct {
	what, text string
	concrete   func(*graph.Graph) (value int64, applies bool)
}

func conditionClaims(named *graph.Named, steps int) []claim {
	claims := []claim{
		{"fails_when", named.FailsWhen().String(), func(g *graph.Graph) (int64, bool) { return oneIf(g.Failure != nil), true }},
		{"copies_when", named.CopiesWhen().String(), func(g *graph.Graph) (int64, bool) {
			count, _ := g.Copies(len(g.Steps))
			return oneIf(count > 0), g.Failure == nil
		}},
	}
	for i := range steps {
		claims = append(claims,
			claim{fmt.Sprint("fails_when of step ", i), named.StepFailsWhen(i).String(), func(g *graph.Graph) (int64, bool) {
				return oneIf(len(g.Steps) == i), len(g.Steps) >= i
			}},
			claim{fmt.Sprint("copies_when of step ", i), named.StepCopiesWhen(i).String(), func(g *graph.Graph) (int64, bool) {
				return oneIf(len(g.Steps) > i && g.Steps[i].Copied()), len(g.Steps) > i
			}})
	}
	return claims
}

func oneIf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// figures lists every number of a report's steps.
func figures(g *graph.Graph) []dim.Dim {
	all := []dim.Dim{g.Peak(len(g.Steps))}
	for _, step := range g.Steps {
		flags := oneIf(step.Tensor.Contiguous(g.Env)) + 2*oneIf(step.Tensor.FContiguous(g.Env))
		all = slices.Concat(all, step.Tensor.Shape(), step.Tensor.ByteStrides(),
			[]dim.Dim{step.Tensor.Offset, step.Tensor.Storage.Bytes, step.BytesCopied(), dim.Of(flags)})
	}
	return all
}

func checkNamedAnswer(t *testing.T, r *rand.Rand, chain string, g *graph.Graph) {
	claims := conditionClaims(g.Named, strings.Count(chain, "|")+1)
	generic := figures(g)
	assumes := strings.Join(append(g.Env.Assumes(), "True"), " and ")
	t.Logf("%s\n\t%d cases; fails: %s\n\tcopies: %s\n\tassumes: %s", chain, len(g.Named.All()), claims[0].text, claims[1].text, assumes)
	names, python := regexp.MustCompile(`\b[BNHWS]\b`), parsingOnce(t)
	for _, sizes := range samples(r, g.Named) {
		concrete := explainChain(g.Framework, names.ReplaceAllStringFunc(chain, func(name string) string { return fmt.Sprint(sizes[name]) }))
		if concrete.Failure != nil && !concrete.Rejected() {
			t.Fatalf("%s at %v: %v", chain, sizes, concrete.Failure)
		}
		for _, c := range claims {
			if want, applies := c.concrete(concrete); applies && python(c.text, sizes) != want {
				t.Fatalf("%s at %v: %s is wrong: %s", chain, sizes, c.what, c.text)
			}
		}
		isOne := func(name string) bool { return sizes[name] == 1 }
		if slices.ContainsFunc(g.Named.Names(), isOne) || python(assumes, sizes) == 0 {
			continue
		}
		if !slices.EqualFunc(generic, figures(concrete), func(named, number dim.Dim) bool {
			return dim.Identical(dim.Of(python(g.Env.Simplify(named).String(), sizes)), number)
		}) {
			t.Fatalf("%s at %v, assuming %s:\n got %v\nwant %v", chain, sizes, assumes, generic, figures(concrete))
		}
	}
}

// parsingOnce returns an evaluator of Python that keeps what it has parsed.
func parsingOnce(t *testing.T) func(text string, sizes map[string]int64) int64 {
	parsed := map[string]func(map[string]int64) int64{}
	return func(text string, sizes map[string]int64) int64 {
		if parsed[text] == nil {
			parsed[text] = dimtest.Python(t, text)
		}
		return parsed[text](sizes)
	}
}

// samples returns small sizes, which often coincide; larger ones; and the smallest that copy and that fail.
func samples(r *rand.Rand, named *graph.Named) []map[string]int64 {
	var all []map[string]int64
	for i := range 16 {
		sizes := map[string]int64{}
		for _, name := range []string{"B", "N", "H", "W", "S"} {
			sizes[name] = []int64{1 + r.Int64N(2), 1 + r.Int64N(4), 2 + r.Int64N(3), 2 + r.Int64N(11)}[i%4]
		}
		all = append(all, sizes)
	}
	for i, condition := range []dim.Condition{named.CopiesWhen(), named.FailsWhen()} {
		smallest, _ := condition.Smallest()
		for _, size := range smallest {
			all[i][size.Name] = size.Value
		}
	}
	return all
}

func TestNamedConditions(t *testing.T) {
	for _, c := range []struct{ chain, copies, fails string }{
		{"(B, T, H*D) | view B T H D | transpose 1 2 | reshape B*H T D", "B > 1 and T > 1 and H > 1", "False"},
		{"(B, T, C) | transpose 0 1 | reshape B T C", "B != T and B > 1 and T > 1", "False"},
		{"(B, C) | view B H C//H", "False", "C % H != 0"},
		{"(B, T, C) | view B T 12 64", "False", "C != 768"},
		{"(B, T, C) | [:, 1:] | view -1 C", "False", "B > 1 and T > 2"},
		{"(B, T, C) | [:, :S] | reshape -1 C", "B > 1 and S > 1 and S < T", "False"},
		{"(B, T) | [:, ::2] | reshape -1", "B > 1 and T > 1 and T % 2 != 0", "False"},
		{"(B, T, C) | chunk 2 -1 pick=1 | contiguous", "B > 1 or T > 1", "C == 1"},
		{"(H, W) | view H//P P W//P P | transpose 1 2 | reshape -1", "W != P and P > 1", "H % P != 0 or W % P != 0"},
		{"(B, C, H, W) | permute 0 2 3 1 | contiguous", "C > 1 and (H > 1 or W > 1)", "False"},
	} {
		named := explainChain(ops.Torch, c.chain).Named
		if copies, fails := named.CopiesWhen().String(), named.FailsWhen().String(); copies != c.copies || fails != c.fails {
			t.Errorf("%s copies when %s and fails when %s", c.chain, copies, fails)
		}
	}
}

// BenchmarkNamedSizes times a chain's answer with all its conditions, beside the same work with numbers.
func BenchmarkNamedSizes(b *testing.B) {
	for _, c := range []struct{ name, chain string }{
		{"numbers", "(8, 1024, 12*64) | view 8 1024 12 64 | transpose 1 2 | reshape 8*12 1024 64"},
		{"4 names", "(B, T, H*D) | view B T H D | transpose 1 2 | reshape B*H T D"},
		{"8 names, patches", "(B, C, T*R, H*P, W*Q) | view B C T R H P W Q | permute 0 2 4 6 3 5 7 1 | reshape B T*H*W R*P*Q*C"},
		{"8 names, pairs", "(A, B, C, D, E, F, G, H) | permute 7 6 5 4 3 2 1 0 | reshape H*G F*E D*C B*A"},
		{"8 names, flattened", "(A, B, C, D, E, F, G, H) | permute 7 6 5 4 3 2 1 0 | reshape -1"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				g := explainChain(ops.Torch, c.chain)
				if g.Failure != nil {
					b.Fatal(g.Failure)
				}
				if g.Named != nil {
					conditionClaims(g.Named, len(g.Steps))
				}
			}
		})
	}
}
