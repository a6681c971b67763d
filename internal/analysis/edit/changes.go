package edit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
)

// change is one way to rewrite an expression. It gives the same values by its nature, in another layout.
type change struct {
	*site
	steps []int // that it rewrites: the site's results, unless it sets others
	// rewrite returns the calls that replace a step's own. The first gets the step's operand, and each other the
	// tensor before it. With none, the step is its operand.
	rewrite func(step int, own graph.Call) []graph.Call
	patches []patch
	message string
	adds    bool // it only adds a copy, so it is of use only where a result is not contiguous
	// wasCopy is set if the expression promised a tensor of its own, which the program may count on.
	wasCopy       bool
	convertsInput bool // of the convolution that it is at
	isMinor       bool // it is not worth a change to the code unless it saves a fair share
	alsoSaves     []string
}

type patch struct {
	diag.Span
	text string
}

func insert(at int, text string) patch { return patch{diag.Span{Start: at, End: at}, text} }

// kindsOfChange each return their change to a site, or nil. results are the site's steps. A new kind of edit is one more.
var kindsOfChange = []func(s *search, at *site, results []int) *change{
	dropCopy, addContiguous, addContiguousForConvolution, expandForRepeat, sliceBeforeCopy, storeAsItIsUsed,
}

func method(name string, args ...ops.Value) graph.Call {
	call := graph.Call{Op: catalog.Find(ops.Torch, name, ops.Method), Args: []ops.Arg{{}}}
	for _, arg := range args {
		call.Args = append(call.Args, ops.Arg{Value: arg})
	}
	return call
}

func dropCopy(s *search, at *site, results []int) *change {
	call, callee := at.method()
	if name := at.name(); call == nil || name != "contiguous" && name != "clone" || !at.callsOp(&s.g.Steps[results[0]]) || slices.ContainsFunc(call.Args, isPositional) {
		return nil
	}
	removal := at.removal(callee)
	if strings.Contains(at.file.Slice(removal.Span), "#") { // the comment would be lost
		return nil
	}
	return &change{
		rewrite: func(int, graph.Call) []graph.Call { return nil },
		patches: []patch{removal}, message: "drop " + at.name() + "()", wasCopy: at.name() == "clone", alsoSaves: []string{at.name()},
	}
}

func isPositional(arg syntax.Arg) bool { return arg.Keyword == "" || arg.Keyword == syntax.Unpacked }
func hasKeyword(arg syntax.Arg) bool   { return arg.Keyword != "" }

// removal takes a method's call out of the text, or the whole of a statement such as x = x.contiguous().
func (s *site) removal(callee *syntax.Attribute) patch {
	if assign, isSelf := assignsToItself(s.parent); isSelf {
		line := s.file.LineAt(assign.Span.Start)
		// The first statement of a block that has nothing else must stay, as pass.
		block := s.file.blockOf(assign)
		hasOthers := block[0] != syntax.Statement(assign) || slices.ContainsFunc(block, func(other syntax.Statement) bool {
			_, isSelf := assignsToItself(other)
			return !isSelf && !syntax.Is[*syntax.Directive](other)
		})
		rest := strings.TrimLeft(s.file.Text[assign.Span.End:s.file.LineAt(assign.Span.End).End], " \t")
		switch isFirst := strings.TrimSpace(s.file.Text[line.Start:assign.Span.Start]) == ""; {
		case hasOthers && isFirst && rest == "" && line.End < len(s.file.Text) && s.file.Cells == nil:
			return patch{diag.Span{Start: line.Start, End: min(s.file.LineAt(assign.Span.End).End+1, len(s.file.Text))}, ""}
		case hasOthers && isFirst && strings.HasPrefix(rest, "#"):
			return patch{diag.Span{Start: assign.Span.Start, End: s.file.LineAt(assign.Span.End).End - len(rest)}, ""}
		}
		return patch{assign.Span, "pass"}
	}
	span := diag.Span{Start: callee.Of.Where().End, End: s.expr.Where().End}
	if before := s.file.Text[span.Start:callee.Name.Span.Start]; strings.Contains(before, "#") || s.file.Cells != nil {
		span.Start += strings.LastIndexByte(before, '.')
		line := s.file.LineAt(span.Start)
		if s.file.Cells == nil && line.Start > 0 && strings.TrimSpace(s.file.Slice(line)) == s.file.Slice(span) {
			span = diag.Span{Start: line.Start - 1, End: line.End}
		}
	}
	return patch{span, ""}
}

