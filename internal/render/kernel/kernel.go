// Package kernel writes a layout's index arithmetic as C, CUDA or Triton.
package kernel

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/render/page"
)

// Language is what a kernel is written in.
type Language string

const (
	C      Language = "c"
	CUDA   Language = "cuda"
	Triton Language = "triton"
)

// reservedWords cannot name a parameter in one of the languages, or have a use in the code that is written here.
const reservedWords = `i tl triton offset_of floor_div floor_mod int32_t int64_t blockIdx blockDim threadIdx gridDim warpSize
	alignas alignof asm auto bool case catch char compl concept const constexpr default delete do double enum explicit
	export extern false float friend goto inline int long mutable namespace new nullptr operator private protected public
	register requires restrict short signed sizeof static struct switch template this throw true typedef typeid typename
	typeof union unsigned using virtual void volatile xor NULL`

// Source is the code for a kernel's index arithmetic.
type Source struct {
	*access.Kernel
	Language    Language
	Identifiers []string // what the code calls each of the Parameters
	Expression  string   // the offset of element i
	Lines       []string // a function that returns it

	floors bool // the code calls floor_div or floor_mod
	err    error
}

// Write returns a kernel's code in a language.
func Write(k *access.Kernel, language Language) (*Source, error) {
	s := &Source{Kernel: k, Language: language, Identifiers: []string{}}
	for _, name := range k.Parameters {
		s.Identifiers = append(s.Identifiers, identifier(name, s.Identifiers))
	}
	terms := s.terms()
	s.Expression = strings.Join(terms, " ")
	if language == Triton {
		s.Lines = s.tritonFunction(terms)
	} else {
		s.Lines = s.cFunction(terms)
	}
	if s.err != nil {
		return nil, s.err
	}
	return s, nil
}

// Unit names what the offsets count.
func (s *Source) Unit() string {
	if s.InBytes {
		return "bytes"
	}
	return "elements"
}

// identifier turns a size's name, such as self.heads, into one that no language reserves.
func identifier(name string, taken []string) string {
	name = strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '_'
		}
		return r
	}, name)
	for slices.Contains(taken, name) || slices.Contains(strings.Fields(reservedWords), name) {
		name += "_"
	}
	return name
}

// terms returns the summands of the offset, each after the first with its sign.
func (s *Source) terms() []string {
	var terms []string
	for d, stride := range s.Strides {
		if dim.Identical(stride, dim.Of(0)) {
			continue
		}
		sign := "+ "
		if onlySubtracts(stride) {
			sign, stride = "- ", stride.Neg()
		}
		if len(terms) == 0 {
			sign = strings.Trim(sign, "+ ")
		}
		term := s.index(d)
		if len(s.Sizes) > 1 {
			term = "(" + term + ")"
		}
		if !dim.Identical(stride, dim.Of(1)) {
			term += " * " + s.operand(stride)
		}
		terms = append(terms, sign+term)
	}
	if len(terms) == 0 {
		return []string{"i * 0"} // which keeps the shape of a block of indices
	}
	return terms
}

// index returns the index along merged dim d.
func (s *Source) index(d int) string {
	index := "i"
	if d < len(s.Sizes)-1 {
		index += " " + s.divide() + " " + s.operand(dim.Product(s.Sizes[d+1:]))
	}
	if d > 0 {
		index += " % " + s.operand(s.Sizes[d])
	}
	return index
}

func (s *Source) divide() string {
	if s.Language == Triton {
		return "//"
	}
	return "/"
}

func (s *Source) operand(size dim.Dim) string {
	if size.Err() != nil {
		s.err = dim.ErrTooComplex
	}
	return size.OperandIn(s)
}

// Name returns the identifier for a named size.
func (s *Source) Name(name string) string { return s.Identifiers[slices.Index(s.Parameters, name)] }

// Division keeps Python's rounding down. All three languages round toward zero, which differs below zero.
func (s *Source) Division(numerator, divisor dim.Dim, remainder bool) string {
	operator, function := s.divide(), "floor_div"
	if remainder {
		operator, function = "%", "floor_mod"
	}
	if mayBeNegative(numerator) || mayBeNegative(divisor) {
		s.floors = true
		return fmt.Sprintf("%s(%s, %s)", function, s.operand(numerator), s.operand(divisor))
	}
	return s.operand(numerator) + " " + operator + " " + s.operand(divisor)
}

