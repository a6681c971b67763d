package numpy

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// subscript names an axis in an einsum: a letter, or for the axes under "...", a place counted from their end, from -1.
type subscript int

func einsum(k *kernel.Call) (ops.Result, error) {
	if optimize := k.Value("optimize"); optimize != ops.Bool(false) {
		return ops.Result{}, ops.NoRule("einsum with optimize", "write the products with matmul or tensordot")
	}
	arrays := k.Tensors()
	inputs, output, err := readSubscripts(k.Str("equation"), arrays)
	kernel.Check(err)
	var summed []subscript
	for _, s := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(inputs...)))) {
		if !slices.Contains(output, s) {
			summed = append(summed, s)
		}
	}
	loops, operands := make([]layout.Layout, len(arrays)), make([]kernel.Operand, len(arrays))
	allFortran := true // once their diagonals are taken
	for i, array := range arrays {
		loops[i] = alongSubscripts(k, array.Layout, inputs[i], slices.Concat(output, summed))
		operands[i].Layout = array.Layout
		if k.Str("order") == "A" {
			allFortran = allFortran && alongSubscripts(k, array.Layout, inputs[i], inputs[i]).FContiguous(k.Env)
		}
	}
	if len(arrays) == 1 && len(summed) == 0 && len(output) > 0 {
		return ops.Result{Tensor: arrays[0].WithLayout(loops[0]), Effect: ops.View}, nil
	}
	shape := kernel.Must(k.Broadcast(loops...))
	dtype := k.DType(resultType(operands...))
	if len(arrays) == 1 && len(summed) == 0 {
		dtype = arrays[0].DType
	} else if slices.ContainsFunc(arrays, func(t *ops.Tensor) bool { return layout.PromoteNumPy(t.DType, dtype) != dtype }) {
		return ops.Result{}, ops.Reject(ops.WrongDType, "einsum only widens its operands, and %s cannot hold them all", dtype)
	}
	order := layout.IteratorOrder(k.Env, shape, loops...)
	if asked := k.Str("order"); asked != "K" {
		order = rules.MemoryOrder(asked == "F" || asked == "A" && allFortran, len(shape))
	}
	k.MayCopyInside()
	result, err := k.Computed(layout.FreshNumPy(k.Env, shape[:len(output)], dtype, slices.DeleteFunc(order, func(d int) bool { return d >= len(output) })))
	result.Tensor.Scalar = len(output) == 0
	return result, err
}

// sublistsAsEquation rewrites einsum(a, [0, 1], b, [1, 2], [0, 2]) with an equation, in which NumPy's 0 is A and its 26 is a.
func sublistsAsEquation(args []ops.Arg) []ops.Arg {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	var terms []string
	var rest []ops.Arg
	arrays := 0
	for i, arg := range args {
		labels, isList := ops.Items(arg.Value)
		switch {
		case arg.Keyword != "":
			rest = append(rest, arg)
		case i%2 == 0 && ops.Is[*ops.Tensor](arg.Value):
			rest, arrays = append(rest, arg), arrays+1
		case !isList:
			return args
		default:
			term := ""
			for _, label := range labels {
				if n, _ := ops.AsFloat(label); ops.IsConstantInt(label) && 0 <= n && int(n) < len(letters) {
					term += letters[int(n) : int(n)+1]
				} else if term += "..."; !ops.Is[ops.Ellipsis](label) {
					return args
				}
			}
			terms = append(terms, term)
		}
	}
	if arrays == 0 || len(terms) < arrays || len(terms) > arrays+1 {
		return args
	}
	equation := strings.Join(append([]string{strings.Join(terms[:arrays], ",")}, terms[arrays:]...), "->")
	return append([]ops.Arg{{Value: ops.Str(equation)}}, rest...)
}

// readSubscripts returns the subscripts of each array, and those of the result.
func readSubscripts(equation string, arrays []*ops.Tensor) (inputs [][]subscript, output []subscript, err error) {
	left, right, explicit := strings.Cut(equation, "->")
	terms := strings.Split(left, ",")
	if len(terms) != len(arrays) {
		return nil, nil, ops.Reject(ops.BadArgument, "the equation has %d terms for %d arrays", len(terms), len(arrays))
	}
	hidden := 0
	for i, term := range terms {
		under := max(arrays[i].Rank()-len(strings.NewReplacer(" ", "", ".", "").Replace(term)), 0)
		own := kernel.Must(readTerm(term, under))
		if len(own) != arrays[i].Rank() {
			return nil, nil, ops.Reject(ops.WrongRank, "the term %q names %d axes, and its array has %d", term, len(own), arrays[i].Rank())
		}
		inputs, hidden = append(inputs, own), max(hidden, under)
	}
	all := slices.Concat(inputs...)
	if !explicit {
		right = "..."
		for _, s := range slices.Sorted(slices.Values(all)) {
			if s > 0 && strings.Count(left, string(rune(s))) == 1 {
				right += string(rune(s))
			}
		}
	}
	if hidden > 0 && !strings.Contains(right, "...") {
		return nil, nil, ops.Reject(ops.BadArgument, "NumPy does not sum the axes under ..., so the result needs ... too")
	}
	output, err = readTerm(right, hidden)
	for i, s := range output {
		if !slices.Contains(all, s) || slices.Contains(output[:i], s) {
			return nil, nil, ops.Reject(ops.BadArgument, "the result's label %c must be in an operand, and in the result only once", rune(s))
		}
	}
	return inputs, output, err
}

// readTerm reads one term, in which "..." stands for so many axes.
func readTerm(term string, under int) (own []subscript, err error) {
	before, after, hasEllipsis := strings.Cut(term, "...")
	for i, part := range [...]string{before, after} {
		for place := -under; place < 0 && i == 1 && hasEllipsis; place++ {
			own = append(own, subscript(place))
		}
		for _, r := range strings.ReplaceAll(part, " ", "") {
			if (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') {
				return nil, ops.Reject(ops.BadArgument, "a term has letters and at most one ..., and %q has %q", term, r)
			}
			own = append(own, subscript(r))
		}
	}
	return own, nil
}

// alongSubscripts views an array with an axis for each of all the subscripts. One that it has twice takes the diagonal.
func alongSubscripts(k *kernel.Call, l layout.Layout, own, all []subscript) layout.Layout {
	axes := slices.Repeat([]layout.Axis{{Size: dim.Of(1)}}, len(all))
	for d, s := range own {
		axis := &axes[slices.Index(all, s)]
		if slices.Index(own, s) == d {
			*axis = l.Axes[d]
		} else {
			kernel.Check(checkPaired(k, axis.Size, l.Axes[d].Size))
			*axis = layout.Axis{Size: axis.Size, Stride: axis.Stride.Add(l.Axes[d].Stride)}
		}
	}
	l.Axes = axes
	return l
}