// assignsToItself reports whether a statement has the form x = x.contiguous() or x = x.clone().
func assignsToItself(statement syntax.Statement) (*syntax.Assign, bool) {
	assign, ok := statement.(*syntax.Assign)
	if !ok || len(assign.Targets) != 1 || assign.Annotation != nil || !syntax.Is[*syntax.Name](assign.Targets[0]) {
		return nil, false
	}
	call, ok := assign.Value.(*syntax.Call)
	name := syntax.Dotted(assign.Targets[0])
	return assign, ok && slices.Contains([]string{name + ".contiguous", name + ".clone"}, syntax.Dotted(call.Callee))
}

// blockOf returns the statements of the block that holds one, or just that one if it is of a rare kind.
func (f *file) blockOf(statement syntax.Statement) []syntax.Statement {
	blocks := [][]syntax.Statement{f.top.body}
	switch parent := f.parents[statement].(type) {
	case *syntax.Function:
		blocks = append(blocks, parent.Body)
	case *syntax.If:
		blocks = append(blocks, parent.Then, parent.Else)
	case *syntax.For:
		blocks = append(blocks, parent.Body)
	case *syntax.While:
		blocks = append(blocks, parent.Body)
	case *syntax.With:
		blocks = append(blocks, parent.Body)
	}
	if i := slices.IndexFunc(blocks, func(block []syntax.Statement) bool { return slices.Contains(block, statement) }); i >= 0 {
		return blocks[i]
	}
	return []syntax.Statement{statement}
}

// appending returns the patches that call methods on the expression's value.
func (s *site) appending(methods string) []patch {
	span := s.expr.Where()
	switch {
	case !syntax.Is[*syntax.Binary](s.expr):
		return []patch{insert(span.End, methods)}
	case syntax.Is[*syntax.Paren](s.parent):
		return []patch{insert(s.parent.Where().End, methods)}
	}
	return []patch{insert(span.Start, "("), insert(span.End, ")"+methods)}
}

func addContiguous(_ *search, at *site, _ []int) *change {
	name := at.name()
	if subscript, ok := at.expr.(*syntax.Subscript); ok {
		if name = "the subscript"; !syntax.Is[*syntax.Tuple](subscript.Index) {
			return nil // at other times it may index a list
		}
	} else if binary, ok := at.expr.(*syntax.Binary); ok {
		name = "the " + binary.Op
	}
	if at.isWrittenTo() || name == "contiguous" || name == "data" {
		return nil
	}
	return &change{
		rewrite: func(_ int, own graph.Call) []graph.Call { return []graph.Call{own, method("contiguous")} },
		patches: at.appending(".contiguous()"), message: "add contiguous() after " + name, adds: true,
	}
}

// addContiguousForConvolution spares a convolution the conversion of its weight to the format of its input.
func addContiguousForConvolution(s *search, at *site, results []int) *change {
	call, ok := at.expr.(*syntax.Call)
	if !ok || len(call.Args) == 0 || call.Args[0].Keyword != "" || !syntax.Is[*syntax.Name](call.Args[0].Value) || !isConvolution(&s.g.Steps[results[0]]) {
		return nil
	}
	rewrite := func(_ int, own graph.Call) []graph.Call { return []graph.Call{method("contiguous"), own} }
	return &change{
		rewrite: rewrite, adds: true, convertsInput: true, patches: []patch{insert(call.Args[0].Value.Where().End, ".contiguous()")},
		message: "add contiguous() to the input of " + at.name() + ", so that its weight is not converted",
	}
}