// mayBeNegative reports whether anything is subtracted in a size. Names are never negative.
func mayBeNegative(size dim.Dim) bool {
	for _, term := range size.Terms() {
		for _, v := range term.Vars {
			if mayBeNegative(v.Numerator) || mayBeNegative(v.Divisor) {
				return true
			}
		}
		if term.Coef < 0 {
			return true
		}
	}
	return false
}

func onlySubtracts(size dim.Dim) bool {
	for _, term := range size.Terms() {
		if term.Coef > 0 {
			return false
		}
	}
	return true
}

// comment says what the function computes, and at which sizes.
func (s *Source) comment(mark string) []string {
	const width = 72
	text := fmt.Sprintf("The offset of row-major element i from the data pointer, in %s.", s.Unit())
	if len(s.Parameters) > 0 {
		text += " It holds where " + strings.Join(append([]string{"every size is above 1"}, s.Assumes...), " and ") + "."
	}
	return each.Map(page.Wrap(text, width, width), func(line string) string { return mark + " " + line })
}

// sum writes terms on one line if they are short, and else one to a line.
func sum(before string, terms []string, after string) []string {
	const width = 76
	if line := before + strings.Join(terms, " ") + after; len(line) <= width {
		return []string{line}
	}
	return strings.Split(before+strings.Join(terms, "\n"+strings.Repeat(" ", len(before)-len("+ ")))+after, "\n")
}

func (s *Source) cFunction(terms []string) []string {
	integer, qualifiers := fmt.Sprintf("int%d_t", s.IndexBits), "static inline"
	lines := []string{"#include <stdint.h>", ""}
	wide := "int64_t"
	if s.Language == CUDA { // NVRTC has no standard headers.
		lines, qualifiers, wide, integer = nil, "__device__ inline", "long long", "int"
	}
	if s.IndexBits == 64 {
		integer = wide
	}
	if s.floors {
		lines = append(lines,
			fmt.Sprintf("%s %s floor_mod(%[2]s a, %[2]s b) { return (a %% b + b) %% b; }", qualifiers, wide),
			fmt.Sprintf("%s %s floor_div(%[2]s a, %[2]s b) { return (a - floor_mod(a, b)) / b; }", qualifiers, wide), "")
	}
	lines = append(lines, s.comment("//")...)
	if s.Language == CUDA && s.IndexBits == 64 {
		lines = append(lines, "// Widen first: i = (long long)blockIdx.x * blockDim.x + threadIdx.x")
	}
	signature := integer + " " + strings.Join(append([]string{"i"}, s.Identifiers...), ", "+integer+" ")
	lines = append(lines, fmt.Sprintf("%s %s offset_of(%s) {", qualifiers, integer, signature))
	return append(append(lines, sum("    return ", terms, ";")...), "}")
}

func (s *Source) tritonFunction(terms []string) []string {
	lines := []string{"import triton", "import triton.language as tl", ""}
	if s.floors {
		lines = append(lines,
			"@triton.jit", "def floor_mod(a, b):", "    return (a % b + b) % b", "",
			"@triton.jit", "def floor_div(a, b):", "    return (a - floor_mod(a, b)) // b", "")
	}
	lines = append(lines, s.comment("#")...)
	if s.IndexBits == 64 {
		lines = append(lines, "# Widen first: i = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)")
	}
	parameters := append([]string{"i"}, s.Identifiers...)
	lines = append(lines, "@triton.jit", "def offset_of("+strings.Join(parameters, ", ")+"):")
	if s.IndexBits == 64 {
		for _, name := range parameters {
			lines = append(lines, fmt.Sprintf("    %s = tl.cast(%[1]s, tl.int64)", name))
		}
	}
	if bare := sum("    return ", terms, ""); len(bare) == 1 {
		return append(lines, bare...)
	}
	return append(lines, sum("    return (", terms, ")")...)
}