// expandForRepeat needs each repeated dim to have size 1 by the code's own doing, and not by chance, as a batch can.
func expandForRepeat(s *search, at *site, results []int) *change {
	call, callee := at.method()
	if call == nil || at.name() != "repeat" || !at.callsOp(&s.g.Steps[results[0]]) || !slices.ContainsFunc(call.Args, isPositional) {
		return nil
	}
	counts := sizesIn(call.Args)
	rank := s.g.Steps[s.g.Steps[results[0]].Inputs[0]].Tensor.Rank()
	patches, kept := []patch{{callee.Name.Span, "expand"}}, make([]bool, len(counts))
	for k, count := range counts {
		one, isNumber := count.(*syntax.Int)
		d := k - (len(counts) - rank)
		if kept[k] = d >= 0 && isNumber && one.Value == 1; kept[k] {
			patches = append(patches, patch{count.Where(), "-1"})
		}
		for _, i := range results {
			operand := s.g.Steps[i].Inputs[0]
			if syntax.Is[*syntax.Star](count) || s.g.Steps[i].Tensor.Rank() != len(counts) || s.g.Steps[operand].Tensor.Rank() != rank ||
				d >= 0 && !kept[k] && !s.isAlwaysOne(operand, d, at.function) {
				return nil
			}
		}
	}
	rewrite := func(i int, _ graph.Call) []graph.Call {
		return []graph.Call{method("expand", ops.TupleOf(s.g.Steps[i].Tensor.Shape()))}
	}
	return &change{rewrite: rewrite, patches: patches, message: "use expand instead of repeat", wasCopy: true, isMinor: true, alsoSaves: []string{"repeat"}}
}

// sizesIn returns the sizes of a call, whether they are written apart or as one tuple.
func sizesIn(args []syntax.Arg) []syntax.Expr {
	if len(args) == 1 && syntax.Is[*syntax.Tuple](args[0].Value) {
		return args[0].Value.(*syntax.Tuple).Items
	}
	return each.Map(args, func(arg syntax.Arg) syntax.Expr { return arg.Value })
}

// isAlwaysOne reports whether a dim of size 1 is a weight's, or was put there by unsqueeze, None or a 1 in a function's own
// text. What a caller passes may be a batch of one.
func (s *search) isAlwaysOne(i, d int, in *function) bool {
	step := &s.g.Steps[i]
	axis := step.Tensor.Axes[d]
	if !dim.Identical(axis.Size, dim.Of(1)) {
		return false
	}
	for _, input := range step.Inputs {
		if was := slices.IndexFunc(s.g.Steps[input].Tensor.Axes, func(a layout.Axis) bool { return a.Edges == axis.Edges }); was >= 0 && len(step.Inputs) == 1 {
			return s.isAlwaysOne(input, was, in)
		}
	}
	at := s.sites[i]
	if at == nil || step.Op == nil || at.function != in && !step.InInit {
		return false
	}
	if call, ok := at.expr.(*syntax.Call); ok && (step.Effect == ops.Input || ops.HasWord("view reshape", at.name())) && len(call.Args) > 0 {
		sizes := sizesIn(slices.DeleteFunc(slices.Clone(call.Args), hasKeyword))
		return len(sizes) == step.Tensor.Rank() && !slices.ContainsFunc(sizes, syntax.Is[*syntax.Star]) && at.file.Slice(sizes[d].Where()) == "1"
	}
	return at.name() == "unsqueeze" || at.name() == syntax.IndexOp && step.Effect == ops.View
}

// sliceBeforeCopy turns x.float()[:10] into x[:10].float().
func sliceBeforeCopy(s *search, at *site, results []int) *change {
	subscript, ok := at.expr.(*syntax.Subscript)
	if !ok || at.isWrittenTo() || strings.Contains(at.file.Slice(subscript.Brackets), "\n") {
		return nil
	}
	inner := at.file.byExpr[subscript.Of]
	if inner == nil || !ops.HasWord("contiguous clone to type float double half bfloat16 long int cpu cuda", inner.name()) {
		return nil
	}
	call, callee := inner.method()
	copies := inner.results(s.g)
	hasFormat := func(arg syntax.Arg) bool { return arg.Keyword == "memory_format" || arg.Keyword == syntax.Unpacked }
	if call == nil || len(copies) != len(results) || slices.ContainsFunc(call.Args, hasFormat) {
		return nil
	}
	for k, i := range results {
		if step := &s.g.Steps[i]; step.Effect != ops.View || !slices.Equal(step.Inputs, copies[k:k+1]) {
			return nil
		}
	}
	rewrite := func(i int, own graph.Call) []graph.Call {
		if k, isResult := slices.BinarySearch(results, i); isResult {
			return []graph.Call{own, s.g.Steps[copies[k]].Call}
		}
		return nil
	}
	alsoSaves := []string{"cast", "transfer"}
	if ops.HasWord("contiguous clone", inner.name()) {
		alsoSaves = []string{inner.name()}
	}
	return &change{
		steps: slices.Concat(copies, results), rewrite: rewrite, message: "slice before " + inner.name() + "(), so that it copies less",
		alsoSaves: alsoSaves, isMinor: true,
		patches: []patch{insert(callee.Of.Where().End, at.file.Slice(subscript.Brackets)), {diag.Span{Start: call.Span.End, End: subscript.Span.End}, ""}},
	}
}

// storeAsItIsUsed gives a constant that __init__ makes the order in which a later call copies it, so that it is copied
// once. The constant keeps its shape, so a checkpoint still loads into it, and there is no cached copy to go stale.
func storeAsItIsUsed(s *search, at *site, results []int) *change {
	i := results[0]
	made := s.g.Steps[i].Tensor
	if !s.g.Steps[i].InInit || made.RequiresGrad() || at.isWrittenTo() || at.isCallee() || !syntax.Is[*syntax.Assign](at.parent) && !syntax.Is[*syntax.Call](at.parent) {
		return nil
	}
	order := s.orderOfUse(i)
	if order == nil || slices.ContainsFunc(results, func(i int) bool { return s.g.Steps[i].Tensor.Rank() != len(order) }) {
		return nil
	}
	back := order.Inverse()
	permute := func(order []int) (graph.Call, string) {
		dims := each.Map(order, func(d int) ops.Value { return ops.Integer(int64(d)) })
		if len(order) == 2 {
			return method("permute", dims...), ".t()"
		}
		return method("permute", dims...), fmt.Sprintf(".permute(%s)", strings.Join(each.Map(order, strconv.Itoa), ", "))
	}
	there, thereText := permute(order)
	andBack, backText := permute(back)
	return &change{
		rewrite: func(_ int, own graph.Call) []graph.Call {
			return []graph.Call{own, there, method("contiguous"), andBack}
		},
		patches: at.appending(thereText + ".contiguous()" + backText),
		message: "store this constant in the layout in which it is used, so that it is copied once instead of on every call",
	}
}

// orderOfUse returns the order of a tensor's dims in the first transpose of it that is copied after __init__, or nil.
func (s *search) orderOfUse(i int) layout.Order {
	for waiting := []int{i}; len(waiting) > 0; waiting = waiting[1:] {
		t := s.g.Steps[waiting[0]].Tensor
		for _, user := range s.g.Users(waiting[0]) {
			step := &s.g.Steps[user]
			if step.Effect == ops.View || step.Effect == ops.Same {
				waiting = append(waiting, user)
			} else if step.Reason().IsAboutLayout() && !s.g.Steps[user].InInit {
				order := each.Map(t.Axes, func(a layout.Axis) int {
					return slices.IndexFunc(s.g.Steps[i].Tensor.Axes, func(own layout.Axis) bool { return own.Edges == a.Edges })
				})
				if len(order) == s.g.Steps[i].Tensor.Rank() && !slices.Contains(order, -1) && !slices.IsSorted(order) {
					return order
				}
			}
		}
	}
	return nil
}
